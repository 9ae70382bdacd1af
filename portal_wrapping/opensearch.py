"""OpenSearch descriptions, by which a site declares its search without a form."""

import re
from urllib.parse import parse_qsl, urlsplit

from lxml import etree

from portal_wrapping.describing import identifier
from portal_wrapping.forms.addresses import address
from portal_wrapping.forms.charsets import charset
from portal_wrapping.markup import parse_xml
from portal_wrapping.service import Parameter, Role, Service, ServiceError, Type
from portal_wrapping.submission import PATH_FIELD

_PLACEHOLDER = re.compile(r"\{([^{}?]*)(\??)\}")


def read_description(data: bytes, url: str) -> Service:
    """The service for the description's HTML search."""
    root = parse_xml(data)
    entry = next((e for e in root.iterfind("{*}Url[@template]") if "html" in e.get("type", "")), None)
    if entry is None or entry.get("method", "get").lower() != "get":
        raise ServiceError("The OpenSearch description has no search that answers a GET in HTML.")
    encoding = charset(root.findtext("{*}InputEncoding", ""), "utf-8")
    target = urlsplit(address(url, entry.get("template", "")))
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
    return Service(identity, url, action, "GET", parameters, encoding)


def _constant(name: str, template: str, entry: etree._Element, encoding: str) -> Parameter:
    known = {
        "startPage": entry.get("pageOffset", "1"),
        "startIndex": entry.get("indexOffset", "1"),
        "count": "100",
        "language": "*",
        "inputEncoding": encoding,
        "outputEncoding": "utf-8",
    }
    value = _PLACEHOLDER.sub(lambda m: "" if m[2] and m[1] != "count" else known.get(m[1], ""), template)
    sent = ((name, value),) if value or not template else ()
    return Parameter(f"fixed_{identifier(name)}", "", Type.CONSTANT, Role.SETTING, (name,), sent)
