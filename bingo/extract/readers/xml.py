"""XML: a sitemap or a feed, or else the text and the links of any other."""

from lxml import etree

from bingo.extract.listings import FEED_TYPES, read_listing
from bingo.extract.markup import UnreadableError, one_line
from bingo.extract.readers import Reader
from bingo.extract.readers.text import read_text
from bingo.model.document import ParsedDocument


class XmlReader(Reader):
    name, label = "xml", "XML"
    media_types = ("application/xml", "text/xml", "application/rdf+xml", *FEED_TYPES)
    extensions = (".xml", ".rdf")

    def read(self, url: str, data: bytes, content_type: str | None) -> ParsedDocument:
        parser = etree.XMLParser(recover=True, resolve_entities=False, remove_comments=True, remove_pis=True)
        try:
            root = etree.fromstring(data, parser)
        except etree.XMLSyntaxError:
            root = None
        if root is None:
            raise UnreadableError("XML that cannot be parsed")
        if listing := read_listing(url, root):
            return listing
        title = one_line(root.findtext(".//{*}title") or "")
        attributes = (item for element in root.iter(etree.Element) for item in element.items())
        references = (value for name, value in attributes if name.rpartition("}")[2] == "href")
        return read_text(url, "\n".join(root.itertext()), "application/xml", title, references)
