"""A visit to a place: from the reply, or the failure, to the document."""

import asyncio
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from functools import cached_property

from bingo.fetch.errors import FetchError, HostUnavailableError, KnownTargetError, Receipt, Reply
from bingo.fetch.http import Web
from bingo.fetch.reading import document_of, is_slow
from bingo.fetch.robots import FORBIDDEN
from bingo.model.dates import read_date
from bingo.model.directives import NONE_GIVEN, Directives
from bingo.model.document import DocumentKind, ParsedDocument, StoredDocument, Withheld
from bingo.model.frontier_entry import FrontierEntry, Source, UrlState
from bingo.model.urls import is_web, url_key
from bingo.store import now
from bingo.store.content.privacy import FILES
from bingo.store.crawl.log import Result

_READER = ThreadPoolExecutor(1, "reader")


class Doubt(Enum):
    OUTAGE = auto()
    UNCONFIRMED = auto()  # nothing showed whether its host works


@dataclass(frozen=True)
class Visit:
    entry: FrontierEntry  # in the state that the visit left it in
    document: ParsedDocument | None = None  # after a redirect, it has another URL than the place
    request: int = 0
    receipt: Receipt = field(default_factory=Receipt)
    is_attempt: bool = True
    is_revisit: bool = False
    first_hop: int | None = None  # the status of the first redirect
    result: Result | None = None  # of a revisit, once it has been reviewed
    doubt: Doubt | None = None  # why what a revisit showed is not acted on

    @property
    def page_id(self) -> int:
        return self.entry.redirect_id or self.entry.id

    @property
    def has_moved(self) -> bool:
        return self.first_hop in (301, 308)

    @property
    def may_pass(self) -> bool:
        """Whether what kept the page from us may be gone some day."""
        is_detour = self.first_hop is not None and not self.has_moved and self.page_id != self.entry.id
        return is_detour or self.is_denied or self.entry.state is UrlState.POSTPONED

    @property
    def is_denied(self) -> bool:
        return self.receipt.status in (401, 403, 451) or self.entry.outcome == FORBIDDEN

    @property
    def is_missing(self) -> bool:
        return self.receipt.status in (404, 410)

    @property
    def has_led_elsewhere(self) -> bool:
        return bool(self.first_hop) and (
            self.page_id != self.entry.id or self.entry.state is UrlState.REFUSED
        )

    @property
    def has_failed(self) -> bool:
        """Of a reviewed revisit. What our own settings refuse has not failed."""
        is_refused = (
            self.entry.state is UrlState.REFUSED and self.entry.outcome != FORBIDDEN and not self.first_hop
        )
        return self.result is None and self.entry.state is not UrlState.FETCHED and not is_refused

    @cached_property
    def stored(self) -> StoredDocument:
        assert self.document
        modified = read_date(self.receipt.last_modified or "")
        return replace(as_stored(self.document, self.entry.source, self.request), modified_at=modified)


Meeting = Callable[[Sequence[Visit]], None]
"""Sees a batch before it is committed. What it finds is then not lost when a crawl is killed."""


def as_stored(page: ParsedDocument, source: Source, request: int = 0) -> StoredDocument:
    id_, named = url_key(page.url), url_key(page.canonical or page.url)
    stored = StoredDocument(
        *(
            id_,
            page.url,
            page.title,
            page.text,
            source,
            DocumentKind.PAGE,
            page.media_type,
            page.barrier,
            request,
        ),
        canonical_id=None if named == id_ else named,
        private_scope=page.private_scope if is_web(page.url) else FILES,
    )
    return restricted(stored, page.directives)


def restricted(page: StoredDocument, more: Directives) -> StoredDocument:
    """The page under its own limits and some more."""
    if more == NONE_GIVEN:
        return page
    rules = more | Directives(False, False, page.noarchive, page.max_snippet, page.unavailable_after)
    has_expired = rules.unavailable_after is not None and rules.unavailable_after <= now()
    return replace(
        page,
        withheld=Withheld.NOINDEX if rules.noindex else Withheld.EXPIRED if has_expired else page.withheld,
        noarchive=rules.noarchive,
        max_snippet=rules.max_snippet,
        unavailable_after=rules.unavailable_after,
    )


@dataclass(frozen=True)
class Answer:
    """A reply that has yet to be read."""

    entry: FrontierEntry
    reply: Reply
    first_hop: int | None = None

    def read(self) -> Visit:
        entry, reply = self.entry, self.reply
        try:
            document = document_of(reply)
        except FetchError as error:
            return replace(missed(entry, error, self.first_hop), receipt=reply.receipt)
        if url_key(document.url) != entry.id:
            ended = missed(entry, KnownTargetError(document.url)).entry
        else:
            ended = replace(entry, state=UrlState.FETCHED, outcome=None)
        return Visit(
            ended,
            document,
            reply.request,
            reply.receipt,
            is_revisit=entry.is_watched,
            first_hop=self.first_hop,
        )

    async def read_if_slow(self) -> "Visit | Answer":
        return await asyncio.to_thread(self.read) if is_slow(self.reply) else self


def read_all(arrivals: Sequence[Visit | Answer]) -> list[Visit]:
    """Pages read in a row find the processor's caches warm, and in their own thread a tidy heap.

    That saves a fifth to a third of the time.
    """
    return _READER.submit(
        lambda: [one.read() if isinstance(one, Answer) else one for one in arrivals]
    ).result()


def missed(entry: FrontierEntry, error: FetchError, first_hop: int | None = None) -> Visit:
    redirect_id = url_key(error.url) if isinstance(error, KnownTargetError) else None
    ended = replace(entry, state=error.state, outcome=str(error), redirect_id=redirect_id)
    is_attempt = not isinstance(error, HostUnavailableError)
    return Visit(ended, is_attempt=is_attempt, is_revisit=entry.is_watched, first_hop=first_hop)


async def visit(web: Web, entry: FrontierEntry) -> Visit:
    """Fetch a place now, without the frontier."""
    try:
        answer = Answer(entry, await web.fetch(entry.url))
    except FetchError as error:
        return missed(entry, error)
    return await asyncio.to_thread(answer.read)
