"""Fields: the name=value pairs of a search, and those of a record."""

import calendar
import re
import sys
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import date
from typing import TypeVar

from bingo.model.field_types import Price
from bingo.model.records import field_text, prose
from bingo.model.values import folded
from bingo.project import Project
from bingo.search import field_syntax
from bingo.search.query import Query, QueryError
from bingo.search.synonyms import synonyms_of
from bingo.store import Db
from bingo.store.search import fields
from bingo.store.search.fields import FieldFilter, FieldOrder, WantedValue

T = TypeVar("T", float, date)

_STANDARD = ("title", "url", "snippet")
_DASHED_RANGE = re.compile(r"(\d+) ?[-\u2013] ?(\d+)")
_DAY = re.compile(r"(\d{4})(?:-(\d\d)(?:-(\d\d))?)?", re.ASCII)


def taken_from_words(project: Project, db: Db, query: Query) -> Query:
    """The query with the pairs among its words moved to its fields, where the directory has such a field."""
    texts = [
        field_syntax.in_text(text, lambda name: bool(known(project, db, name)))
        for text in (*query.within, query.words)
    ]
    (*within, words), pairs = (text for text, _ in texts), [pair for _, found in texts for pair in found]
    return replace(query, words=words, within=within, fields=[*query.fields, *pairs]) if pairs else query


def known(project: Project, db: Db, name: str) -> tuple[str, ...]:
    """The directory's fields that have this name, or a synonym of it in the ontology files.

    A minus before the name is ignored.
    """
    typed = _encodable(name).strip().removeprefix("-").lower()
    parts = [re.split(r"[\s_-]+", each) for each in (typed, *synonyms_of(project).of(typed))]
    return fields.known_names(db, dict.fromkeys([typed, *map("_".join, parts)]))


def filter_of(project: Project, db: Db, name: str, value: str) -> FieldFilter:
    """A value with OR in it is also sought as a whole."""
    values = dict.fromkeys(each.strip() for each in (value, *value.split(field_syntax.OR)))
    return FieldFilter(known(project, db, name), tuple(map(_wanted, values)), name.startswith("-"))


def completions(db: Db, names: Sequence[str], beginning: str, limit: int) -> list[str]:
    return fields.completions(db, names, folded(_encodable(beginning)), limit)


def order(project: Project, db: Db, sort: str | None) -> FieldOrder | None:
    if not sort:
        return None
    if names := known(project, db, sort):
        return FieldOrder(names, descending=sort.startswith("-"))
    raise QueryError('No document has the field "{name}".', name=sort.removeprefix("-")[:100])


def extra_fields(fields: Mapping[str, object]) -> dict[str, str]:
    """A record's fields other than title, URL and snippet, as text for display."""
    texts = {name.replace("_", " "): field_text(fields[name]) for name in fields if name not in _STANDARD}
    return {name: text for name, text in texts.items() if text}


def brief_fields(fields: Mapping[str, object]) -> dict[str, str]:
    """The `extra_fields` that stand beside a hit's passage."""
    in_passage = prose(fields)
    return extra_fields({name: fields[name] for name in fields if name not in in_passage})


def _wanted(value: str) -> WantedValue:
    """A year or a month stands for all its days."""
    low, high = _ends(value)
    numbers = _range(_number(low, -sys.float_info.max), _number(high, sys.float_info.max))
    days = _range(_day(low, is_last=False), _day(high, is_last=True))
    if (numbers or days) and not (_is_rising(numbers) or _is_rising(days)):
        raise QueryError('The range "{value}" ends before it begins.', value=value[:100])
    if not (numbers or days) and ".." in value and re.fullmatch(r"[\d\s.,/-]+", value):
        raise QueryError('"{value}" is no range such as 1985..1990 or 2024-05-17..', value=value[:100])
    return WantedValue(folded(_encodable(value)), numbers, days)


def _ends(value: str) -> tuple[str | None, str | None]:
    """None for an open end. "1985-1990" is a range too, unlike the month 1985-09."""
    if value.count("..") == 1 and value != "..":
        low, high = value.split("..")
        return low.strip() or None, high.strip() or None
    dashed = _DASHED_RANGE.fullmatch(value)
    return (dashed[1], dashed[2]) if dashed and float(dashed[1]) < float(dashed[2]) else (value, value)


def _range(low: T | None, high: T | None) -> tuple[T, T] | None:
    return None if low is None or high is None else (low, high)


def _is_rising(ends: tuple[T, T] | None) -> bool:
    return ends is not None and ends[0] <= ends[1]


def _number(text: str | None, open_end: float) -> float | None:
    """With a decimal point, or else a comma."""
    if text is None:
        return open_end
    read = (Price(decimal).read(text) for decimal in ".,")
    return next((number for number in read if number is not None), None)


def _day(text: str | None, *, is_last: bool) -> date | None:
    if text is None:
        return date.max if is_last else date.min
    if found := _DAY.fullmatch(text):
        with suppress(ValueError):
            year, month = int(found[1]), int(found[2] or (12 if is_last else 1))
            return date(year, month, int(found[3] or (calendar.monthrange(year, month)[1] if is_last else 1)))
    return None


def _encodable(text: str) -> str:
    return text.encode(errors="replace").decode()
