"""The typed facts of a record or a page, as they are stored and exported."""

import contextlib
import unicodedata
from collections.abc import Mapping
from datetime import date

Scalar = str | int | float
"""A day is written as 2019-05-04."""

Value = Scalar | list[str]
Values = Mapping[str, Value]


def scalars(value: Value) -> list[Scalar]:
    return list(value) if isinstance(value, list) else [value]


def as_text(value: Value) -> str:
    return "; ".join(map(str, scalars(value)))


def as_day(value: Value | None) -> date | None:
    if isinstance(value, str) and len(value) == 10 and value[4] == value[7] == "-":
        with contextlib.suppress(ValueError):
            return date.fromisoformat(value)
    return None


def folded(text: str) -> str:
    """The form in which values are compared: without case, accents and extra spaces."""
    if not text.isascii():
        text = "".join(c for c in unicodedata.normalize("NFKD", text) if not unicodedata.combining(c))
    return " ".join(text.casefold().split())
