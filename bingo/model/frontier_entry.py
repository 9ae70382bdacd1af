"""A URL that the crawl knows of, how it was found, and what became of it."""

from dataclasses import dataclass
from enum import StrEnum

from bingo.model.urls import host_of, url_key

IN_A_TRAP = "it seems to lie in a trap: many pages like it, and the way to it, brought nothing new"
TRAP_IDLE_PAGES = 2  # on the path to a URL, before it may be refused as lying in a trap


class UrlState(StrEnum):
    QUEUED = "queued"
    FETCHED = "fetched"
    REDIRECTED = "redirected"
    REFUSED = "refused"  # by the settings or by robots.txt
    POSTPONED = "postponed"  # failed for what may be a passing reason
    FAILED = "failed"
    WATCHED = "watched"  # a sitemap or a feed that waits among the revisits for its first visit


class Source(StrEnum):
    EXAMPLE = "example"
    LINK = "link"
    PORTAL = "portal"


@dataclass(frozen=True, slots=True)
class FrontierEntry:
    """A URL, and how the crawl came to it."""

    url: str
    source: Source = Source.LINK
    depth: int = 0
    tunnel: int = 0  # off-topic pages in a row on the way here
    referrer_id: int | None = None
    state: UrlState = UrlState.QUEUED
    outcome: str | None = None
    redirect_id: int | None = None
    idle: int = 0  # pages in a row on the way here that brought nothing new

    @property
    def id(self) -> int:
        return url_key(self.url)

    @property
    def is_scheduled(self) -> bool:
        """Whether its next visit is a revisit."""
        return self.state in (UrlState.FETCHED, UrlState.WATCHED)

    @property
    def host(self) -> str:
        return host_of(self.url)
