"""The typed facts of a record or a page, as they are stored and exported."""

import contextlib
import re
import unicodedata
from collections.abc import Mapping
from datetime import date

Scalar = str | int | float
"""A day is written as 2019-05-04."""

Value = Scalar | list[str]
Values = Mapping[str, Value]

_OWN_DAYS = [
    re.compile(words)
    for words in (
        r"^published$",
        r"^(?:date|datum)$",
        r"publi|release|issued|posted|sent|created|erschien|erschein|veröffentl|erstellt|gesendet",
        r"modified|updated|changed|geändert|aktualisiert",
    )
]


def scalars(value: Value) -> list[Scalar]:
    return list(value) if isinstance(value, list) else [value]


def as_text(value: Value) -> str:
    return "; ".join(map(str, scalars(value)))


def as_day(value: Value | None) -> date | None:
    if isinstance(value, str) and len(value) == 10 and value[4] == value[7] == "-":
        with contextlib.suppress(ValueError):
            return date.fromisoformat(value)
    return None


def own_day(values: Values) -> date | None:
    """The day of the document itself, as opposed to a birthday or a deadline that it names."""
    days = {name: day for name, value in values.items() if (day := as_day(value))}
    return next((day for words in _OWN_DAYS for name, day in days.items() if words.search(name)), None)


def folded(text: str) -> str:
    """The form in which values are compared: without case, accents and extra spaces."""
    if not text.isascii():
        text = "".join(c for c in unicodedata.normalize("NFKD", text) if not unicodedata.combining(c))
    return " ".join(text.casefold().split())
