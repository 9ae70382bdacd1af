"""Choosing a field's type from its name and its texts."""

import re
from collections.abc import Iterator, Sequence
from statistics import mean

from bingo.model.field_types import Day, FieldType, List, Number, Price, Text, currency_of, unit_of

_MIN_FITTING = 0.9
_MAX_ITEM_WORDS = 5
_NOTHING = re.compile(r"\W*|n/?a|none|null|unknown|tb[ad]|unbekannt|k\. ?a\.|o\. ?j\.|n\.d\.", re.IGNORECASE)
_CODES = re.compile(
    r"(?:.*_)?(?:title|snippet|description|isbn\w*|issn|ean|zip|plz|postcode|code|phone|tel\w*|fax|version|sku)"
)
_PRICES = re.compile(r"price|preis|cost|kosten")
_PEOPLE = re.compile(
    r"author|autor|verfasser|creator|editor|herausgeber|writer|director|regie|cast|starring|actor|darsteller"
    r"|artist|contributor|^by$"
)
_PLURALS = re.compile(
    r"(?:.*_)?(?:(?:author|creator|editor|actor|tag|genre|keyword|subject|topic|language)s|categories"
    r"|cast|starring|autoren|darsteller|schlagw\w+|stichw\w+|kategorien)"
)
_LABELS = re.compile(r"tag|genre|keyword|categor|kategorie|language|sprache")
_NUMERAL = re.compile(r"\d+(?:[.,]\d+)*")
_THOUSANDS = re.compile(r"[1-9]\d{0,2}(?:([.,])\d{3})+")
_SEPARATORS = (";", "|", "·", "•", ",&", ",", "&", "/")


def is_blank(text: str) -> bool:
    """Whether it only says that the value is not known."""
    return bool(_NOTHING.fullmatch(text))


def infer_type(
    name: str, texts: Sequence[str], *, is_list: bool = False, is_german: bool = False
) -> FieldType:
    """A text has a line for each part that the page sets apart. `is_list` if the wrapper says so."""
    texts = [text for text in texts if not is_blank(text)]
    if not texts or (_CODES.fullmatch(name) and not is_list):
        return List() if is_list else Text()
    if not is_list:
        best = max(_candidates(name, texts, is_german), key=lambda each: _count(each, texts))
        if _count(best, texts) >= _MIN_FITTING * len(texts) and not _is_code(best, texts):
            return best
    separators = next((each for each in _SEPARATORS if _separates(name, texts, each)), "")
    return List(separators) if separators or is_list or _PLURALS.fullmatch(name) else Text()


def grouping_mark(texts: Sequence[str]) -> str:
    """The mark of thousands, or "". Beside whole numbers like 90, one like "1.234" is no fraction."""
    numerals = [match[0] for text in texts if (match := _NUMERAL.search(text))]
    marked = [numeral for numeral in numerals if not numeral.isdecimal()]
    if marked and any(numeral.isdecimal() and len(numeral) > 1 for numeral in numerals):
        marks = {match[1] if (match := _THOUSANDS.fullmatch(numeral)) else "" for numeral in marked}
        return marks.pop() if len(marks) == 1 else ""
    return ""


def _candidates(name: str, texts: Sequence[str], is_german: bool) -> Iterator[FieldType]:
    """Of those that read equally many, the first is taken: "1.234" depends on the language."""
    decimals = (",." if is_german else ".,").replace(grouping_mark(texts), "")
    currencies = set(map(currency_of, texts)) - {""}
    if len(currencies) == 1 or (not currencies and _PRICES.search(name)):
        yield from map(Price, decimals)
    units = [unit for unit in map(unit_of, texts) if unit]
    unit = max(sorted(set(units)), key=units.count, default="")
    if 2 * len(units) > len(texts) and unit not in ("k", "m", "mio"):
        yield from (Number(decimal, unit) for decimal in decimals)
    yield from map(Number, decimals)
    first, second = (_count(Day(order), texts) for order in ("dm", "md"))
    yield Day()
    if first != second or is_german:  # otherwise, nothing shows which is the month
        yield Day("dm" if first >= second else "md")


def _count(field_type: FieldType, texts: Sequence[str]) -> int:
    return sum(field_type.read(text) is not None for text in texts)


def _is_code(field_type: FieldType, texts: Sequence[str]) -> bool:
    """Digits that count nothing, as in an ISBN or a postal code."""
    is_padded = any(re.fullmatch(r"0\d+", text) for text in texts)
    return isinstance(field_type, Number) and (is_padded or all(re.fullmatch(r"\d{10,}", t) for t in texts))


def _separates(name: str, texts: Sequence[str], separators: str) -> bool:
    """Whether they part the items of a list, and not those of "Berlin, Germany" or "Smith & Sons"."""
    lines = sorted({line for text in texts for line in text.split("\n")})
    rows = [List(separators).read(line) or [line] for line in lines]
    several = [row for row in rows if len(row) > 1]
    if len(separators) > 1:
        return all(_separates(name, [*texts, *_items(texts, separators, one)], one) for one in separators)
    items = [item for row in several for item in row]
    if not several or mean(len(item.split()) for item in items) > _MAX_ITEM_WORDS:
        return False
    if _PEOPLE.search(name):
        return separators not in ",/" or mean(" " in item for item in items) > 0.7
    if (_PLURALS.fullmatch(name) or _LABELS.search(name)) and separators not in "&/":
        return True
    firsts, later = {row[0] for row in rows}, {item for row in several for item in row[1:]}
    recurring = [item for item in later & firsts if not item.isdecimal()]
    return len(recurring) >= max(2, 0.3 * len(later))


def _items(texts: Sequence[str], separators: str, kept: str) -> Iterator[str]:
    """The parts that are left when all separators but one are applied."""
    others = List(separators.replace(kept, ""))
    return (item for text in texts for item in others.read(text) or ())
