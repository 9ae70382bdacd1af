"""Answering a search from the index, and from the portals where the site allows it."""

import asyncio
from collections.abc import Sequence

from fastapi import HTTPException, Request

from bingo.fetch.rendering import RenderingFetcher
from bingo.ingest.records import SavedRecord
from bingo.portals.live import LiveReply, LiveResults, LiveSearch
from bingo.project import Project
from bingo.search import Query, QueryError, Results, search
from bingo.store.portals.portals import Portal
from bingo.web.guards import RateLimit, refuse_cross_site
from bingo.web.parameters import Parameters
from bingo.web.recent import Recent
from bingo.web.request_project import project_of
from portal_wrapping.service import Values

_LIVE_TIMEOUT = 15
_SECONDS_KEPT, _SECONDS_KEPT_AFTER_A_FAILURE = 600, 60
_SEARCHES_KEPT = 200


def search_index(project: Project, params: Parameters, limit: int, offset: int = 0) -> Results:
    check_topics(project, params.topic)
    return search(project, params.query, limit, offset)


def check_topics(project: Project, topics: Sequence[str]) -> None:
    """Raises for an unknown topic, with a message that mentions no command, since readers see it."""
    if unknown := next((topic for topic in topics if topic not in project.tree.topics), None):
        raise QueryError('There is no topic "{topic}".', topic=unknown[:100])


class PortalGateway:
    """Guards calls to portals: the only way for an anonymous user to make bingo send a request."""

    def __init__(self, project: Project, fetcher: RenderingFetcher) -> None:
        self._fetcher = fetcher
        self._limit = RateLimit()
        self._live = LiveSearch(project, fetcher)
        self._recent = Recent[list[LiveReply]](_SEARCHES_KEPT)

    def check(self, request: Request) -> None:
        site = project_of(request).settings.site
        if not site.live_search:
            raise HTTPException(403, "This site does not ask the portals: site.live_search is off.")
        refuse_cross_site(request)
        self._limit.check(request, site.live_per_minute)

    async def ask(self, request: Request, query: Query, pages: int) -> LiveResults:
        return await self._current(request).results(await self._replies(request, query, pages), query)

    async def ask_once(self, request: Request, query: Query, pages: int) -> LiveResults:
        """A reader who turns pages, filters or rates gets the same replies again, without a new request."""
        live = self._current(request)
        key = (query.text, tuple(query.fields), pages)
        replies = self._recent.get((*key, ())) or self._recent.get((*key, tuple(query.topics)))
        if replies is None:
            replies = await self._replies(request, query, pages)
            has_failed = any(reply.failure for reply in replies)
            seconds = _SECONDS_KEPT_AFTER_A_FAILURE if has_failed else _SECONDS_KEPT
            if live is self._live:
                self._recent.put((*key, tuple(query.topics)), replies, seconds)
        return await live.results(replies, query)

    async def _replies(self, request: Request, query: Query, pages: int) -> list[LiveReply]:
        self.check(request)
        try:
            return await self._current(request).replies(query, _LIVE_TIMEOUT, pages)
        finally:
            await asyncio.to_thread(self._fetcher.gates.save_waits)

    async def call(self, request: Request, portal: Portal, values: Values) -> list[SavedRecord]:
        """Call `check` first."""
        try:
            return await self._current(request).caller.call(portal, values)
        finally:
            await asyncio.to_thread(self._fetcher.gates.save_waits)

    def _current(self, request: Request) -> LiveSearch:
        if self._live.project is not (project := project_of(request)):
            self._live, self._recent = LiveSearch(project, self._fetcher), Recent(_SEARCHES_KEPT)
        return self._live


def gateway_of(request: Request) -> PortalGateway:
    gateway: PortalGateway = request.app.state.gateway
    return gateway
