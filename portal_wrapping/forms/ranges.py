"""Pairs of fields that give the two ends of a range, such as "year_min" and "year_max"."""

from itertools import pairwise

from portal_wrapping.forms import words
from portal_wrapping.forms.form import BOXES, Control, Form
from portal_wrapping.forms.words import spaced


def ranges(form: Form) -> list[tuple[Control, Control]]:
    fields = [field for field in form.of_kind(BOXES | {"select"}) if field.name and not field.is_fixed]
    pairs: list[tuple[Control, Control]] = []
    for lower, upper in pairwise(fields):
        if not (pairs and pairs[-1][1] is lower) and _are_ends(lower, upper):
            pairs.append((lower, upper))
    return pairs


def quantity(field: Control) -> str:
    """What a field measures: "year", "date", "number", or "" for anything else."""
    text = spaced(field.name, field.label)
    filled = [option.value for option in field.options if option.value.strip("0-")]
    if field.kind == "date":
        return "date"
    if words.YEAR.search(text) or (filled and all(words.A_YEAR.fullmatch(value) for value in filled)):
        return "year"
    if words.DATE.search(text):
        return "date"
    return "number" if field.kind in ("number", "range") or words.AMOUNT.search(text) else ""


def _are_ends(lower: Control, upper: Control) -> bool:
    low, high = set(spaced(lower.name).split()), set(spaced(upper.name).split())
    marked = words.LOWER.fullmatch(" ".join(low - high)) and words.UPPER.fullmatch(" ".join(high - low))
    joined = words.UPPER.fullmatch(spaced(upper.label))
    # Without a quantity, "from" and "to" are as likely two towns or two people.
    bounded = {"min", "minimum"} & low or quantity(lower) or quantity(upper)
    return lower.kind == upper.kind and bool((marked or joined) and bounded)
