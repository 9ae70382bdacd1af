"""The services of search boxes: before one is tried, and after."""

from collections.abc import Iterator
from dataclasses import replace
from urllib.parse import urlsplit

from lxml import etree

from portal_wrapping.describing import identifier
from portal_wrapping.endpoints.calls import QUERY, Call, Place, Scalar, name_of
from portal_wrapping.endpoints.endpoint import WORDS, Endpoint, field_of
from portal_wrapping.endpoints.turning import is_size
from portal_wrapping.field_names import free_name
from portal_wrapping.forms import Option, words
from portal_wrapping.forms.limits import MAX_OPTIONS
from portal_wrapping.service import Kind, Parameter, Role, Service, Type

MAX_PARAMETERS = 30
MAX_CONSTANT = 200  # characters of one that is shown


def box_service(identity: str, page: str, name: str = "query", field: str = WORDS) -> Service:
    box = Parameter(name, "", Type.TEXT, Role.KEYWORDS, (field,), ((field, ""),))
    return Service(identity, page, page, "GET", (box,), kind=Kind.BOX)


def endpoint_service(box: Service, endpoint: Endpoint, page: etree._Element) -> Service:
    """The request's other values are constants, unless one of the `page`'s menus has set them."""
    varying = {*(slot[0] for slot in endpoint.slots), endpoint.turning and endpoint.turning.place}
    values = [
        pair for pair in endpoint.call.values.items() if pair[0] not in varying and pair[0][0] != "path"
    ]
    parameters, menus = [box.parameters[0]], list(page.iter("select"))
    for place, value in [pair for pair in values if len(str(pair[1])) <= MAX_CONSTANT][:MAX_PARAMETERS]:
        one = _parameter(place, value, menus)
        parameters.append(replace(one, name=free_name(one.name, [each.name for each in parameters])))
    address, method = endpoint.address, endpoint.call.method
    return replace(
        box,
        action=address,
        method=method,
        parameters=tuple(parameters),
        kind=Kind.JSON,
        protocol=endpoint.to_json(),
    )


def link_service(box: Service, url: str, word: str) -> Service | None:
    """For a box that only leads to a page with the word in its query, as a form would."""
    query = {
        str(place[-1]): str(value) for place, value in Call("GET", url).values.items() if place[:-1] == QUERY
    }
    if not (field := next((name for name, value in query.items() if value == word), None)):
        return None
    own = replace(box.parameters[0], fields=(field,), default=((field, ""),))
    others = (_constant(f"fixed_{identifier(name)}", name, query[name]) for name in query if name != field)
    action = urlsplit(url)._replace(query="", fragment="").geturl()
    return replace(box, action=action, parameters=(own, *others), kind=Kind.FORM)


def _parameter(place: Place, value: Scalar, menus: list[etree._Element]) -> Parameter:
    name, field = identifier(name_of(place)) or "constant", field_of(place)
    constant = _constant(name, field, str(value))
    for menu in () if is_size(place) else menus:  # the best page size has been tried out
        options, own = tuple(_options(menu)), words.spaced(menu.get("name", ""), menu.get("id", "")).split()
        is_named = bool(own) and set(name_of(place).split()) <= set(own)
        if is_named and str(value) in (option.value for option in options):
            role = Role.SORT if words.SORT.search(name_of(place)) else Role.FILTER
            return replace(constant, type=Type.ENUMERATION, role=role, options=options)
    return constant


def _constant(name: str, field: str, value: str) -> Parameter:
    return Parameter(name, "", Type.CONSTANT, Role.SETTING, (field,), ((field, value),))


def _options(menu: etree._Element) -> Iterator[Option]:
    for option in list(menu.iter("option"))[:MAX_OPTIONS]:
        label = " ".join((option.text or "").split())[:MAX_CONSTANT]
        yield Option(option.get("value", label)[:MAX_CONSTANT], label)
