"""A visit to a place: from the reply, or the failure, to the document."""

import asyncio
import logging
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from gzip import GzipFile
from io import BytesIO

from bingo.crawl.replies import FetchError, KnownTargetError, Receipt, Reply, UnavailableError
from bingo.crawl.robots import FORBIDDEN
from bingo.crawl.web import Web
from bingo.dates import read_date
from bingo.documents import Document, Link, UnreadableError, is_pdf, read
from bingo.documents.directives import NOINDEX, directives
from bingo.store.documents import Kind, Stored, Withheld
from bingo.store.frontier import Place, Source, State
from bingo.store.log import Result
from bingo.urls import normalize, resolve, url_key

log = logging.getLogger(__name__)

MOST_SITEMAP_BYTES = 50 * 2**20

_SLOW_BYTES = 2**20
_GZIP = b"\x1f\x8b\x08"
_CANONICAL = re.compile(r"""<([^<>]*)>\s*;\s*rel=["']?canonical""", re.IGNORECASE)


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
        is_denied = self.receipt.status in (401, 403) or self.place.outcome == FORBIDDEN
        return is_detour or is_denied or self.place.state is State.POSTPONED

    @property
    def has_failed(self) -> bool:
        """Of a reviewed revisit. What our own settings refuse has not failed."""
        is_refused = (
            self.place.state is State.REFUSED and self.place.outcome != FORBIDDEN and not self.first_hop
        )
        return self.result is None and self.place.state is not State.FETCHED and not is_refused

    def stored(self) -> Stored:
        assert self.document
        modified = read_date(self.receipt.last_modified or "")
        return replace(as_stored(self.document, self.place.source, self.request), modified_at=modified)


Meeting = Callable[[Sequence[Visit]], None]
"""Sees a batch before it is committed. What it finds is then not lost when a crawl is killed."""


def as_stored(page: Document, source: Source, request: int = 0) -> Stored:
    id_, named = url_key(page.url), url_key(page.canonical or page.url)
    return Stored(
        *(id_, page.url, page.title, page.text, source, Kind.PAGE, page.media_type, page.barrier, request),
        withheld=Withheld.NOINDEX if NOINDEX in page.directives else None,
        canonical_id=None if named == id_ else named,
    )


async def read_reply(reply: Reply) -> Document:
    """Raises `FetchError` where the reply is not a readable page."""
    reply.raise_for_status()
    try:
        if is_pdf(reply.body) or reply.body.startswith(_GZIP) or len(reply.body) > _SLOW_BYTES:
            return await asyncio.to_thread(_read, reply)
        return _read(reply)
    except UnreadableError as error:
        raise FetchError(f"it is {error}") from error
    except Exception as error:  # no page may cost more than itself
        log.debug("Reading %s failed", reply.url, exc_info=True)
        raise FetchError(f"it could not be read ({error!r})") from error


def _read(reply: Reply) -> Document:
    url = normalize(reply.url) or reply.url
    if reply.body.startswith(_GZIP):  # as sitemaps come
        page = read(url, GzipFile(fileobj=BytesIO(reply.body)).read(MOST_SITEMAP_BYTES), "application/xml")
    else:
        page = read(url, reply.body, reply.content_type)
    if reply.robots_tags:
        page = replace(page, directives=page.directives | directives(reply.robots_tags))
    if (named := _CANONICAL.search(reply.links)) and (canonical := resolve(url, named[1])):
        page = replace(page, canonical=canonical, links=(*page.links, Link(canonical, "", "")))
    return page


async def answered(place: Place, reply: Reply) -> Visit:
    try:
        document = await read_reply(reply)
    except FetchError as error:
        return replace(missed(place, error), receipt=reply.receipt)
    if url_key(document.url) != place.id:
        ended = missed(place, KnownTargetError(document.url)).place
    else:
        ended = replace(place, state=State.FETCHED, outcome=None)
    return Visit(ended, document, reply.request, reply.receipt, is_revisit=place.is_watched)


def missed(place: Place, error: FetchError) -> Visit:
    redirect_id = url_key(error.url) if isinstance(error, KnownTargetError) else None
    ended = replace(place, state=error.state, outcome=str(error), redirect_id=redirect_id)
    return Visit(ended, is_attempt=not isinstance(error, UnavailableError), is_revisit=place.is_watched)


async def visit(web: Web, place: Place) -> Visit:
    """Fetch a place now, without the frontier."""
    try:
        return await answered(place, await web.fetch(place.url))
    except FetchError as error:
        return missed(place, error)
