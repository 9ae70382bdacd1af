"""Answering a search from the index, and from the portals where the site allows it."""

import asyncio
from collections.abc import Sequence

from fastapi import HTTPException, Request

from bingo.crawl.web import Web
from bingo.portals.live import Answer, LiveSearch, Question
from bingo.portals.records import Catch
from bingo.project import Project
from bingo.search import Results, search
from bingo.store.portals import Portal
from bingo.web.current import project_of
from bingo.web.guards import RateLimit, refuse_cross_site
from bingo.web.parameters import Parameters
from portal_wrapping.service import Values

_SECONDS_TO_ANSWER = 15


def ask_index(project: Project, given: Parameters, limit: int, offset: int = 0) -> Results:
    query = given.query(project)
    if given.field and not query.has_words:
        return Results([], 0)  # the index has no use for these fields, and to list all would mislead
    return search(project, query, limit, offset)


class Portals:
    """The only way by which a stranger makes bingo send a request."""

    def __init__(self, web: Web) -> None:
        self._web = web
        self._limit = RateLimit()
        self._live = LiveSearch(web)

    def admit(self, request: Request) -> None:
        site = project_of(request).settings.site
        if not site.live_search:
            raise HTTPException(403, "This site does not ask the portals: site.live_search is off.")
        refuse_cross_site(request)
        self._limit.admit(request, site.live_per_minute)

    async def ask(self, request: Request, question: Question, topics: Sequence[str]) -> Answer:
        self.admit(request)
        try:
            return await self._current().ask(question, topics, _SECONDS_TO_ANSWER)
        finally:
            await asyncio.to_thread(self._web.save_rests)

    async def call(self, portal: Portal, values: Values) -> list[Catch]:
        """For a request that has been admitted."""
        try:
            return await self._current().caller.call(portal, values)
        finally:
            await asyncio.to_thread(self._web.save_rests)

    def _current(self) -> LiveSearch:
        if self._live.project is not self._web.project:
            self._live = LiveSearch(self._web)
        return self._live
