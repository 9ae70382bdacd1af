"""One reader for each format. A new format is a module here, and a line in `bingo.extract.READERS`."""

from typing import Protocol

from bingo.model.document import ParsedDocument


class Reader(Protocol):
    name: str  # in a search's `type` filter
    label: str  # in messages
    media_types: tuple[str, ...]
    extensions: tuple[str, ...]  # for a file, or a reply that names no media type
    is_binary: bool = False  # then markup under its name or type is read as markup
    is_slow: bool = False  # then it runs in a thread, beside the crawl

    def has_signature(self, data: bytes) -> bool:
        """Whether the bytes show its format, which overrules the media type. Asked of every reply."""
        return False

    def read(self, url: str, data: bytes, content_type: str | None) -> ParsedDocument:
        """Raises `UnreadableError`."""
