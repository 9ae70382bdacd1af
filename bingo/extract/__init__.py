"""From bytes to a document, through the reader of their format."""

import mimetypes
import re

from bingo.extract import sniffing
from bingo.extract.markup import UnreadableError
from bingo.extract.readers import Reader
from bingo.extract.readers.html import HtmlReader
from bingo.extract.readers.office import OFFICE_READERS
from bingo.extract.readers.pdf import PdfReader
from bingo.extract.readers.text import TextReader
from bingo.extract.readers.xml import XmlReader
from bingo.model.document import ParsedDocument

__all__ = ["FORMATS", "READERS", "UnreadableError", "may_be_readable", "read", "reader_for"]

READERS: dict[str, Reader] = {
    one.name: one for one in (HtmlReader(), PdfReader(), XmlReader(), TextReader(), *OFFICE_READERS)
}
FORMATS = " or ".join(", ".join(one.label for one in READERS.values()).rsplit(", ", 1))

_BY_MEDIA_TYPE = {media_type: one for one in READERS.values() for media_type in one.media_types}
_BY_EXTENSION = {extension: one for one in READERS.values() for extension in one.extensions}
_BINARY = re.compile(
    r"\.(?:jpe?g|png|gif|webp|avif|svg|ico|bmp|tiff?|mp[34]|m4[av]|ogg|wav|avi|mov|webm|woff2?|ttf|css"
    r"|zip|t?gz|bz2|xz|7z|rar|tar|exe|msi|dmg|iso|deb|rpm|apk)$",
    re.IGNORECASE,
)
_KNOWN_TYPES = mimetypes.MimeTypes().types_map[True]  # Python's own table, the same on every machine
_TELLING_TYPES = frozenset(_KNOWN_TYPES.values()) - {"application/octet-stream"}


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
    """Chosen by the data's signature, or else by media type, first characters or extension."""
    media_type = _media_type(url, content_type)
    declared = _BY_MEDIA_TYPE.get(media_type)
    if signed := [one for one in READERS.values() if one.has_signature(data)]:
        return declared if declared in signed else signed[0]
    if sniffing.is_listing(data):
        return READERS["xml"]
    if declared and not (declared.is_binary and sniffing.is_text(data)):
        return declared
    if not declared and _is_telling(media_type):
        return None
    if markup := sniffing.markup_format(data):
        return READERS[markup]
    return declared or _BY_EXTENSION.get(_extension(url)) or (None if media_type else READERS["text"])


def _is_telling(media_type: str) -> bool:
    return media_type in _TELLING_TYPES or media_type.startswith(("image/", "audio/", "video/", "font/"))


def _media_type(url: str, content_type: str | None) -> str:
    if content_type:
        return content_type.partition(";")[0].strip().lower()
    reader = _BY_EXTENSION.get(extension := _extension(url))
    return reader.media_types[0] if reader else _KNOWN_TYPES.get(extension, "")


def _extension(url: str) -> str:
    return f".{url.rpartition('.')[2].lower()}"
