"""From the fields of a form to its controls."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice

from turbohtml import Element

from portal_wrapping.forms.charsets import standard_name
from portal_wrapping.forms.form import BOXES, BUTTONS, Control, Option
from portal_wrapping.forms.labels import Labels, shorten, text_of
from portal_wrapping.forms.owners import Field
from portal_wrapping.forms.values import menu_of, value_of

_INPUT_KINDS = BOXES | BUTTONS | {"hidden", "password", "file", "checkbox", "radio", "reset"}
_WITH_DIRECTION = frozenset({"text", "search", "tel", "url", "email", "hidden", "textarea"})
_HINTS = ("id", "class", "name", "role", "placeholder", "title", "aria-label", "alt", "src")


def controls_of(fields: Sequence[Field], labels: Labels, encoding: str) -> Iterator[tuple[Control, Element]]:
    """Each with its first element."""
    groups: dict[object, list[Field]] = {}
    for field in fields:
        kind = kind_of(field.element)
        shared = kind in ("radio", "checkbox") and field.element.attr("name")
        groups.setdefault((kind, shared) if shared else field.element, []).append(field)
    for group in groups.values():
        first = group[0]
        control = _control(group, labels)
        if control.kind == "hidden" and control.name.lower() == "_charset_":
            control = replace(control, values=(standard_name(encoding),))
        if not all(field.is_disabled for field in group):
            yield from ((one, first.element) for one in (control, *_direction(control, first)))
        elif control.kind in BUTTONS | {"password", "textarea"}:
            # Scripts enable these, so they still tell what the form is for.
            yield replace(control, name="", values=()), first.element


def kind_of(field: Element) -> str:
    declared = (field.attr("type") or "").lower()
    if field.tag == "input":
        return declared if declared in _INPUT_KINDS else "text"
    if field.tag == "button":
        return declared if declared in ("button", "reset") else "submit"
    return field.tag


def hints_of(element: Element) -> str:
    return " ".join(shorten(value) for name in _HINTS if (value := element.attr(name)))


def _control(group: list[Field], labels: Labels) -> Control:
    element = group[0].element
    control = Control(kind_of(element), element.attr("name") or "", hints=hints_of(element))
    if control.kind in ("radio", "checkbox"):
        return _choices(control, group, labels)
    if control.kind == "select":
        options, values = menu_of(element)
        return replace(control, label=labels.of_field(group[0]), options=options, values=values)
    control = replace(control, values=(value_of(element),))
    if control.kind in BUTTONS:
        return _button(control, element)
    if control.kind == "hidden":
        return replace(control, is_fixed=True)
    is_fixed = element.attr("readonly") is not None or (element.attr("type") or "").lower() == "color"
    return replace(control, label=labels.of_field(group[0]), is_fixed=is_fixed)


def _button(control: Control, element: Element) -> Control:
    inner = [hints_of(part) for part in islice(element.iter_elements(), 5)]
    shown = ("value", "alt", "aria-label") if control.kind != "image" else ("alt", "value", "aria-label")
    label = text_of(element) or shorten(next(filter(None, map(element.attr, shown)), ""))
    if not any(map(str.isalnum, label)):  # a picture or a symbol
        parts = (element, *islice(element.iter_elements(), 5))
        said = (part.attr(name) for part in parts for name in ("aria-label", "title", "alt"))
        label = shorten(next(filter(None, said), label))
    return replace(control, label=label, hints=" ".join([control.hints, *inner]))


def _choices(control: Control, group: list[Field], labels: Labels) -> Control:
    enabled = [field for field in group if not field.is_disabled]
    options = tuple(Option(value_of(field.element), labels.of_choice(field)) for field in enabled)
    checked = [field for field in group if field.element.attr("checked") is not None]
    checked = checked[-1:] if control.kind == "radio" else checked
    values = tuple(value_of(field.element) for field in checked if not field.is_disabled)
    label = options[0].label if len(options) == 1 else labels.of_group(group[0])
    return replace(control, label=label, options=options, values=values)


def _direction(control: Control, field: Field) -> Iterator[Control]:
    """With `dirname`, a field also sends the direction of its text."""
    if control.name and control.kind in _WITH_DIRECTION and (name := field.element.attr("dirname")):
        yield Control("hidden", name, values=(field.context.direction,), is_fixed=True)
