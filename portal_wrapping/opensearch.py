"""OpenSearch descriptions, by which a site declares its search without a form."""

import re
from urllib.parse import parse_qsl, urlsplit

from lxml import etree

from portal_wrapping.describing import identifier
from portal_wrapping.forms.addresses import address
from portal_wrapping.forms.charsets import charset
from portal_wrapping.markup import parse_xml
from portal_wrapping.service import Kind, Parameter, Role, Service, ServiceError, Type
from portal_wrapping.submission import PATH_FIELD

_PLACEHOLDER = re.compile(r"\{([^{}?]*)(\??)\}")
_KINDS = {"atom+xml": Kind.FEED, "rss+xml": Kind.FEED, "html": Kind.FORM}
_PAGING = {"startIndex": Role.OFFSET, "startPage": Role.PAGE}


def read_description(data: bytes, url: str) -> Service:
    """The service for its search in Atom or RSS, which needs no wrapper, or else for that in HTML."""
    root = parse_xml(data)
    entries = [e for e in root.iterfind("{*}Url[@template]") if _is_search(e)]
    offered = ((e, kind) for name, kind in _KINDS.items() for e in entries if name in e.get("type", ""))
    entry, kind = next(offered, (None, Kind.FORM))
    if entry is None:
        raise ServiceError("The OpenSearch description has no GET search in HTML, Atom or RSS.")
    encoding = charset(root.findtext("{*}InputEncoding", ""), "utf-8")
    target = urlsplit(address(url, entry.get("template", "").replace("{searchTerms?}", PATH_FIELD)))
    pairs = parse_qsl(target.query, keep_blank_values=True)
    pairs += [(e.get("name", ""), e.get("value", "")) for e in entry.iterchildren("{*}Param", "{*}Parameter")]
    pairs += [(PATH_FIELD, PATH_FIELD)] if PATH_FIELD in target.path else []
    field = next((name for name, value in pairs if value == PATH_FIELD), None)
    if field is None:
        raise ServiceError("The OpenSearch template has no place for the search words alone.")
    query = Parameter("query", "", Type.TEXT, Role.KEYWORDS, (field,), ((field, ""),))
    constants = [_constant(name, value, entry, encoding) for name, value in pairs if name != field]
    identity = f"GET {target.netloc}{target.path} {field}"
    action = target._replace(query="").geturl()
    parameters = (query, *(each for each in constants if each.default))
    return Service(identity, url, action, "GET", parameters, encoding, kind=kind)


def _is_search(entry: etree._Element) -> bool:
    return (
        entry.get("method", "get").lower() == "get" and "results" in (entry.get("rel") or "results").split()
    )


def _constant(name: str, template: str, entry: etree._Element, encoding: str) -> Parameter:
    known = {
        "startPage": entry.get("pageOffset", "1"),
        "startIndex": entry.get("indexOffset", "1"),
        "count": "100",
        "language": "*",
        "inputEncoding": encoding,
        "outputEncoding": "utf-8",
    }
    is_feed = "html" not in entry.get("type", "")  # a page has links to turn it
    wanted = ("count", *(_PAGING if is_feed else ()))
    value = _PLACEHOLDER.sub(lambda m: "" if m[2] and m[1] not in wanted else known.get(m[1], ""), template)
    role = _PAGING.get(template.strip("{?}"), Role.SETTING) if is_feed else Role.SETTING
    is_unfilled = "{" in template and value == _PLACEHOLDER.sub("", template)
    sent = () if is_unfilled else ((name, value),)
    return Parameter(f"fixed_{identifier(name)}", "", Type.CONSTANT, role, (name,), sent)
