"""A visit to a place: from the reply, or the failure, to the document."""

import asyncio
import logging
from dataclasses import dataclass, replace

from bingo.crawl.replies import FetchError, KnownTargetError, Reply, UnavailableError
from bingo.crawl.web import Web
from bingo.documents import Document, UnreadableError, is_pdf, read
from bingo.store.frontier import Place, State
from bingo.urls import normalize, url_key

log = logging.getLogger(__name__)

_SLOW_BYTES = 2**20


@dataclass(frozen=True)
class Visit:
    place: Place  # in the state that the visit left it in
    document: Document | None = None  # after a redirect, it has another URL than the place
    request: int = 0
    is_attempt: bool = True


async def read_reply(reply: Reply) -> Document:
    """Raises `FetchError` where the reply is not a readable page."""
    reply.raise_for_status()
    arguments = (normalize(reply.url) or reply.url, reply.body, reply.content_type)
    try:
        if is_pdf(reply.body) or len(reply.body) > _SLOW_BYTES:
            return await asyncio.to_thread(read, *arguments)
        return read(*arguments)
    except UnreadableError as error:
        raise FetchError(f"it is {error}") from error
    except Exception as error:  # no page may cost more than itself
        log.debug("Reading %s failed", reply.url, exc_info=True)
        raise FetchError(f"it could not be read ({error!r})") from error


async def answered(place: Place, reply: Reply) -> Visit:
    try:
        document = await read_reply(reply)
    except FetchError as error:
        return missed(place, error)
    if url_key(document.url) != place.id:
        return replace(
            missed(place, KnownTargetError(document.url)), document=document, request=reply.request
        )
    return Visit(replace(place, state=State.FETCHED, outcome=None), document, reply.request)


def missed(place: Place, error: FetchError) -> Visit:
    redirect_id = url_key(error.url) if isinstance(error, KnownTargetError) else None
    ended = replace(place, state=error.state, outcome=str(error), redirect_id=redirect_id)
    return Visit(ended, is_attempt=not isinstance(error, UnavailableError))


async def visit(web: Web, place: Place) -> Visit:
    """Fetch a place now, without the frontier."""
    try:
        return await answered(place, await web.fetch(place.url))
    except FetchError as error:
        return missed(place, error)
