"""Reads the forms of a page."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import islice

from turbohtml import Element

from portal_wrapping.forms import limits
from portal_wrapping.forms.addresses import address
from portal_wrapping.forms.charsets import charset
from portal_wrapping.forms.controls import controls_of, hints_of, kind_of
from portal_wrapping.forms.form import BOXES, MENUS, Control, Form, Target
from portal_wrapping.forms.labels import Labels, is_hidden, text_of
from portal_wrapping.forms.owners import CONTROL_TAGS, Field, Owners

_FORM = re.compile("<form", re.IGNORECASE)
_HEADINGS = ("legend", "h1", "h2", "h3", "h4", "h5", "h6")
_TARGET = ("action", "method", "enctype")
_MAX_DEPTH = 512  # at which browsers stop nesting


def read_forms(markup: str, url: str, encoding: str = "utf-8") -> list[Form]:
    """The forms of the page at `url`, which was sent in `encoding`. Some may be left `oversized`."""
    if not _FORM.search(markup):
        return []
    owners = Owners(markup)
    page = _Page(url, owners.document.select_one("base[href]"), encoding)
    fields = dict(islice(owners.fields.items(), limits.MAX_FORMS))
    scopes = {form: _scope(form, own) for form, own in fields.items()}
    chosen = limits.within_budget([limits.cost(scopes[form], own) for form, own in fields.items()])
    return [
        page.whole(form, scopes[form], own)
        if at in chosen
        else replace(page.bare(form), oversized="it has too many fields to read")
        for at, (form, own) in enumerate(fields.items())
    ]


class _Page:
    def __init__(self, url: str, base: Element | None, encoding: str) -> None:
        reference = "" if base is None else (base.attr("href") or "")[: limits.MAX_VALUE_LENGTH]
        self._url, self._base, self._encoding = url, address(url, reference) or url, encoding

    def bare(self, element: Element) -> Form:
        encoding = charset(element.attr("accept-charset") or "", self._encoding)
        return Form(self._url, self._target(*map(element.attr, _TARGET)), encoding, hints=hints_of(element))

    def whole(self, element: Element, scope: Element, fields: Sequence[Field]) -> Form:
        form = self.bare(element)
        found = controls_of(fields, Labels(scope), form.encoding)
        controls = tuple(self._aimed(one, field, element) for one, field in found if one.kind != "reset")
        headed = scope if scope.tag in ("table", "tbody", "tr") else element
        heading = next(map(text_of, headed.iter_elements(_HEADINGS)), "")
        whole = replace(form, controls=controls, heading=heading, key_names=_key_names(element, fields))
        return whole if limits.values_fit(whole) else replace(form, oversized="its values are too long")

    def _aimed(self, control: Control, button: Element, form: Element) -> Control:
        if control.kind not in ("submit", "image"):
            return control
        own = {name: value for name in _TARGET if (value := button.attr(f"form{name}")) is not None}
        if not own:
            return control
        return replace(control, target=self._target(*(own.get(name, form.attr(name)) for name in _TARGET)))

    def _target(self, action: str | None, method: str | None, enctype: str | None) -> Target:
        reference = (action or "").strip().partition("#")[0]
        verb = (method or "").upper()
        return Target(
            action=address(self._base, reference) if reference else self._url,
            method=verb if verb in ("POST", "DIALOG") else "GET",
            multipart=verb == "POST" and (enctype or "").lower() == "multipart/form-data",
            plain_text=verb == "POST" and (enctype or "").lower() == "text/plain",
            has_action=bool(reference),
        )


def _scope(form: Element, fields: Sequence[Field]) -> Element:
    """The element with the labels. In old table layouts, the parser closes the form before its fields."""
    visible = [field for field in fields if not is_hidden(field.element)]
    if all(field.context.form == form for field in visible):
        return form
    first, last = (list(islice(visible[at].element.ancestors, _MAX_DEPTH)) for at in (0, -1))
    common = set(last)
    shared = (one for one in first if one in common and isinstance(one, Element) and one.tag != "td")
    return next(shared, form)


def _key_names(form: Element, fields: Sequence[Field]) -> tuple[str, ...]:
    """Of the fields that are written inside the form or name it, even where they are not sent.

    Stored portals are keyed by these names, so the rule must not change.
    """
    written = islice(form.iter_elements(CONTROL_TAGS), limits.MAX_CONTROLS)
    inside = [one for one in written if not one.attr("form")]
    has_visible = not all(map(is_hidden, inside))
    outside = [one.element for one in fields if one.element.attr("form") or not has_visible]
    enabled = [one for one in (*inside, *outside) if one.attr("disabled") is None]
    boxes, menus = ([one for one in enabled if kind_of(one) in kinds] for kinds in (BOXES, MENUS))
    return tuple(sorted({name for one in boxes or menus if (name := one.attr("name"))}))
