"""Fields: the name=value pairs of a search, and those of a record."""

import calendar
import re
import sys
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import date

from bingo.model.field_types import Price
from bingo.model.records import field_text
from bingo.model.values import folded
from bingo.project import Project
from bingo.search import syntax
from bingo.search.query import Query, QueryError
from bingo.search.synonyms import synonyms_of
from bingo.store import Db
from bingo.store.search import fields
from bingo.store.search.fields import FieldFilter, FieldOrder

_STANDARD = ("title", "url", "snippet")
_FIELD = re.compile(r"([^\W\d][\w -]*)=(.+)")
_DAY = re.compile(r"(\d{4})(?:-(\d\d)(?:-(\d\d))?)?", re.ASCII)


def split_fields(arguments: Sequence[str]) -> tuple[str, list[tuple[str, str]]]:
    """The words of a command line, and its fields, such as "genre=film noir"."""
    found = [_FIELD.fullmatch(argument) for argument in arguments]
    words = (argument for argument, field in zip(arguments, found, strict=True) if not field)
    return " ".join(words), [(field[1], field[2].strip()) for field in found if field]


def taken_from_words(project: Project, db: Db, query: Query) -> Query:
    """The query with the pairs among its words moved to its fields, where the directory has such a field."""
    texts = [
        syntax.without_fields(text, lambda name: bool(known(project, db, name)))
        for text in (*query.within, query.words)
    ]
    (*within, words), pairs = (text for text, _ in texts), [pair for _, found in texts for pair in found]
    return replace(query, words=words, within=within, fields=[*query.fields, *pairs]) if pairs else query


def written(pairs: Iterable[tuple[str, str]]) -> str:
    """As they are typed among words."""
    return " ".join(f'{name}="{value}"' if " " in value else f"{name}={value}" for name, value in pairs)


def known(project: Project, db: Db, name: str) -> tuple[str, ...]:
    """The directory's fields that have this name, or a synonym of it in the ontology files."""
    typed = _encodable(name).strip().lower()
    parts = [re.split(r"[\s_-]+", each) for each in (typed, *synonyms_of(project).of(typed))]
    return fields.known_names(db, dict.fromkeys([typed, *map("_".join, parts)]))


def filter_of(project: Project, db: Db, name: str, value: str) -> FieldFilter:
    """A year or a month stands for all its days."""
    low, high = (end.strip() for end in value.split("..")) if value.count("..") == 1 else (value, value)
    numbers = (_number(low, -sys.float_info.max), _number(high, sys.float_info.max))
    days = (_day(low, is_last=False), _day(high, is_last=True))
    found = FieldFilter(known(project, db, name), folded(_encodable(value)))
    if (low or high) and numbers[0] is not None and numbers[1] is not None:
        found = replace(found, numbers=(numbers[0], numbers[1]))
    if (low or high) and days[0] and days[1]:
        found = replace(found, days=(days[0], days[1]))
    ranges = [ends for ends in (found.numbers, found.days) if ends]
    if ranges and all(ends[0] > ends[1] for ends in ranges):  # type: ignore[operator]
        raise QueryError('The range "{value}" ends before it begins.', value=value[:100])
    if not ranges and low != value and re.fullmatch(r"[\d\s.,/-]+", value):
        raise QueryError('"{value}" is no range such as 1985..1990 or 2024-05-17..', value=value[:100])
    return found


def order(project: Project, db: Db, sort: str | None) -> FieldOrder | None:
    if not sort:
        return None
    if names := known(project, db, sort.removeprefix("-")):
        return FieldOrder(names, descending=sort.startswith("-"))
    raise QueryError('No document has the field "{name}".', name=sort.removeprefix("-")[:100])


def extra_fields(fields: Mapping[str, object]) -> dict[str, str]:
    """A record's fields other than title, URL and snippet, as text for display."""
    texts = {name.replace("_", " "): field_text(fields[name]) for name in fields if name not in _STANDARD}
    return {name: text for name, text in texts.items() if text}


def _number(text: str, open_end: float) -> float | None:
    """With a decimal point, or else a comma."""
    read = (Price(decimal).read(text) for decimal in ".,")
    return next((number for number in read if number is not None), None) if text else open_end


def _day(text: str, *, is_last: bool) -> date | None:
    if not text:
        return date.max if is_last else date.min
    if found := _DAY.fullmatch(text):
        with suppress(ValueError):
            year, month = int(found[1]), int(found[2] or (12 if is_last else 1))
            return date(year, month, int(found[3] or (calendar.monthrange(year, month)[1] if is_last else 1)))
    return None


def _encodable(text: str) -> str:
    return text.encode(errors="replace").decode()
