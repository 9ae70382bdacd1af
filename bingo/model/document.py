"""A page or a file: as it was read, and as it is stored."""

from dataclasses import dataclass, field
from datetime import date, datetime
from enum import StrEnum
from typing import NamedTuple

from bingo.model.directives import NONE_GIVEN, Directives
from bingo.model.frontier_entry import Source
from bingo.model.values import Values, own_day

READER_VERSION = 1
"""Increment it when the readers give many pages another title or text. Release 0.1.0 counts as 0."""


class Link(NamedTuple):
    url: str
    anchor: str
    context: str  # the words on either side
    nofollow: bool = False
    is_listing: bool = False  # it leads to a sitemap or a feed
    modified: datetime | None = None  # when its target last changed, as a sitemap or a feed says


class Section(NamedTuple):
    start: int  # where its heading is in the text
    anchor: str  # the fragment that leads there


@dataclass(frozen=True)
class Metadata:
    """What a page or a file says of itself."""

    published: date | None = None
    author: tuple[str, ...] = ()
    description: str | None = None
    doi: str | None = None
    keywords: tuple[str, ...] = ()

    @property
    def values(self) -> dict[str, str | list[str]]:
        """As JSON, without what is not known."""
        said = vars(self) | {"published": self.published and self.published.isoformat()}
        return {
            name: list(map(_encodable, one)) if isinstance(one, tuple) else _encodable(one)
            for name, one in said.items()
            if one
        }


def _encodable(text: str) -> str:
    """A page's JSON may hold half a surrogate pair, which MariaDB refuses."""
    return text.encode(errors="replace").decode()


@dataclass(frozen=True)
class ParsedDocument:
    url: str
    media_type: str
    title: str
    text: str  # a line for each paragraph, without navigation
    links: tuple[Link, ...] = ()
    barrier: str | None = None  # what stands in place of the content, such as "a login page"
    markup: str | None = field(default=None, compare=False, repr=False)  # of HTML
    forms: frozenset[int] = frozenset()  # a number for each, by which a known one is skipped
    search_descriptions: tuple[str, ...] = ()  # the URLs of OpenSearch descriptions
    is_repository: bool = False  # it is a reply in OAI-PMH
    encoding: str = "utf-8"
    directives: Directives = NONE_GIVEN  # to robots
    canonical: str | None = None
    private_scope: str | None = None  # the host whose credentials it took
    metadata: Metadata = Metadata()
    sections: tuple[Section, ...] = ()  # of a long page


class DocumentKind(StrEnum):
    PAGE = "page"
    RECORD = "record"


class Withheld(StrEnum):
    """Why a page is kept out of the directory, whatever its topic."""

    NOINDEX = "noindex"
    COPY = "copy"
    GONE = "gone"
    EXPIRED = "expired"  # its unavailable_after has passed
    EXCLUDED = "excluded"  # by crawl.exclude


@dataclass(frozen=True)
class StoredDocument:
    id: int
    url: str | None
    title: str
    text: str
    source: Source
    kind: DocumentKind = DocumentKind.PAGE
    media_type: str = "text/html"
    barrier: str | None = None
    request: int = 0
    withheld: Withheld | None = None
    original_id: int | None = None  # of a copy
    canonical_id: int | None = None  # of the URL that it names as its own
    private_scope: str | None = None  # the host whose credentials it took, or `privacy.FILES`
    noarchive: bool = False
    max_snippet: int | None = None
    unavailable_after: datetime | None = None
    modified_at: datetime | None = field(default=None, compare=False)  # as its server says
    fetched_at: datetime | None = field(default=None, compare=False)  # once it is stored
    language: str | None = None  # an ISO 639-1 code
    values: Values = field(
        default_factory=dict, hash=False
    )  # with no more of a description than may be shown
    reader_version: int = READER_VERSION
    sections: tuple[Section, ...] = field(default=(), compare=False)

    @property
    def published(self) -> date | None:
        return own_day(self.values)

    @property
    def showable_text(self) -> str:
        """As much of its text as the page lets others show."""
        return "" if self.noarchive else self.text[: self.max_snippet]
