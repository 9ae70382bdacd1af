"""Finding values in an answer's JSON."""

import re
from collections.abc import Iterator
from html import unescape
from typing import Any

from portal_wrapping.data import MAX_ITEMS
from portal_wrapping.endpoints.calls import MAX_DEPTH, Place, Scalar

MAX_KEYS = 200  # of one object
MAX_LISTS = 3  # in a list of several searches' answers

_LEADING_LINK = re.compile(r"""\s*(?:<\w[^<>]*>\s*){0,3}?<a\s(?:[^<>]*?\s)?href=(["'])([^<>]*?)\1""")

KeyPath = tuple[str, ...]
"""The keys that lead to a field of a record. A list on the way gives the field several values."""


def value_at(data: Any, place: Place) -> Any:
    """None if there is none."""
    for key in place:
        if isinstance(data, list) and isinstance(key, int) and -len(data) <= key < len(data):
            data = data[key]
        else:
            data = data.get(key) if isinstance(data, dict) else None
    return data


def lists_of_records(data: Any, place: Place = ()) -> Iterator[Place]:
    if isinstance(data, list) and data and all(isinstance(each, dict) or _is_row(each) for each in data):
        yield place
    for key, part in _parts(data, place):
        yield from lists_of_records(part, (*place, key))


def beside(data: Any, records: Place, place: Place = ()) -> Iterator[tuple[Place, Scalar]]:
    """The values outside the list of records, such as a total or a cursor."""
    if not isinstance(data, dict | list):
        yield place, data
    elif place != records:
        for key, part in _parts(data, place):
            if isinstance(key, str) or (*place, key) == records[: len(place) + 1]:
                yield from beside(part, records, (*place, key))


def flattened(record: Any) -> dict[KeyPath, str | list[str]]:
    """A record is an object, or a table's row."""
    if isinstance(record, list):
        record = {column(number): cell for number, cell in enumerate(record)}
    found: dict[KeyPath, list[str]] = {}
    lists = set()
    for path, text, is_listed in _texts(record, (), 0, False):
        found.setdefault(path, []).append(text)
        lists |= {path} if is_listed else set()
    return {path: texts[:MAX_ITEMS] if path in lists else texts[0] for path, texts in found.items()}


def column(number: int) -> str:
    """The key of a row's cell."""
    return f"column {number + 1}"


def _is_row(value: Any) -> bool:
    return isinstance(value, list) and len(value) > 1 and any(isinstance(each, str) for each in value)


def _parts(data: Any, place: Place) -> list[tuple[str | int, Any]]:
    if len(place) >= MAX_DEPTH or not isinstance(data, dict | list):
        return []
    return list(data.items())[:MAX_KEYS] if isinstance(data, dict) else list(enumerate(data[:MAX_LISTS]))


def _texts(value: Any, path: KeyPath, depth: int, is_listed: bool) -> Iterator[tuple[KeyPath, str, bool]]:
    if depth > MAX_DEPTH or value is None or value == "":
        return
    if isinstance(value, dict):
        for key, part in list(value.items())[:MAX_KEYS]:
            yield from _texts(part, (*path, key), depth + 1, is_listed)
    elif isinstance(value, list):
        for part in value[:MAX_ITEMS]:
            yield from _texts(part, path, depth + 1, True)
    else:
        yield path, ("no", "yes")[value] if isinstance(value, bool) else str(value), is_listed
        if isinstance(value, str) and (link := _LEADING_LINK.match(value)):
            yield (*path, "href"), unescape(link[2]), is_listed
