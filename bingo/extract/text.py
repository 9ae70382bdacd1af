"""Plain text, and formats that come down to it."""

import re
from collections.abc import Iterable
from itertools import islice

from lxml import etree

from bingo.extract.barriers import NO_TEXT
from bingo.extract.listings import read_listing
from bingo.extract.markup import LONGEST_TITLE, MOST_LINKS, UnreadableError, one_line, paragraphs
from bingo.model.document import Link, ParsedDocument
from bingo.model.urls import resolve

_ADDRESS = re.compile(r"""https?://[^\s<>"]*[^\s<>".,;:!?')\]]""")
_CONTEXT_CHARACTERS = 60


def read_text(
    url: str, content: str, media_type: str = "text/plain", title: str = "", references: Iterable[str] = ()
) -> ParsedDocument:
    """The links are the `references`, and the URLs that are written out in the text."""
    text = paragraphs(content)
    contexts = dict.fromkeys(islice(references, MOST_LINKS), "")
    for match in islice(_ADDRESS.finditer(text), MOST_LINKS - len(contexts)):
        before = text[max(match.start() - _CONTEXT_CHARACTERS, 0) : match.start()]
        contexts[match[0]] = one_line(f"{before} {text[match.end() : match.end() + _CONTEXT_CHARACTERS]}")
    targets = {resolve(url, reference): context for reference, context in contexts.items()}
    links = tuple(Link(target, "", context) for target, context in targets.items() if target)
    title = (title or text.partition("\n")[0])[:LONGEST_TITLE]
    return ParsedDocument(url, media_type, title, text, links, None if text else NO_TEXT)


def read_xml(url: str, data: bytes) -> ParsedDocument:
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
