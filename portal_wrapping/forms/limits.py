"""Limits on reading forms, so that no page takes too long or is too large to store."""

import math
from collections.abc import Sequence
from typing import cast

from portal_wrapping.forms.form import Form
from portal_wrapping.forms.labels import Element

MAX_FORMS = 300
MAX_CONTROLS = 1000  # of a form
MAX_OPTIONS = 1000  # of a menu

# The work allowed for all forms of a page. Reading one control costs 1.
_PAGE_BUDGET = 1500
_FORM_COST, _OPTION_COST, _ELEMENT_COST = 2, 0.25, 0.01

MAX_VALUE_LENGTH = 2000  # an action, a field's name, or an option's value
_MAX_BYTES = {"GET": 8000, "POST": 1_000_000}  # that a form sends; web servers refuse longer URLs
_MAX_OPTION_BYTES = 500_000


def cost(scope: Element, fields: Sequence[Element]) -> float:
    """The cost of reading and describing a form with these fields, inside the element `scope`."""
    if len(fields) > MAX_CONTROLS:
        return math.inf
    options = sum(min(_count(field, "option"), MAX_OPTIONS) for field in fields if field.tag == "select")
    return _FORM_COST + len(fields) + _OPTION_COST * options + _ELEMENT_COST * _count(scope, "*")


def within_budget(costs: Sequence[float]) -> set[int]:
    """The indices of the forms that fit the budget. The cheapest go first, as search forms are small."""
    chosen, left = set(), float(_PAGE_BUDGET)
    for at in sorted(range(len(costs)), key=costs.__getitem__):
        left -= costs[at]
        if left >= 0:
            chosen.add(at)
    return chosen


def values_fit(form: Form) -> bool:
    options = [option.value for control in form.controls for option in control.options]
    if max(map(len, [form.action, *options, *(each.name for each in form.controls)])) > MAX_VALUE_LENGTH:
        return False
    sent = sum(_bytes(each.name + value) for each in form.controls if each.name for value in each.values)
    return sent <= _MAX_BYTES[form.method] and sum(map(_bytes, options)) <= _MAX_OPTION_BYTES


def _count(element: Element, tag: str) -> float:
    return cast(float, element.xpath(f"count(descendant::{tag})"))


def _bytes(text: str) -> int:
    return len(text.encode(errors="replace"))
