"""A visit to a URL: from the reply, or the failure, to the document."""

import asyncio
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from enum import Enum, auto
from functools import cached_property

from bingo.crawl.redirects import KnownTargetError
from bingo.fetch import Fetcher
from bingo.fetch.errors import FetchError, HostUnavailableError
from bingo.fetch.reading import document_of
from bingo.fetch.robots import FORBIDDEN
from bingo.ingest.incoming import as_stored
from bingo.model.dates import read_date
from bingo.model.document import ParsedDocument, StoredDocument
from bingo.model.frontier_entry import FrontierEntry, UrlState
from bingo.model.http import Reply, Request
from bingo.model.urls import url_key
from bingo.store.crawl.log import Result

_NO_REPLY = Reply("", 0)


class Doubt(Enum):
    OUTAGE = auto()
    UNCONFIRMED = auto()  # nothing showed whether its host works


@dataclass(frozen=True)
class Visit:
    entry: FrontierEntry  # in the state that the visit left it in
    document: ParsedDocument | None = None  # after a redirect, it has another URL than the entry
    reply: Reply = _NO_REPLY  # without its body, once that has been read
    size: int = 0  # of that body
    is_read: bool = True
    is_attempt: bool = True
    is_revisit: bool = False
    first_hop: int | None = None  # the status of the first redirect
    result: Result | None = None  # of a revisit, once it has been reviewed
    doubt: Doubt | None = None  # why what a revisit showed is not acted on

    @property
    def status(self) -> int | None:
        return self.reply.status or None

    @property
    def page_id(self) -> int:
        return self.entry.redirect_id or self.entry.id

    @property
    def has_moved(self) -> bool:
        return self.first_hop in (301, 308)

    @property
    def is_temporary_failure(self) -> bool:
        """Whether what kept the page from us may be gone some day."""
        is_detour = self.first_hop is not None and not self.has_moved and self.page_id != self.entry.id
        return is_detour or self.is_denied or self.entry.state is UrlState.POSTPONED

    @property
    def is_denied(self) -> bool:
        return self.status in (401, 403, 451) or self.entry.outcome == FORBIDDEN

    @property
    def is_missing(self) -> bool:
        return self.status in (404, 410)

    @property
    def has_led_elsewhere(self) -> bool:
        is_elsewhere = self.page_id != self.entry.id or self.entry.state is UrlState.REFUSED
        return bool(self.first_hop) and is_elsewhere

    @property
    def is_refused_by_settings(self) -> bool:
        return self.entry.state is UrlState.REFUSED and self.entry.outcome != FORBIDDEN and not self.first_hop

    @property
    def has_failed(self) -> bool:
        """Whether a reviewed revisit showed nothing of its page."""
        return not (self.result or self.entry.state is UrlState.FETCHED or self.is_refused_by_settings)

    @cached_property
    def stored(self) -> StoredDocument:
        assert self.document
        modified = read_date(self.reply.validator("Last-Modified") or "")
        return replace(as_stored(self.document, self.entry.source, self.reply.number), modified_at=modified)


PageListener = Callable[[Iterable[ParsedDocument]], None]
"""Sees a batch's pages before they are committed, so that what it finds survives a killed crawl."""


def read(visit: Visit) -> Visit:
    """Parse a reply that is still unread."""
    if visit.is_read:
        return visit
    entry, reply, document = visit.entry, visit.reply, None
    try:
        document = document_of(reply)
        if url_key(document.url) != entry.id:
            raise KnownTargetError(document.url)
        ended = Visit(replace(entry, state=UrlState.FETCHED, outcome=None), is_revisit=entry.is_scheduled)
    except FetchError as error:
        ended = failed(entry, error)
    kept = replace(reply, body=b"")
    return replace(ended, document=document, reply=kept, size=len(reply.body), first_hop=visit.first_hop)


def failed(entry: FrontierEntry, error: FetchError, first_hop: int | None = None) -> Visit:
    redirect_id = url_key(error.url) if isinstance(error, KnownTargetError) else None
    ended = replace(entry, state=error.state, outcome=str(error), redirect_id=redirect_id)
    is_attempt = not isinstance(error, HostUnavailableError)
    return Visit(ended, is_attempt=is_attempt, is_revisit=entry.is_scheduled, first_hop=first_hop)


async def visit_now(fetcher: Fetcher, entry: FrontierEntry) -> Visit:
    """Fetch and read a URL, without the frontier."""
    try:
        reply = await fetcher.fetch(Request(entry.url))
    except FetchError as error:
        return failed(entry, error)
    return await asyncio.to_thread(read, Visit(entry, reply=reply, is_read=False))
