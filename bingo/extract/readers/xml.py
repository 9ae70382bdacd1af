"""XML: a sitemap or a feed, or else the text and the links of any other."""

import codecs
import re
from contextlib import suppress
from html.entities import html5

from lxml import etree

from bingo.extract.barriers import NO_TEXT, REPOSITORY
from bingo.extract.listings import FEED_TYPES, read_listing, xml_base
from bingo.extract.markup import UnreadableError, one_line
from bingo.extract.readers import Reader
from bingo.extract.readers.text import read_text
from bingo.model.document import ParsedDocument
from bingo.model.urls import join

# CDATA stays as it is, and so does UTF-16, in which a NUL follows the "&".
_AMPERSAND = re.compile(
    rb"(?P<kept><!\[CDATA\[.*?(?:]]>|\Z))|&(?!#x?[0-9a-fA-F]+;|\x00)(?P<name>\w{1,32};)?", re.DOTALL
)


class XmlReader(Reader):
    name, label = "xml", "XML"
    media_types = ("application/xml", "text/xml", "application/rdf+xml", *FEED_TYPES)
    extensions = (".xml", ".rdf")

    def read(self, url: str, data: bytes, content_type: str | None) -> ParsedDocument:
        root = _parse(data)
        if listing := read_listing(url, root):
            return listing
        if str(root.tag).rpartition("}")[2] == "OAI-PMH":  # its records come through its portal
            return ParsedDocument(url, "application/xml", "", "", barrier=REPOSITORY, is_repository=True)
        if str(root.tag).rpartition("}")[2] == "OpenSearchDescription":
            return ParsedDocument(url, "application/xml", "", "", barrier=NO_TEXT, search_descriptions=(url,))
        title = one_line(root.findtext(".//{*}title") or "")
        references = (
            join(xml_base(url, element), value) or ""
            for element in root.iter(etree.Element)
            for name, value in element.items()
            if name.rpartition("}")[2] == "href"
        )
        return read_text(url, "\n".join(root.itertext()), "application/xml", title, filter(None, references))


def _parse(data: bytes) -> etree._Element:
    """Feeds are often written like HTML: after a blank line, and with its entities or a bare "&"."""
    data = _AMPERSAND.sub(_escaped, data.removeprefix(codecs.BOM_UTF8).lstrip())
    parser = etree.XMLParser(recover=True, resolve_entities=False, remove_comments=True, remove_pis=True)
    with suppress(etree.XMLSyntaxError):
        if (root := etree.fromstring(data, parser)) is not None:
            return root
    raise UnreadableError("XML that cannot be parsed")


def _escaped(found: re.Match[bytes]) -> bytes:
    """As numbers, since after any error in a document the parser drops all entities with names."""
    if found["kept"]:
        return found[0]
    name = (found["name"] or b"").decode()
    return b"".join(b"&#%d;" % ord(one) for one in html5.get(name, f"&{name}"))
