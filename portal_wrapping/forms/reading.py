"""Reads the forms of a parsed page."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, islice
from urllib.parse import urldefrag, urljoin

from lxml import etree
from w3lib.encoding import resolve_encoding

from portal_wrapping.forms import limits
from portal_wrapping.forms.form import BOXES, BUTTONS, Control, Form, Option
from portal_wrapping.forms.labels import CONTROL_TAGS, Element, Labels, shorten, text_of

_INPUT_KINDS = BOXES | BUTTONS | {"hidden", "password", "file", "checkbox", "radio", "reset"}
_WEB_CHARSETS = re.compile(r"utf-8$|cp[0-9]|iso8859|iso2022|koi8|mac-|euc_|gb|big5|shift_jis")
_HINTS = ("id", "class", "name", "role", "placeholder", "title", "aria-label", "alt", "src")
_HEADINGS = ("legend", "h1", "h2", "h3", "h4", "h5", "h6")


def fingerprints(tree: Element) -> frozenset[int]:
    """A cheap hash of each form, used to skip forms already seen on the same host."""
    hashes = set()
    for form in islice(tree.iter("form"), limits.MAX_FORMS):
        names = (field.get("name") for field in islice(form.iter(*CONTROL_TAGS), limits.MAX_CONTROLS))
        hashes.add(hash((form.get("action"), form.get("method"), *names)))
    return frozenset(hashes)


def read_forms(tree: Element, url: str, encoding: str = "utf-8") -> list[Form]:
    """The forms of the page at `url`, which was sent in `encoding`. Some may be left `oversized`."""
    base = base_address(tree, url)
    external: dict[str | None, list[Element]] = {}
    for field in tree.iter(*CONTROL_TAGS):
        if owner := field.get("form"):
            external.setdefault(owner, []).append(field)
    forms = list(islice(tree.iter("form"), limits.MAX_FORMS))
    scopes = list(map(_scope, forms))
    fields = [
        _fields(scope, external.get(form.get("id"), [])) for form, scope in zip(forms, scopes, strict=True)
    ]
    chosen = limits.within_budget(list(map(limits.cost, scopes, fields)))
    found = []
    for at, element in enumerate(forms):
        form = _without_controls(element, url, base, encoding)
        unread = replace(form, oversized="it has too many fields to read")
        found.append(_with_controls(form, scopes[at], fields[at]) if at in chosen else unread)
    return found


def base_address(tree: Element, url: str) -> str:
    base = tree.find("head/base[@href]")
    return url if base is None else address(url, base.get("href", "")[: limits.MAX_VALUE_LENGTH])


def address(base: str, reference: str) -> str:
    """An absolute URL without its fragment; "" for a malformed one."""
    try:
        return urldefrag(urljoin(base, reference.strip())).url
    except ValueError:
        return ""


def charset(accepted: str, fallback: str) -> str:
    """The first of the accepted charsets in which a browser would send a form."""
    names = map(resolve_encoding, [*accepted.replace(",", " ").split(), fallback])
    return next((name for name in names if name and _WEB_CHARSETS.match(name)), "utf-8")


def _without_controls(form: Element, url: str, base: str, encoding: str) -> Form:
    action = form.get("action", "").strip().partition("#")[0]
    method = "POST" if form.get("method", "").strip().lower() == "post" else "GET"
    return Form(
        page=url,
        action=address(base, action) if action else url,
        method=method,
        encoding=charset(form.get("accept-charset", ""), encoding),
        multipart=method == "POST" and form.get("enctype", "").lower() == "multipart/form-data",
        controls=(),
        hints=_hints(form),
        has_action=bool(action),
    )


def _with_controls(form: Form, scope: Element, fields: list[Element]) -> Form:
    heading = next(map(text_of, scope.iter(*_HEADINGS)), "")
    whole = replace(form, controls=tuple(_controls(fields, Labels(scope))), heading=heading)
    return whole if limits.values_fit(whole) else replace(form, oversized="its values are too long")


def _fields(scope: Element, external: list[Element]) -> list[Element]:
    """The form's fields, cut off at one past the limit so that an excess can be detected."""
    own = (field for field in scope.iter(*CONTROL_TAGS) if not field.get("form"))
    return list(islice(chain(own, external), limits.MAX_CONTROLS + 1))


