"""Plain text, and formats that are converted to it."""

import re
from collections.abc import Iterable
from itertools import islice

from bingo.extract.barriers import NO_TEXT
from bingo.extract.markup import LONGEST_TITLE, MAX_LINKS, UnreadableError, one_line, paragraphs
from bingo.extract.readers import Reader
from bingo.files import decode
from bingo.model.document import Link, ParsedDocument
from bingo.model.urls import resolve

_ADDRESS = re.compile(r"""https?://[^\s<>"]*[^\s<>".,;:!?')\]]""")
_CONTEXT_CHARACTERS = 60
_CONTROL = re.compile(r"[\x00-\x08\x0e-\x1a\x1c-\x1f]")
_SNIFFED_CHARACTERS = 1024


class TextReader(Reader):
    name, label = "text", "plain text"
    media_types = ("text/plain", "text/markdown")
    extensions = (".txt",)

    def read(self, url: str, data: bytes, content_type: str | None) -> ParsedDocument:
        return read_text(url, decode_text(data, content_type)[1])


def decode_text(data: bytes, content_type: str | None) -> tuple[str, str]:
    """The encoding and the text."""
    encoding, text = decode(data, content_type)
    start = text[:_SNIFFED_CHARACTERS]
    if "\0" in start and not _is_text_with_stray_bytes(start):
        raise UnreadableError("binary data, not text")
    return encoding, text


def _is_text_with_stray_bytes(start: str) -> bool:
    controls = _CONTROL.findall(start)
    if start.lstrip("\0 \t\r\n").startswith("<"):  # markup may be padded with any number of NULs
        return "<\0" not in start and len(controls) - start.count("\0") <= len(start) / 50
    return len(controls) <= len(start) / 50


def read_text(
    url: str, content: str, media_type: str = "text/plain", title: str = "", references: Iterable[str] = ()
) -> ParsedDocument:
    """The links are the `references`, and the URLs that are written out in the text."""
    text = paragraphs(content)
    contexts = dict.fromkeys(islice(references, MAX_LINKS), "")
    for match in islice(_ADDRESS.finditer(text), MAX_LINKS - len(contexts)):
        before = text[max(match.start() - _CONTEXT_CHARACTERS, 0) : match.start()]
        contexts[match[0]] = one_line(f"{before} {text[match.end() : match.end() + _CONTEXT_CHARACTERS]}")
    targets = {resolve(url, reference): context for reference, context in contexts.items()}
    links = tuple(Link(target, "", context) for target, context in targets.items() if target)
    title = (title or text.partition("\n")[0])[:LONGEST_TITLE]
    return ParsedDocument(url, media_type, title, text, links, None if text else NO_TEXT)
