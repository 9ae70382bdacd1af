"""Trying guesses at an endpoint's paging and page size, over plain HTTP."""

from dataclasses import replace

from bingo.fetch.errors import BudgetSpentError, FetchError
from bingo.model.http import Reply, Request, RequestKind
from bingo.model.urls import host_of
from bingo.portals.client import PortalClient
from bingo.portals.data.source import parsed
from bingo.portals.scripted.watching import Sighting
from bingo.portals.source import RejectedError
from portal_wrapping.data import DataPage, count
from portal_wrapping.endpoints.calls import Call, Place, Scalar
from portal_wrapping.endpoints.endpoint import WORDS, Endpoint
from portal_wrapping.endpoints.turning import Turning, size_place, turnings

MAX_GUESSES = 4

_SIZES = (100, 50)
_SIZES_WITHOUT_PAGES = (1000, *_SIZES)
_MAX_OVERLAP = 0.3  # of a second page with the first


async def send_call(client: PortalClient, call: Call) -> Reply:
    """As the portal's page would."""
    body, host = call.body.encode(errors="replace"), host_of(client.portal.service.page)
    sent = (call.url, RequestKind.PORTALS, call.method, body, dict(call.headers))
    return await client.relay(Request(*sent, may_render=False, page_host=host))


async def completed(client: PortalClient, sighting: Sighting) -> Endpoint:
    endpoint, words = sighting.endpoint, sighting.endpoint.slots[0][0]
    endpoint = replace(endpoint, turning=await _turning(client, sighting, words))
    end = endpoint.turning and endpoint.turning.end
    place = end or size_place(endpoint.call, sighting.data, endpoint.layout, words)
    return await _enlarged(client, endpoint, place, sighting.size) if place else endpoint


async def _turning(client: PortalClient, sighting: Sighting, words: Place) -> Turning | None:
    """Where all hits fit on one page nothing can be tried, and the request's own names must do."""
    endpoint, data = sighting.endpoint, sighting.data
    guesses = turnings(endpoint.call, sighting.second, data, endpoint.layout, words)
    first = {repr(each) for each in endpoint.layout.read(data, endpoint.base)}
    untried = []
    for guess in guesses[:MAX_GUESSES]:
        trial = replace(endpoint, turning=guess)
        position = trial.position_after(data, trial.call)
        page = DataPage() if position is None else await _ask(client, trial, position)
        if page is None:
            continue
        if page.records and len(first.intersection(map(repr, page.records))) <= _MAX_OVERLAP * len(first):
            return guess
        if not page.records and guess.place in endpoint.call.values:
            untried.append(guess)
    return next(iter(untried), None)


async def _enlarged(client: PortalClient, endpoint: Endpoint, place: Place, size: int) -> Endpoint:
    usual = count(str(endpoint.call.values.get(place))) or size
    for larger in (one for one in (_SIZES if endpoint.turning else _SIZES_WITHOUT_PAGES) if one > usual):
        trial = replace(endpoint, call=endpoint.call.with_value(place, larger))
        if (page := await _ask(client, trial, None)) and len(page.records) >= size + (size >= usual):
            return trial
    return endpoint


async def _ask(client: PortalClient, endpoint: Endpoint, position: Scalar) -> DataPage | None:
    """None if the endpoint refuses."""
    call = endpoint.request({WORDS: endpoint.probe}, position)
    try:
        return await parsed(await send_call(client, call), lambda body: endpoint.read(body, call, position))
    except (BudgetSpentError, RejectedError):
        raise
    except FetchError:
        return None