def _scope(form: Element) -> Element:
    """The element with the form's fields. In old table layouts, the parser closes the form before them."""
    if any(field.get("type", "").lower() != "hidden" for field in form.iter(*CONTROL_TAGS)):
        return form
    table = next(form.iterancestors("table"), None)
    return table if table is not None and len(list(islice(table.iter("form"), 2))) == 1 else form


def _controls(fields: list[Element], labels: Labels) -> Iterator[Control]:
    groups: dict[object, list[Element]] = {}
    for field in fields:
        kind = _kind(field)
        # Scripts enable a disabled button or password, so these still tell what the form is for.
        if kind != "reset" and (field.get("disabled") is None or kind in ("password", "textarea")):
            shared = kind in ("radio", "checkbox") and field.get("name")
            groups.setdefault((kind, shared) if shared else field, []).append(field)
        elif kind in BUTTONS:
            groups[field] = [field]
    for group in groups.values():
        yield _control(group, labels)


def _kind(field: Element) -> str:
    declared = field.get("type", "").strip().lower()
    if field.tag == "input":
        return declared if declared in _INPUT_KINDS else "text"
    if field.tag == "button":
        return declared if declared in ("button", "reset") else "submit"
    return str(field.tag)


def _control(group: list[Element], labels: Labels) -> Control:
    field = group[0]
    name, value = field.get("name", ""), field.get("value", "")
    control = Control(_kind(field), name, values=(value,), hints=_hints(field))
    if control.kind in BUTTONS:
        return _button(control, field)
    if control.kind in ("radio", "checkbox"):
        return _choices(control, group, labels)
    if control.kind == "hidden":
        return control
    control = replace(control, label=labels.of_field(field))
    return _menu(control, field) if control.kind == "select" else control


def _button(control: Control, field: Element) -> Control:
    inner = [_hints(part) for part in islice(field.iterdescendants(etree.Element), 5)]
    return replace(
        control,
        name=control.name if field.get("disabled") is None else "",
        label=text_of(field)
        or shorten(field.get("value") or field.get("alt") or field.get("aria-label") or ""),
        hints=" ".join([control.hints, *inner]),
        override=field.get("formaction") or field.get("formmethod") or "",
    )


def _choices(control: Control, group: list[Element], labels: Labels) -> Control:
    options = tuple(Option(field.get("value", "on"), labels.of_choice(field)) for field in group)
    checked = tuple(field.get("value", "on") for field in group if field.get("checked") is not None)
    label = options[0].label if len(group) == 1 else labels.of_group(group[0])
    values = checked[-1:] if control.kind == "radio" else checked
    return replace(control, label=label, options=options, values=values)


def _menu(control: Control, field: Element) -> Control:
    listed = islice(field.iter("option"), limits.MAX_OPTIONS)
    entries = [entry for entry in listed if entry.get("disabled") is None]
    options = tuple(Option(e.get("value", " ".join((e.text or "").split())), text_of(e)) for e in entries)
    chosen = [option.value for option, e in zip(options, entries, strict=True) if "selected" in e.attrib]
    if field.get("multiple") is None:
        has_prompt = any("selected" in entry.attrib for entry in field.iterfind(".//option[@disabled]"))
        chosen = chosen[-1:] or ([] if has_prompt else [option.value for option in options[:1]])
    return replace(control, options=options, values=tuple(chosen))


def _hints(element: Element) -> str:
    return " ".join(shorten(value) for name in _HINTS if (value := element.get(name)))
