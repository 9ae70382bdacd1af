"""A visit to a place: from the reply, or the failure, to the document."""

import asyncio
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from functools import cached_property

from bingo.extract import Document
from bingo.fetch.errors import FetchError, KnownTargetError, Receipt, Reply, UnavailableError
from bingo.fetch.http import Web
from bingo.fetch.reading import document_of, is_slow
from bingo.fetch.robots import FORBIDDEN
from bingo.model.dates import read_date
from bingo.model.directives import NONE_GIVEN, Directives
from bingo.model.urls import is_web, url_key
from bingo.store import now
from bingo.store.content.documents import Kind, Stored, Withheld
from bingo.store.content.privacy import FILES
from bingo.store.crawl.frontier import Place, Source, State
from bingo.store.crawl.log import Result

_READER = ThreadPoolExecutor(1, "reader")


class Doubt(Enum):
    OUTAGE = auto()
    UNCONFIRMED = auto()  # nothing showed whether its host works


@dataclass(frozen=True)
class Visit:
    place: Place  # in the state that the visit left it in
    document: Document | None = None  # after a redirect, it has another URL than the place
    request: int = 0
    receipt: Receipt = field(default_factory=Receipt)
    is_attempt: bool = True
    is_revisit: bool = False
    first_hop: int | None = None  # the status of the first redirect
    result: Result | None = None  # of a revisit, once it has been reviewed
    doubt: Doubt | None = None  # why what a revisit showed is not acted on

    @property
    def page_id(self) -> int:
        return self.place.redirect_id or self.place.id

    @property
    def has_moved(self) -> bool:
        return self.first_hop in (301, 308)

    @property
    def may_pass(self) -> bool:
        """Whether what kept the page from us may be gone some day."""
        is_detour = self.first_hop is not None and not self.has_moved and self.page_id != self.place.id
        return is_detour or self.is_denied or self.place.state is State.POSTPONED

    @property
    def is_denied(self) -> bool:
        return self.receipt.status in (401, 403, 451) or self.place.outcome == FORBIDDEN

    @property
    def is_missing(self) -> bool:
        return self.receipt.status in (404, 410)

    @property
    def has_led_elsewhere(self) -> bool:
        return bool(self.first_hop) and (self.page_id != self.place.id or self.place.state is State.REFUSED)

    @property
    def has_failed(self) -> bool:
        """Of a reviewed revisit. What our own settings refuse has not failed."""
        is_refused = (
            self.place.state is State.REFUSED and self.place.outcome != FORBIDDEN and not self.first_hop
        )
        return self.result is None and self.place.state is not State.FETCHED and not is_refused

    @cached_property
    def stored(self) -> Stored:
        assert self.document
        modified = read_date(self.receipt.last_modified or "")
        return replace(as_stored(self.document, self.place.source, self.request), modified_at=modified)


Meeting = Callable[[Sequence[Visit]], None]
"""Sees a batch before it is committed. What it finds is then not lost when a crawl is killed."""


def as_stored(page: Document, source: Source, request: int = 0) -> Stored:
    id_, named = url_key(page.url), url_key(page.canonical or page.url)
    stored = Stored(
        *(id_, page.url, page.title, page.text, source, Kind.PAGE, page.media_type, page.barrier, request),
        canonical_id=None if named == id_ else named,
        private_scope=page.private_scope if is_web(page.url) else FILES,
    )
    return restricted(stored, page.directives)


def restricted(page: Stored, more: Directives) -> Stored:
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

    place: Place
    reply: Reply
    first_hop: int | None = None

    def read(self) -> Visit:
        place, reply = self.place, self.reply
        try:
            document = document_of(reply)
        except FetchError as error:
            return replace(missed(place, error, self.first_hop), receipt=reply.receipt)
        if url_key(document.url) != place.id:
            ended = missed(place, KnownTargetError(document.url)).place
        else:
            ended = replace(place, state=State.FETCHED, outcome=None)
        return Visit(
            ended,
            document,
            reply.request,
            reply.receipt,
            is_revisit=place.is_watched,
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


def missed(place: Place, error: FetchError, first_hop: int | None = None) -> Visit:
    redirect_id = url_key(error.url) if isinstance(error, KnownTargetError) else None
    ended = replace(place, state=error.state, outcome=str(error), redirect_id=redirect_id)
    is_attempt = not isinstance(error, UnavailableError)
    return Visit(ended, is_attempt=is_attempt, is_revisit=place.is_watched, first_hop=first_hop)


async def visit(web: Web, place: Place) -> Visit:
    """Fetch a place now, without the frontier."""
    try:
        answer = Answer(place, await web.fetch(place.url))
    except FetchError as error:
        return missed(place, error)
    return await asyncio.to_thread(answer.read)
