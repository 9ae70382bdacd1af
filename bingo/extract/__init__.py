"""Reading HTML, XML, plain text and PDF."""

import mimetypes
import re

from bingo.extract.html import read_html
from bingo.extract.listings import FEED_TYPES
from bingo.extract.markup import UnreadableError
from bingo.extract.pdf import read_pdf
from bingo.extract.text import read_text, read_xml
from bingo.files import decode
from bingo.model.document import Link, ParsedDocument

__all__ = ["Link", "ParsedDocument", "UnreadableError", "is_pdf", "may_be_readable", "read"]

_HTML = ("text/html", "application/xhtml+xml")
_XML = ("text/xml", "application/xml", "application/rdf+xml", *FEED_TYPES)
_NEVER_TEXT = re.compile(
    r"\.(?:jpe?g|png|gif|webp|avif|svg|ico|bmp|tiff?|mp[34]|m4[av]|ogg|wav|avi|mov|webm|woff2?|ttf|css"
    r"|docx?|xlsx?|pptx?|od[tsp]|zip|t?gz|bz2|xz|7z|rar|tar|exe|msi|dmg|iso|deb|rpm|apk)$",
    re.IGNORECASE,
)
_TYPES = mimetypes.MimeTypes()  # Python's own table, the same on every machine


def may_be_readable(url: str) -> bool:
    """False where the name alone shows that a request would be wasted."""
    return not _NEVER_TEXT.search(url.partition("?")[0].split("/", 3)[-1][-6:])


def is_pdf(data: bytes) -> bool:
    return data[:1024].lstrip().startswith(b"%PDF-")


def read(url: str, data: bytes, content_type: str | None = None) -> ParsedDocument:
    """A file has no `content_type`; its name tells the format."""
    media_type = (content_type or _type_by_name(url)).partition(";")[0].strip().lower()
    if is_pdf(data):
        return read_pdf(url, data)
    if media_type in _XML:
        return read_xml(url, data)
    if media_type not in (*_HTML, "text/plain", "text/markdown", ""):
        raise UnreadableError(f"of the type {media_type}, not HTML, XML, plain text or PDF")
    encoding, text = decode(data, content_type)
    if "\0" in text[:1024]:
        raise UnreadableError("binary data, not HTML, XML, plain text or PDF")
    if media_type in _HTML or (not media_type and text.lstrip().startswith("<")):
        return read_html(url, text, encoding)
    return read_text(url, text)


def _type_by_name(name: str) -> str:
    return _TYPES.types_map[True].get(f".{name.rpartition('.')[2].lower()}", "")
