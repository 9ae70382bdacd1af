"""A page or a file, whatever its format."""

import re
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property

from lxml import etree

MOST_CHARACTERS = 500_000
MOST_LINKS = 5_000
LONGEST_TITLE = 300

_ENDS = re.compile(rb"</(?:body|html)\s*>", re.IGNORECASE)  # browsers show what follows them; lxml drops it
_UNPRINTABLE = re.compile(r"[\x00-\x08\x0e-\x1f\x7f-\x9f\ud800-\udfff\ufeff\ufffe\uffff]")


class UnreadableError(Exception):
    """The bytes are not a document of a format that bingo reads."""


@dataclass(frozen=True)
class Link:
    url: str
    anchor: str
    context: str  # the words on either side
    nofollow: bool = False
    is_listing: bool = False  # it leads to a sitemap or a feed
    modified: datetime | None = None  # when its target last changed, as a sitemap or a feed says


@dataclass(frozen=True)
class Document:
    url: str
    media_type: str
    title: str
    text: str  # a line for each paragraph, without navigation
    links: tuple[Link, ...] = ()
    barrier: str | None = None  # what stands in place of the content, such as "a login page"
    markup: str | None = field(default=None, compare=False, repr=False)  # of HTML
    forms: frozenset[int] = frozenset()  # a number for each, by which a known one is skipped
    search_descriptions: tuple[str, ...] = ()  # the URLs of OpenSearch descriptions
    encoding: str = "utf-8"
    directives: frozenset[str] = frozenset()  # to robots: "noindex", "nofollow"
    canonical: str | None = None

    @cached_property
    def tree(self) -> etree._Element | None:
        """The whole of the HTML, which only pages with a new form and result pages need."""
        return None if self.markup is None else parse(self.markup)


def parse(markup: str) -> etree._Element:
    parser = etree.HTMLParser(
        encoding="utf-8", huge_tree=True, remove_comments=True, remove_pis=True, collect_ids=False
    )
    tree = etree.fromstring(_ENDS.sub(b"", markup.encode(errors="replace")), parser)
    return etree.Element("html") if tree is None else tree


def printable(text: str) -> str:
    return text if text.replace("\n", "").isprintable() else _UNPRINTABLE.sub("", text)


def one_line(text: str) -> str:
    line = " ".join(text.split())
    return line if line.isprintable() else " ".join(_UNPRINTABLE.sub("", text).split())


def paragraphs(text: str) -> str:
    return "\n".join(filter(None, map(one_line, text[:MOST_CHARACTERS].splitlines())))
