"""What a field sends when it is left alone."""

import math
import re
from itertools import islice

from turbohtml import Element

from portal_wrapping.forms.form import Option
from portal_wrapping.forms.labels import text_of
from portal_wrapping.forms.limits import MAX_OPTIONS

_NUMBER = re.compile(r"-?(?:[0-9]+(?:\.[0-9]+)?|\.[0-9]+)(?:[eE][-+]?[0-9]+)?")
_VALID = {
    "number": _NUMBER,
    "date": re.compile(r"[0-9]{4,}-[0-9]{2}-[0-9]{2}"),
    "month": re.compile(r"[0-9]{4,}-[0-9]{2}"),
}
_DEFAULTS = {"checkbox": "on", "radio": "on", "submit": "Submit"}
_COLOUR = re.compile(r"#[0-9a-f]{6}")
_SPACES = re.compile(r"[ \t\n\f\r]+")  # but not the no-break space
_SEVERAL_ROWS = re.compile(r"\s*\+?0*(?:[2-9]|[1-9][0-9])")


def value_of(field: Element) -> str:
    """Of any field but a menu."""
    if field.tag == "textarea":
        return field.text
    kind, value = (field.attr("type") or "").lower(), field.attr("value")
    if value is None:
        value = _DEFAULTS.get(kind, "") if field.tag == "input" else ""
    if field.tag == "button" or kind in ("hidden", "checkbox", "radio", "submit"):
        return value
    if kind == "range":
        return _slider(field)
    if kind == "color":
        return value.lower() if _COLOUR.fullmatch(value.lower()) else "#000000"
    if kind in _VALID and not _VALID[kind].fullmatch(value):
        return ""
    return value.replace("\r", "").replace("\n", "")


def _slider(field: Element) -> str:
    """It rests on a step between its ends, by default in the middle."""

    def number(name: str, default: float) -> float:
        text = field.attr(name) or ""
        return float(text) if _NUMBER.fullmatch(text) and 1e-9 < abs(float(text) or 1) < 1e15 else default

    low = number("min", 0)
    high, step = max(number("max", 100), low), abs(number("step", 1)) or 1
    value = min(max(number("value", (low + high) / 2), low), high)
    if field.attr("step") != "any":
        base = number("min", number("value", 0))
        value = base + step * math.floor((value - base) / step + 0.5)
        value -= step * (value > high)
    return f"{value:.15g}"


def menu_of(field: Element) -> tuple[tuple[Option, ...], tuple[str, ...]]:
    """The options that can be chosen, and the values of those that are."""
    entries = list(islice(field.iter_elements("option"), MAX_OPTIONS))
    options = {entry: Option(_option_value(entry), text_of(entry)) for entry in entries if _is_enabled(entry)}
    chosen = [entry for entry in entries if entry.attr("selected") is not None]
    if field.attr("multiple") is None:
        is_list = _SEVERAL_ROWS.match(field.attr("size") or "")
        chosen = chosen[-1:] or ([] if is_list else list(options)[:1])
    return tuple(options.values()), tuple(options[entry].value for entry in chosen if entry in options)


def _option_value(entry: Element) -> str:
    value = entry.attr("value")
    return _SPACES.sub(" ", entry.text).strip(" ") if value is None else value


def _is_enabled(entry: Element) -> bool:
    parent = entry.parent
    groups = [parent] if isinstance(parent, Element) and parent.tag == "optgroup" else []
    return all(one.attr("disabled") is None for one in (entry, *groups))
