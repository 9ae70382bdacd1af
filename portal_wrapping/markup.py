"""Parses untrusted XML safely, and writes XML that contains crawled text."""

import re

from lxml import etree

from portal_wrapping.service import ServiceError

_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_CONTROLS = re.compile(rb"[\x00-\x08\x0b\x0c\x0e-\x1f]|\xef\xbf[\xbe\xbf]")
_CONTROL_REFERENCES = re.compile(
    rb"&#0*(?:[0-8]|1[124-9]|2[0-9]|3[01]);|&#x0*(?:[0-8bcefBCEF]|1[0-9a-fA-F]);"
)
_OTHER_ENCODING = re.compile(rb"""\xff\xfe|\xfe\xff|\s*<\?xml[^>]*encoding=["'](?!utf-?8)""", re.IGNORECASE)


def parse_xml(data: bytes) -> etree._Element:
    """Entities stay unexpanded, and nothing is loaded from elsewhere."""
    try:
        return etree.fromstring(data, etree.XMLParser(resolve_entities=False, no_network=True))
    except etree.XMLSyntaxError as error:
        raise ServiceError(f"This is not well-formed XML: {error.msg}.") from error


def parse_sloppy_xml(data: bytes) -> etree._Element:
    """One stray character must not cost a list its other records. A document that breaks off is refused."""
    if not _OTHER_ENCODING.match(data):
        data = (
            _CONTROL_REFERENCES.sub(b" ", _CONTROLS.sub(b" ", data)).decode("utf-8-sig", "replace").encode()
        )
    return parse_xml(data.lstrip())


def add(parent: etree._Element, tag: str, text: str | None = None, /, **attributes: str) -> etree._Element:
    child = etree.SubElement(parent, tag, {name: xml_safe(value) for name, value in attributes.items()})
    child.text = None if text is None else xml_safe(text)
    return child


def xml_safe(text: str) -> str:
    return _NOT_XML.sub("", text)


def serialize(root: etree._Element) -> bytes:
    return etree.tostring(root, encoding="utf-8", xml_declaration=True, pretty_print=True)
