"""Parses untrusted XML safely, and writes XML that contains crawled text."""

import re

from lxml import etree

from portal_wrapping.service import ServiceError

_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def parse_xml(data: bytes) -> etree._Element:
    """Entities stay unexpanded, and nothing is loaded from elsewhere."""
    try:
        return etree.fromstring(data, etree.XMLParser(resolve_entities=False, no_network=True))
    except etree.XMLSyntaxError as error:
        raise ServiceError(f"This is not well-formed XML: {error.msg}.") from error


def add(parent: etree._Element, tag: str, text: str | None = None, /, **attributes: str) -> etree._Element:
    child = etree.SubElement(parent, tag, {name: xml_safe(value) for name, value in attributes.items()})
    child.text = None if text is None else xml_safe(text)
    return child


def xml_safe(text: str) -> str:
    return _NOT_XML.sub("", text)


def serialize(root: etree._Element) -> bytes:
    return etree.tostring(root, encoding="utf-8", xml_declaration=True, pretty_print=True)
