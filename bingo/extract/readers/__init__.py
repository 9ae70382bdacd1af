"""One reader for each format. A new format is a module here, and a line in `bingo.extract.READERS`."""

from typing import Protocol

from bingo.model.document import ParsedDocument


class Reader(Protocol):
    name: str  # in a search's `type` filter
    label: str  # in messages
    media_types: tuple[str, ...]
    extensions: tuple[str, ...]  # for a file, or a reply that names no media type
    signature: bytes = b""  # how its data begins, which overrules the media type
    is_slow: bool = False  # then it runs in a thread, beside the crawl

    def read(self, url: str, data: bytes, content_type: str | None) -> ParsedDocument:
        """Raises `UnreadableError`."""
