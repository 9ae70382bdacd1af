"""SOAP 1.1 messages for the services that `wsdl` describes."""

from collections.abc import Iterable

from lxml import etree

from portal_wrapping.markup import add, parse_xml, serialize
from portal_wrapping.service import ServiceError, Values
from portal_wrapping.wsdl import Interface

MEDIA_TYPE = "text/xml; charset=utf-8"
_ENVELOPE = "http://schemas.xmlsoap.org/soap/envelope/"

Content = Iterable[tuple[str, "str | Content | None"]]
"""Child elements by name, in order. Those without content are left out."""


def write_request(service: Interface, arguments: Content) -> bytes:
    return _message(service, service.operation, arguments)


def write_response(service: Interface, results: Iterable[Content]) -> bytes:
    content = ((service.result.name, each) for each in results)
    return _message(service, f"{service.operation}Response", content)


def write_fault(reason: str, *, by_caller: bool) -> bytes:
    envelope, body = _envelope()
    fault = add(body, f"{{{_ENVELOPE}}}Fault")
    add(fault, "faultcode", "soap:Client" if by_caller else "soap:Server")
    add(fault, "faultstring", reason)
    return serialize(envelope)


def read_request(service: Interface, data: bytes) -> Values:
    """The arguments of a call. The two ends of a range become "min..max"."""
    payload = _payload(service, service.operation, data)
    return tuple((name, value) for name, value in _arguments(payload) if value)


def read_response(service: Interface, data: bytes) -> list[dict[str, str]]:
    payload = _payload(service, f"{service.operation}Response", data)
    return [dict(_arguments(result)) for result in payload.iterchildren(etree.Element)]


def _arguments(parent: etree._Element) -> Iterable[tuple[str, str]]:
    for element in parent.iterchildren(etree.Element):
        ends = [element.findtext(f"{{*}}{end}", "").strip() for end in ("min", "max")]
        yield etree.QName(element).localname, "..".join(ends) if any(ends) else (element.text or "").strip()


def _payload(service: Interface, name: str, data: bytes) -> etree._Element:
    envelope = parse_xml(data)
    payload = envelope.find(f"{{{_ENVELOPE}}}Body/{{{service.namespace}}}{name}")
    if payload is None:
        fault = envelope.findtext(f"{{{_ENVELOPE}}}Body/{{{_ENVELOPE}}}Fault/faultstring")
        raise ServiceError(fault or f'This is no SOAP 1.1 message with "{name}" of {service.namespace}.')
    return payload


def _envelope() -> tuple[etree._Element, etree._Element]:
    envelope = etree.Element(f"{{{_ENVELOPE}}}Envelope", nsmap={"soap": _ENVELOPE})
    return envelope, add(envelope, f"{{{_ENVELOPE}}}Body")


def _message(service: Interface, name: str, content: Content) -> bytes:
    envelope, body = _envelope()
    _fill(etree.SubElement(body, f"{{{service.namespace}}}{name}", nsmap={None: service.namespace}), content)
    return serialize(envelope)


def _fill(parent: etree._Element, content: Content) -> None:
    namespace = etree.QName(parent).namespace
    for name, value in content:
        if isinstance(value, str):
            add(parent, f"{{{namespace}}}{name}", value)
        elif value is not None:
            _fill(add(parent, f"{{{namespace}}}{name}"), value)
