"""Limits on reading forms, so that no page takes too long or is too large to store."""

import math
from collections.abc import Sequence
from typing import cast

from turbohtml import Element

from portal_wrapping.forms.form import Form
from portal_wrapping.forms.owners import Field

MAX_FORMS = 300
MAX_CONTROLS = 1000  # of a form
MAX_OPTIONS = 1000  # of a menu

# The work allowed for all forms of a page. Reading one control costs 1.
_PAGE_BUDGET = 1500
_FORM_COST, _OPTION_COST, _ELEMENT_COST = 2, 0.25, 0.01

MAX_VALUE_LENGTH = 2000  # an action, a field's name, or an option's value
_MAX_BYTES = {"GET": 8000, "POST": 1_000_000}  # that a form sends; web servers refuse longer URLs
_MAX_OPTION_BYTES = 500_000


def cost(scope: Element, fields: Sequence[Field]) -> float:
    """The cost of reading and describing a form with these fields, inside the element `scope`."""
    if len(fields) > MAX_CONTROLS:
        return math.inf
    menus = (field.element for field in fields if field.element.tag == "select")
    options = sum(min(_count(menu, "option"), MAX_OPTIONS) for menu in menus)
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
    targets = [form.target, *(each.target for each in form.controls if each.target)]
    names = [*(each.action for each in targets), *(each.name for each in form.controls), *form.key_names]
    if max(map(len, [*options, *names])) > MAX_VALUE_LENGTH:
        return False
    sent = sum(_bytes(each.name + value) for each in form.controls if each.name for value in each.values)
    most = _MAX_BYTES["POST" if any(each.method == "POST" for each in targets) else "GET"]
    return sent <= most and sum(map(_bytes, options)) <= _MAX_OPTION_BYTES


def _count(element: Element, tag: str) -> float:
    return cast(float, element.xpath(f"count(descendant::{tag})"))


def _bytes(text: str) -> int:
    return len(text.encode(errors="replace"))
