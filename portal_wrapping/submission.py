"""From a service's arguments to the request that a browser would send."""

import re
from dataclasses import dataclass, replace
from datetime import date
from hashlib import blake2b
from urllib.parse import quote, urlencode, urlsplit

from portal_wrapping.forms import Form
from portal_wrapping.service import Parameter, Role, Service, ServiceError, Type, Values

LONGEST_VALUE = 500
PATH_FIELD = "{searchTerms}"  # an OpenSearch template may take the words in its path

_TRUE, _FALSE = ("true", "1", "yes", "on"), ("false", "0", "no", "off")
_NUMBER = re.compile(r"-?[0-9]+(?:\.[0-9]+)?")
_NEWLINE = re.compile(r"\r\n?|\n")
_LARGEST_TYPED_SIZE = "100"


@dataclass(frozen=True, slots=True)
class Submission:
    """A request before it is encoded, so that its tokens can still be replaced."""

    method: str
    action: str
    fields: Values | None = None  # None for a plain link
    encoding: str = "utf-8"
    multipart: bool = False
    plain_text: bool = False
    position: str = ""  # of a later page, where its source builds the request

    @property
    def url(self) -> str:
        if self.method == "POST" or self.fields is None:
            return self.action
        return urlsplit(self.action)._replace(query=self._query()).geturl()

    @property
    def content_type(self) -> str | None:
        if self.method == "GET":
            return None
        if self.multipart:
            return f"multipart/form-data; boundary={self._boundary()}"
        return "text/plain" if self.plain_text else "application/x-www-form-urlencoded"

    @property
    def body(self) -> bytes:
        if self.method == "GET":
            return b""
        if self.plain_text:
            return b"".join(b"%s=%s\r\n" % pair for pair in self._encoded())
        if not self.multipart:
            return self._query().encode()
        mark = b"--" + self._boundary().encode()
        part = b'%s\r\nContent-Disposition: form-data; name="%s"\r\n\r\n%s\r\n'
        escaped = (
            (re.sub(rb'["\r\n]', lambda c: b"%%%02X" % ord(c[0]), name), value)
            for name, value in self._encoded()
        )
        return b"".join(part % (mark, name, value) for name, value in escaped) + mark + b"--\r\n"

    def headers(self, page: str) -> dict[str, str]:
        """Those that a browser adds, coming from this page."""
        if not self.content_type:
            return {"Referer": page}
        source = urlsplit(page)
        is_downgrade = (source.scheme, urlsplit(self.action).scheme) == ("https", "http")
        origin = "null" if is_downgrade else f"{source.scheme}://{source.netloc.rpartition('@')[2]}"
        return {"Referer": page, "Origin": origin, "Content-Type": self.content_type}

    def with_tokens(self, tokens: dict[str, str]) -> "Submission":
        if self.fields is None:
            return self
        return replace(self, fields=tuple((name, tokens.get(name, value)) for name, value in self.fields))

    def _query(self) -> str:
        return urlencode(self._encoded(), safe="*").replace("~", "%7E")

    def _encoded(self) -> list[tuple[bytes, bytes]]:
        def encode(text: str) -> bytes:
            return _NEWLINE.sub("\r\n", text).encode(self.encoding, "xmlcharrefreplace")

        return [(encode(name), encode(value)) for name, value in self.fields or ()]

    def _boundary(self) -> str:
        return blake2b(repr(self.fields).encode(), digest_size=16).hexdigest()


def submit(service: Service, values: Values = ()) -> Submission:
    """The request for these arguments. Others keep the form's defaults, but the page size is maximized."""
    given = {}
    for name, value in values:
        parameter = service.parameter(name)
        if not parameter.is_open:
            raise ServiceError(f'The parameter "{parameter.name}" has a fixed value.')
        given[parameter.name] = value
    fields = [pair for each in service.parameters for pair in filled(each, given.get(each.name, each.fixed))]
    action = service.action.replace(PATH_FIELD, quote(dict(fields).get(PATH_FIELD, ""), safe=""))
    sent = tuple(pair for pair in fields if pair[0] != PATH_FIELD)
    return Submission(service.method, action, sent, service.encoding, service.multipart, service.plain_text)


def tokens(service: Service, forms: list[Form]) -> dict[str, str] | None:
    """The service's tokens in a fresh copy of its form; None if the form is not among these."""
    form = next((form for form in forms if form.identity == service.identity), None)
    if form is None:
        return None
    names = {parameter.fields[0] for parameter in service.parameters if parameter.role is Role.TOKEN}
    return {each.name: each.values[0] for each in form.controls if each.name in names and each.values}


def filled(parameter: Parameter, value: str | None) -> Values:
    """What the parameter's fields send for a value. Raises ServiceError for one of the wrong type."""
    if value is None:
        return _largest_page(parameter) if parameter.role is Role.PAGE_SIZE else parameter.default
    if len(value) > LONGEST_VALUE:
        raise ServiceError(f'The value of "{parameter.name}" is longer than {LONGEST_VALUE} characters.')
    field = parameter.fields[0]
    match parameter.type:
        case Type.ENUMERATION:
            return ((field, _option(parameter, value)),)
        case Type.BOOLEAN:
            if value.lower() not in _TRUE + _FALSE:
                raise ServiceError(f'"{parameter.name}" takes true or false, not "{value}".')
            return ((field, parameter.options[0].value),) if value.lower() in _TRUE else ()
        case Type.RANGE:
            return _ends(parameter, value)
        case Type.NUMBER | Type.DATE:
            return ((field, _checked(parameter, value)),)
    return ((field, value),)


def _largest_page(parameter: Parameter) -> Values:
    sizes = [option.value for option in parameter.options if _NUMBER.fullmatch(option.value)]
    typed = [_LARGEST_TYPED_SIZE, *(value for _, value in parameter.default)]
    return ((parameter.fields[0], max(sizes or typed, key=float)),)


def _option(parameter: Parameter, value: str) -> str:
    """The value to send for an option, which may be given by its label or by its value."""
    options, folded = parameter.options, value.casefold()
    exact = [option for option in options if option.label == value] + [o for o in options if o.value == value]
    if found := exact or [o for o in options if folded in (o.label.casefold(), o.value.casefold())]:
        return found[0].value
    offered = ", ".join(option.label or option.value for option in options[:50] if option.value)
    raise ServiceError(f'"{parameter.name}" has no option "{value}". It offers: {offered}.')


def _ends(parameter: Parameter, value: str) -> Values:
    low, dots, high = value.partition("..")
    ends, default = (low.strip(), high.strip() if dots else low.strip()), dict(parameter.default)
    return tuple(
        (field, _checked(parameter, end) or default.get(field, ""))
        for field, end in zip(parameter.fields, ends, strict=True)
    )


def _checked(parameter: Parameter, value: str) -> str:
    if value and parameter.quantity == "date":
        try:
            return date.fromisoformat(value).isoformat()
        except ValueError:
            message = f'"{parameter.name}" takes a date such as 1990-12-31, not "{value}".'
            raise ServiceError(message) from None
    if value and not _NUMBER.fullmatch(value):
        shape = "a number or a range such as 10..20" if parameter.type is Type.RANGE else "a number"
        raise ServiceError(f'"{parameter.name}" takes {shape}, not "{value}".')
    return value
