"""A portal's fields, each with one name and one type, by which its records get their values."""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Self

from bingo.model import field_types
from bingo.model.field_types import Day, FieldType, List, Number, Price, Text
from bingo.model.records import Fields, field_text, flat
from bingo.model.type_inference import grouping_mark, infer_type, is_blank
from bingo.model.values import Value
from portal_wrapping.field_names import as_name, free_name, is_unnamed, names_for
from portal_wrapping.service import Service

MAX_FIELDS = 200

_GERMAN = re.compile(r"\b(?:der|das|und|eine?|von|mit|für|ist|im|seiten|preis|jahr|verlag|datum|autor)\b")
_ENGLISH = re.compile(r"\b(?:the|and|of|with|for|is|to|by|pages|price|year|publisher|author)\b")
_MAX_TEXTS = 400  # of a field, to infer its type from


@dataclass(frozen=True)
class TypedField:
    name: str
    type: FieldType


@dataclass(frozen=True)
class FieldSchema:
    fields: Mapping[str, TypedField] = field(default_factory=dict)  # by their paths in a record

    def values(self, record: Fields) -> dict[str, Value]:
        """A text that is not of its field's type has no value."""
        texts = [(self.fields[path], text) for path, text in _texts(record).items() if path in self.fields]
        # Where a record lacks a field, a wrapper may take the neighbouring date for it.
        days = {text for typed, text in texts if isinstance(typed.type, Day)}
        found = {
            typed.name: typed.type.read(text)
            for typed, text in texts
            if typed.name == "title"
            or not (is_blank(text) or (text in days and not isinstance(typed.type, Day)))
        }
        return {name: value for name, value in found.items() if value is not None}

    def covers(self, records: Iterable[Fields]) -> bool:
        paths = (path for record in records for path in _texts(record))
        return len(self.fields) >= MAX_FIELDS or all(path in self.fields for path in paths)

    def revised(self, records: Sequence[Fields], service: Service) -> Self:
        """Fitted to these records. A field keeps its name, and a number or day its type while that fits."""
        columns: dict[str, list[str]] = {}
        for record in records:
            for path, text in _texts(record).items():
                columns.setdefault(path, []).append(text)
        is_german = _is_german(records)
        lists = {path for record in records for path in _lists(record)}
        fields, better = dict(self.fields), names_for(columns, service)
        for path, texts in columns.items():
            if known := fields.get(path):
                fields[path] = TypedField(
                    known.name, _type(known.name, texts, known, path in lists, is_german)
                )
            elif len(fields) < MAX_FIELDS:
                name = _claim(better.get(path) or as_name(path) or "note", fields, is_own=path not in better)
                fields[path] = TypedField(name, _type(name, texts, None, path in lists, is_german))
        return type(self)(fields)

    def without(self, paths: Collection[str]) -> Self:
        return type(self)({path: typed for path, typed in self.fields.items() if path not in paths})

    def to_json(self) -> dict[str, Any]:
        """A list, since MySQL sorts an object's keys."""
        return {"fields": [[path, f.name, field_types.to_json(f.type)] for path, f in self.fields.items()]}

    @classmethod
    def from_json(cls, data: Mapping[str, Any] | None) -> Self:
        rows = data["fields"] if data else ()
        return cls({path: TypedField(name, field_types.from_json(kind)) for path, name, kind in rows})


def _claim(name: str, fields: dict[str, TypedField], *, is_own: bool) -> str:
    """A free name. If it is the field's own, it is taken from a field for which it was only guessed."""
    taken = {typed.name for typed in fields.values()}
    for path, typed in fields.items():
        if typed.name == name and is_own and is_unnamed(path):
            fields[path] = TypedField(free_name(name, taken), typed.type)
            return name
    return free_name(name, taken)


def _type(name: str, texts: list[str], known: TypedField | None, is_list: bool, is_german: bool) -> FieldType:
    told = [text for text in texts if not is_blank(text)][:_MAX_TEXTS]
    if known and not is_list and _still_holds(known.type, told):
        return known.type
    return infer_type(name, told, is_list=is_list, is_german=is_german)


def _is_german(records: Sequence[Fields]) -> bool:
    """It decides what "1.234" and "3/4/2020" mean, where no other value does."""
    text = " ".join(
        f"{name} {field_text(value)[:300]}" for one in records[:50] for name, value in one.items()
    )
    return len(_GERMAN.findall(text.lower())) > len(_ENGLISH.findall(text.lower()))


def _still_holds(known: FieldType, texts: Sequence[str]) -> bool:
    """Whether these texts give no reason to choose again. A sample may lack what the choice rested on."""
    if isinstance(known, List):
        return bool(known.separators) and not any(mark in text for text in texts for mark in ",;|·•&/")
    if isinstance(known, Number | Price) and known.decimal == grouping_mark(texts):
        return False
    return not isinstance(known, Text) and all(known.read(text) is not None for text in texts)


def _texts(record: Fields) -> dict[str, str]:
    """With a line for each item of a list."""
    lines = {path: (" ".join(text.split()) for text in texts) for path, texts in flat(record).items()}
    return {path: "\n".join(each) for path, each in lines.items() if path != "url"}


def _lists(record: Fields) -> set[str]:
    listed = {name: value for name, value in record.items() if isinstance(value, list)}
    return ({*flat(listed)} | {path for path, texts in flat(record).items() if len(texts) > 1}) - {"title"}
