"""From bytes to a document, through the reader of their format."""

import mimetypes
import re

from bingo.extract.markup import UnreadableError
from bingo.extract.readers import Reader
from bingo.extract.readers.html import HtmlReader
from bingo.extract.readers.pdf import PdfReader
from bingo.extract.readers.text import TextReader
from bingo.extract.readers.xml import XmlReader
from bingo.files import decode
from bingo.model.document import ParsedDocument

__all__ = ["FORMATS", "READERS", "UnreadableError", "may_be_readable", "read", "reader_for"]

READERS: dict[str, Reader] = {one.name: one for one in (HtmlReader(), PdfReader(), XmlReader(), TextReader())}
FORMATS = " or ".join(", ".join(one.label for one in READERS.values()).rsplit(", ", 1))

_BY_MEDIA_TYPE = {media_type: one for one in READERS.values() for media_type in one.media_types}
_BY_EXTENSION = {extension: one for one in READERS.values() for extension in one.extensions}
_BINARY = re.compile(
    r"\.(?:jpe?g|png|gif|webp|avif|svg|ico|bmp|tiff?|mp[34]|m4[av]|ogg|wav|avi|mov|webm|woff2?|ttf|css"
    r"|docx?|xlsx?|pptx?|od[tsp]|zip|t?gz|bz2|xz|7z|rar|tar|exe|msi|dmg|iso|deb|rpm|apk)$",
    re.IGNORECASE,
)
_KNOWN_TYPES = mimetypes.MimeTypes().types_map[True]  # Python's own table, the same on every machine
_SNIFFED_BYTES = 1024


def may_be_readable(url: str) -> bool:
    """False if the URL's extension shows a format that no reader supports."""
    binary = _BINARY.search(url.partition("?")[0].split("/", 3)[-1][-6:])
    return not binary or binary[0].lower() in _BY_EXTENSION


def read(url: str, data: bytes, content_type: str | None = None) -> ParsedDocument:
    """`content_type` is None for a local file. Raises `UnreadableError`."""
    if reader := reader_for(url, data, content_type):
        return reader.read(url, data, content_type)
    raise UnreadableError(f"of the type {_media_type(url, content_type)}, not {FORMATS}")


def reader_for(url: str, data: bytes, content_type: str | None) -> Reader | None:
    """Chosen by the data's signature, or else by media type, extension or first character."""
    start = data[:_SNIFFED_BYTES].lstrip()
    if signed := next((r for r in READERS.values() if r.signature and start.startswith(r.signature)), None):
        return signed
    if media_type := _media_type(url, content_type):
        return _BY_MEDIA_TYPE.get(media_type)
    return READERS[
        "html"
        if decode(data[:_SNIFFED_BYTES], "text/html; charset=utf-8")[1].lstrip().startswith("<")
        else "text"
    ]


def _media_type(url: str, content_type: str | None) -> str:
    if content_type:
        return content_type.partition(";")[0].strip().lower()
    extension = f".{url.rpartition('.')[2].lower()}"
    reader = _BY_EXTENSION.get(extension)
    return reader.media_types[0] if reader else _KNOWN_TYPES.get(extension, "")
