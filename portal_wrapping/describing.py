"""The Web Service Generator: heuristic rules that turn a form into a service."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from dataclasses import replace

from portal_wrapping.forms import Control, Form, Option, words
from portal_wrapping.forms.form import BOXES, BUTTONS, MENUS
from portal_wrapping.forms.purpose import search_button
from portal_wrapping.forms.ranges import quantity, ranges
from portal_wrapping.forms.words import spaced
from portal_wrapping.service import Parameter, Role, Service, Type, Values

_MAX_LABEL_WORDS = 4
_LONGEST_NAME = 40
_GERMAN_LETTERS = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue", "ß": "ss"})
_RANDOM_VALUE = re.compile(r"(?=.*\d)[\w+/=:-]{24,}")


def describe(form: Form) -> Service:
    parameters = _with_unique_names(_with_keywords(list(_parameters(form))))
    to = form.target_of(search_button(form))
    return Service(
        form.identity, form.page, to.action, to.method, parameters, form.encoding, to.multipart, to.plain_text
    )


def identifier(text: str) -> str:
    """A name that XML, a shell and any programming language accept; "" if the text has no Latin letters."""
    letters = unicodedata.normalize("NFKD", spaced(text).translate(_GERMAN_LETTERS)).encode("ascii", "ignore")
    return "_".join(letters.decode().lower().split()).lstrip("0123456789_")[:_LONGEST_NAME].rstrip("_")


def button_values(button: Control) -> Values:
    """What a browser sends for a button that is pressed by key. An image button sends coordinates."""
    if button.kind == "image" and button.values:
        prefix = f"{button.name}." if button.name else ""
        return ((f"{prefix}x", "0"), (f"{prefix}y", "0"))
    return default_values(button) if button.name else ()


def default_values(control: Control) -> Values:
    return tuple((control.name, value) for value in control.values)


def _parameters(form: Form) -> Iterator[Parameter]:
    button, pairs = search_button(form), ranges(form)
    upper_of = {id(lower): upper for lower, upper in pairs}
    uppers = {id(upper) for _, upper in pairs}
    for control in form.controls:
        if control is button and (sent := button_values(control)):
            yield _constant(replace(control, name=control.name or "x"), Role.SETTING, sent)
        if not control.name or id(control) in uppers or control.kind in ("password", "file"):
            continue
        if id(control) in upper_of:
            yield _range(control, upper_of[id(control)])
        elif control.is_fixed:
            is_token = words.TOKEN.search(spaced(control.name)) or _RANDOM_VALUE.fullmatch(control.values[0])
            yield _constant(control, Role.TOKEN if is_token else Role.SETTING, default_values(control))
        elif control.kind not in BUTTONS:
            yield _field(control)


def _constant(control: Control, role: Role, sent: Values) -> Parameter:
    return Parameter(identifier(control.name) or "constant", "", Type.CONSTANT, role, (control.name,), sent)


def _field(control: Control) -> Parameter:
    kind, role = _type_and_role(control)
    label = control.label.strip(" :*")
    default = default_values(control)
    if control.kind in BOXES - {"range"} and role in (Role.KEYWORDS, Role.FILTER):
        default = ((control.name, ""),)  # a prefilled value is only a prompt, or the last query
    name = _name(label, control.name, role)
    return Parameter(name, label, kind, role, (control.name,), default, control.options, quantity(control))


def _range(lower: Control, upper: Control) -> Parameter:
    first, second = _field(lower), _field(upper)
    common = [word for word in spaced(lower.name).split() if word in spaced(upper.name).split()]
    label = " ".join(word for word in first.label.split() if not words.LOWER.fullmatch(spaced(word)))
    measure = first.quantity or second.quantity or "number"
    name = _name(label, " ".join(common) or measure, Role.FILTER)
    fields, default = (lower.name, upper.name), first.default + second.default
    return Parameter(name, label, Type.RANGE, Role.FILTER, fields, default, lower.options, measure)


def _name(label: str, field: str, role: Role) -> str:
    short = label if len(label.split()) <= _MAX_LABEL_WORDS else ""
    if role is Role.KEYWORDS and not identifier(short):
        return "query"
    return identifier(short) or identifier(field) or "field"


def _type_and_role(control: Control) -> tuple[Type, Role]:
    if control.kind == "checkbox" and len(control.options) == 1:
        return Type.BOOLEAN, Role.SETTING
    if control.kind in MENUS | {"checkbox"}:
        return Type.ENUMERATION, _menu_role(control)
    if _sets_page_size(control, control.values):
        return Type.NUMBER, Role.PAGE_SIZE
    if measure := quantity(control):
        return Type.DATE if measure == "date" else Type.NUMBER, Role.FILTER
    general = words.QUERY_NAME.fullmatch(control.name.lower()) or words.SEARCH.search(spaced(control.label))
    return Type.TEXT, Role.KEYWORDS if general or control.kind == "search" else Role.FILTER


def _menu_role(control: Control) -> Role:
    own = spaced(control.name, control.label)
    offered = spaced(*(option.label for option in control.options[:5]))
    if _sets_page_size(control, (option.value for option in control.options)):
        return Role.PAGE_SIZE
    if words.SORT.search(own) or words.SORT.search(offered):
        return Role.SORT
    if words.DISPLAY.search(own) or words.DISPLAY.search(offered) or _chooses_field(control.options):
        return Role.SETTING
    return Role.FILTER


def _sets_page_size(control: Control, values: Iterable[str]) -> bool:
    sizes = [int(value) for value in values if value.isascii() and value.isdigit() and len(value) < 5]
    hinted = spaced(control.name, control.label, *(option.label for option in control.options[:2]))
    round_numbers = bool(sizes) and max(sizes) >= 10 and max(sizes) % 2 * (max(sizes) % 5) == 0
    return round_numbers and bool(words.PAGE_SIZE.search(hinted)) and not words.AMOUNT.search(hinted)


def _chooses_field(options: tuple[Option, ...]) -> bool:
    """A menu like "Title, Author" or "contains, equals" modifies a text box and is not a filter."""
    return sum(bool(words.FIELD_OR_OPERATOR.fullmatch(spaced(option.label))) for option in options) >= 2


def _with_keywords(parameters: list[Parameter]) -> list[Parameter]:
    """A form's only text box is its keyword field, whatever it is called."""
    boxes = [parameter for parameter in parameters if parameter.type is Type.TEXT]
    return [replace(each, role=Role.KEYWORDS) if [each] == boxes else each for each in parameters]


def _with_unique_names(parameters: list[Parameter]) -> tuple[Parameter, ...]:
    """Number duplicate names. Parameters that callers can set get the unnumbered name first."""
    names: dict[int, str] = {}
    taken: dict[str, int] = {}
    for index, parameter in sorted(enumerate(parameters), key=lambda item: not item[1].is_open):
        name = parameter.name
        while name in taken:
            taken[parameter.name] += 1
            name = f"{parameter.name}_{taken[parameter.name]}"
        names[index], taken[name] = name, 1
    return tuple(replace(parameter, name=names[index]) for index, parameter in enumerate(parameters))
