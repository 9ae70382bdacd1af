"""The types of a record's fields. Each makes a typed value of a text, in English or German spelling."""

import re
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from datetime import date
from typing import Any, ClassVar, Protocol

from bingo.model.dates import DATE_NAMES, find_day
from bingo.model.values import Value

MAX_DIGITS = 15  # that a float holds exactly

_CURRENCY = r"(?:US|CA|AU|NZ|[AC])?[$€£¥₹]|\b(?:USD|EUR|GBP|CHF|JPY|CAD|AUD|DM|Euros?|Dollars?)\b|\bS?Fr\."
_AMOUNT = r"[-+\u2212]?\d(?:[\d.,'\u2019 ]{0,24}\d)?"
_QUANTITY = re.compile(rf"[(\[]?({_AMOUNT}) ?(%|[^\W\d_][^\d()\[\]]{{0,14}}?)?[)\]]?[.,;]?")
_PRICE = re.compile(
    rf"(?:(?:from|only|ab|nur) )?(?P<before>{_CURRENCY})? ?(?P<amount>{_AMOUNT})(?:[.,][-\u2013]{{1,2}})?"
    rf" ?(?P<after>{_CURRENCY}|(?<=\d)(?:EUR|USD))? ?\*?",
    re.IGNORECASE,
)
_NUMERALS = {
    decimal: re.compile(
        rf"(-?(?:0|[1-9]\d*|[1-9]\d{{0,2}}(?:[{group}' ]\d{{3}})+))(?:[{decimal}](\d+))?", re.ASCII
    )
    for decimal, group in (".,", ",.")
}
_SLASHED_DAY = re.compile(r"(?<![\d/-])(\d\d?)[/-](\d\d?)[/-](\d{4}|\d\d)(?![\d/-])")
_BESIDE_A_DAY = re.compile(rf"{DATE_NAMES}|\b[^\W\d_]{{1,4}}\b|[\W\d_]|(?<=\d)[a-zTZ]{{1,2}}")


class FieldType(Protocol):
    kind: ClassVar[str]

    def read(self, text: str) -> Value | None:
        """None if the text is not of this type."""


@dataclass(frozen=True)
class Number:
    kind: ClassVar[str] = "number"
    decimal: str = "."
    unit: str = ""  # that may follow it, as `unit_of` gives it

    def read(self, text: str) -> int | float | None:
        match = _QUANTITY.fullmatch(text)
        return _numeral(match[1], self.decimal) if match and unit_of(text) in ("", self.unit) else None


@dataclass(frozen=True)
class Price:
    kind: ClassVar[str] = "price"
    decimal: str = "."

    def read(self, text: str) -> float | None:
        match = _PRICE.fullmatch(text)
        amount = _numeral(match["amount"], self.decimal) if match else None
        return None if amount is None else float(amount)


@dataclass(frozen=True)
class Day:
    kind: ClassVar[str] = "day"
    order: str = ""  # "dm" or "md", for a day like 3/4/2020

    def read(self, text: str) -> str | None:
        """A weekday and a time may stand beside the day, but no sentence."""
        if len(text) > 60 or len(_BESIDE_A_DAY.sub("", text)) > 12:
            return None
        if not (self.order and (match := _SLASHED_DAY.search(text))):
            return day.isoformat() if (day := find_day(text)) else None
        parts = dict(zip(f"{self.order}y", map(int, match.groups()), strict=True))
        try:
            return date(_full_year(parts["y"]), parts["m"], parts["d"]).isoformat()
        except ValueError:
            return None


@dataclass(frozen=True)
class List:
    kind: ClassVar[str] = "list"
    separators: str = ""  # characters; "&" also stands for "and" and "und"

    def read(self, text: str) -> list[str] | None:
        """The text has a line for each part that the page sets apart."""
        if "&" in self.separators:
            text = re.sub(r" (?:and|und) ", "\n", text)
        marks = re.escape(self.separators)
        parts = (part.strip(" ,;") for part in re.split(rf"[\n{marks}](?! ?(?:Jr|Sr|Inc|Ltd)\b)", text))
        return list(dict.fromkeys(filter(None, parts))) or None


@dataclass(frozen=True)
class Text:
    kind: ClassVar[str] = "text"

    def read(self, text: str) -> str | None:
        return text.replace("\n", ", ") or None


_KINDS: Mapping[str, type[FieldType]] = {each.kind: each for each in (Number, Price, Day, List, Text)}


def to_json(field_type: Any) -> dict[str, str]:
    return {"kind": field_type.kind, **asdict(field_type)}


def from_json(data: Mapping[str, str]) -> FieldType:
    return _KINDS[data["kind"]](**{name: value for name, value in data.items() if name != "kind"})


def unit_of(text: str) -> str:
    """What follows a number, in lower case and without a plural's ending."""
    match = _QUANTITY.fullmatch(text)
    return re.sub(r"(?<=\w{3})(?:e?[sn]|e)$", "", (match[2] or "").lower().strip(" .")) if match else ""


def currency_of(text: str) -> str:
    match = _PRICE.fullmatch(text)
    return (match["before"] or match["after"] or "") if match else ""


def _full_year(year: int) -> int:
    """As POSIX reads two digits."""
    return year if year > 99 else year + (1900 if year > 68 else 2000)


def _numeral(text: str, decimal: str) -> int | float | None:
    match = _NUMERALS[decimal].fullmatch(text.replace("\u2212", "-").replace("\u2019", "'").lstrip("+"))
    if match is None:
        return None
    whole, fraction = re.sub(r"[.,' ]", "", match[1]), match[2]
    if len(whole.lstrip("-")) > MAX_DIGITS:
        return None
    return float(f"{whole}.{fraction}") if fraction else int(whole)
