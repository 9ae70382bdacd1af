"""WSDL 1.1 documents, with a document/literal SOAP binding."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from urllib.parse import quote

from lxml import etree

from portal_wrapping.markup import add, parse_xml, serialize
from portal_wrapping.service import Kind, Parameter, Service, ServiceError, Type

WSDL = "http://schemas.xmlsoap.org/wsdl/"
_SOAP = "http://schemas.xmlsoap.org/wsdl/soap/"
_XSD = "http://www.w3.org/2001/XMLSchema"
_SCALARS = {"": "string", "year": "int", "number": "decimal", "date": "date"}


@dataclass(frozen=True, slots=True)
class Part:
    """An element of a message: of an XML Schema `type`, an enumeration of `options`, or made of `parts`."""

    name: str
    type: str = "string"
    options: tuple[str, ...] = ()
    parts: tuple["Part", ...] = ()
    repeated: bool = False
    note: str = ""


@dataclass(frozen=True, slots=True)
class Interface:
    """A Web Service with one operation, which answers with any number of `result`."""

    name: str
    operation: str
    inputs: tuple[Part, ...]
    result: Part
    note: str = ""
    query: str = ""  # of its address

    @property
    def namespace(self) -> str:
        return f"urn:bingo:{self.name}"


_FIELD = Part("field", parts=(Part("name"), Part("value")), repeated=True)
_RECORD = (Part("title"), Part("url", "anyURI"), Part("topic"), _FIELD)
_VALUE_TYPES = {"number": "decimal", "price": "decimal", "day": "date"}


def element_name(name: str) -> str:
    """A field's name as XML allows it."""
    return re.sub(
        r"^(?=\d)|[^0-9A-Za-z_\xc0-\xd6\xd8-\xf6\xf8-\xff]", lambda c: f"_{c[0].encode().hex()}", name
    )


def interface(name: str, service: Service, kinds: Mapping[str, str] | None = None) -> Interface:
    """`kinds` has the kind of each of its records' values: number, price, day, list or text."""
    values = tuple(
        Part(element_name(field), _VALUE_TYPES.get(kind, "string"), repeated=kind == "list")
        for field, kind in (kinds or {}).items()
    )
    record = Part("record", parts=(*_RECORD, *[Part("values", parts=values)] * bool(values)), repeated=True)
    # A client fails on elements that its copy of the WSDL lacks, so its address says which it knows.
    listed = ",".join(f"{quote(field)}:{kind}" for field, kind in (kinds or {}).items())
    query = f"values={listed}" if listed else ""
    note = f"The search form at {service.page}, which is sent with {service.method} to {service.action}."
    if service.kind is Kind.JSON:  # an endpoint's path may hold a key
        note = f"The search box at {service.page}."
    return Interface(name, "search", tuple(map(_part, service.inputs)), record, note, query)


def _part(parameter: Parameter) -> Part:
    name, note = parameter.name, parameter.label
    if parameter.type is Type.ENUMERATION:
        texts = (option.label or option.value for option in parameter.options if option.value)
        return Part(name, options=tuple(dict.fromkeys(texts)), note=note)
    if parameter.type is Type.RANGE:
        scalar = _SCALARS[parameter.quantity]
        return Part(name, parts=(Part("min", scalar), Part("max", scalar)), note=note)
    number = _SCALARS[parameter.quantity or "number"]
    scalars = {Type.BOOLEAN: "boolean", Type.DATE: "date", Type.NUMBER: number}
    return Part(name, scalars.get(parameter.type, "string"), note=note)


def write_wsdl(service: Interface, address: str) -> bytes:
    prefixes = {"wsdl": WSDL, "soap": _SOAP, "xsd": _XSD, "tns": service.namespace}
    root = etree.Element(f"{{{WSDL}}}definitions", targetNamespace=service.namespace, nsmap=prefixes)
    _wsdl(root, "documentation", service.note)
    types = _wsdl(root, "types")
    schema = _xsd(types, "schema", targetNamespace=service.namespace, elementFormDefault="qualified")
    messages = {"input": service.operation, "output": f"{service.operation}Response"}
    for name, parts in zip(messages.values(), (service.inputs, (service.result,)), strict=True):
        _sequence(_xsd(schema, "element", name=name), parts)
        _wsdl(_wsdl(root, "message", name=name), "part", name="parameters", element=f"tns:{name}")

    abstract = _wsdl(_wsdl(root, "portType", name="PortType"), "operation", name=service.operation)
    binding = _wsdl(root, "binding", name="Binding", type="tns:PortType")
    add(binding, f"{{{_SOAP}}}binding", style="document", transport="http://schemas.xmlsoap.org/soap/http")
    bound = _wsdl(binding, "operation", name=service.operation)
    add(bound, f"{{{_SOAP}}}operation", soapAction=service.operation)
    for direction, name in messages.items():
        _wsdl(abstract, direction, message=f"tns:{name}")
        add(_wsdl(bound, direction), f"{{{_SOAP}}}body", use="literal")

    port = _wsdl(_wsdl(root, "service", name=service.name), "port", name="Port", binding="tns:Binding")
    add(port, f"{{{_SOAP}}}address", location=f"{address}?{service.query}".rstrip("?"))
    return serialize(root)


def read_address(data: bytes, service: Interface) -> str:
    """The endpoint URL in a WSDL document. Raises ServiceError unless it describes `service`."""
    root = parse_xml(data)
    address = root.find(f"{{{WSDL}}}service/{{{WSDL}}}port/{{{_SOAP}}}address[@location]")
    if address is None or root.get("targetNamespace") != service.namespace:
        raise ServiceError(
            f"This is not the WSDL document of a service in the namespace {service.namespace}."
        )
    return address.get("location", "")


def _sequence(element: etree._Element, parts: tuple[Part, ...]) -> None:
    sequence = _xsd(_xsd(element, "complexType"), "sequence")
    for part in parts:
        child = _xsd(sequence, "element", name=part.name, minOccurs="0")
        if part.repeated:
            child.set("maxOccurs", "unbounded")
        if part.note:
            _xsd(_xsd(child, "annotation"), "documentation", part.note)
        if part.parts:
            _sequence(child, part.parts)
        elif part.options:
            restriction = _xsd(_xsd(child, "simpleType"), "restriction", base="xsd:string")
            for option in part.options:
                _xsd(restriction, "enumeration", value=option)
        else:
            child.set("type", f"xsd:{part.type}")


def _wsdl(parent: etree._Element, tag: str, text: str | None = None, /, **attributes: str) -> etree._Element:
    return add(parent, f"{{{WSDL}}}{tag}", text, **attributes)


def _xsd(parent: etree._Element, tag: str, text: str | None = None, /, **attributes: str) -> etree._Element:
    return add(parent, f"{{{_XSD}}}{tag}", text, **attributes)
