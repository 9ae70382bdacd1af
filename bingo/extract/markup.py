"""What all readers share: size limits, HTML parsing and whitespace cleanup."""

import re
from collections.abc import Sized

from lxml import etree

MAX_CHARACTERS = 500_000
MAX_LINKS = 5_000
MAX_ATTRIBUTES = 1000  # of one element
LONGEST_TITLE = 300

_CHECKED_BYTES = 400_000
_END = re.compile(rb"</[hH][tT][mM][lL]")  # browsers show what follows it; lxml would drop that
_UNPRINTABLE = re.compile(r"[\x00-\x08\x0e-\x1f\x7f-\x9f\ud800-\udfff\ufdd0-\ufdef\ufeff\ufffe\uffff]")


class UnreadableError(Exception):
    """The bytes are not a document of a format that bingo reads."""


def parse(markup: str) -> etree._Element:
    """lxml's tree, on which result pages are read and wrappers are learned."""
    data = _END.sub(b"</void", markup.encode(errors="replace"))
    if len(data) > _CHECKED_BYTES:
        etree.fromstring(data, etree.HTMLParser(encoding="utf-8", huge_tree=True, target=_AttributeCounter()))  # type: ignore[call-overload]
    parser = etree.HTMLParser(
        encoding="utf-8", huge_tree=True, remove_comments=True, remove_pis=True, collect_ids=False
    )
    tree = etree.fromstring(data, parser)
    return etree.Element("html") if tree is None else tree


class _AttributeCounter:
    """Checks large pages first, since lxml builds an element in time quadratic in its attribute count."""

    def start(self, tag: str, attributes: Sized) -> None:
        if len(attributes) > MAX_ATTRIBUTES:
            raise UnreadableError(f"HTML with more than {MAX_ATTRIBUTES} attributes on one element")

    def close(self) -> None:
        pass


def one_line(text: str) -> str:
    line = " ".join(text.split())
    return line if line.isprintable() else " ".join(_UNPRINTABLE.sub("", text).split())


def paragraphs(text: str) -> str:
    return "\n".join(filter(None, map(one_line, text[:MAX_CHARACTERS].splitlines())))
