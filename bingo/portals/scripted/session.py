"""Asking a portal whose search runs in its page, by driving that. A wrapper reads what it then shows."""

import json
from contextlib import AbstractAsyncContextManager
from dataclasses import replace

from bingo.fetch.browser.cache import ReplyCache
from bingo.fetch.browser.policy import TabRules
from bingo.fetch.rendering import RenderingFetcher
from bingo.model.http import Request, RequestKind
from bingo.portals.client import PortalClient
from bingo.portals.html.session import FormSession, ResultPage
from bingo.portals.scripted.driver import BoxDriver, call_of, driving
from bingo.project import Project
from bingo.store.portals.portals import Portal, PortalState
from portal_wrapping.boxes import is_search
from portal_wrapping.paging import Pager
from portal_wrapping.service import Kind, Values
from portal_wrapping.submission import Submission, submit

MAX_EXPANSIONS = 20  # of one list, by "load more" or by scrolling
MAX_PAGES = 10  # of a query, since each is reached from the first

_KEPT_SECONDS = 600


class PortalBrowser:
    """Opens a portal's page. What that loads, such as an index, is kept from one query to the next."""

    def __init__(self, project: Project, fetcher: RenderingFetcher, client: PortalClient) -> None:
        self._browser, self._client, self._cache = fetcher.browser, client, ReplyCache(_KEPT_SECONDS)
        portal = client.portal
        posting = replace(portal, described=replace(portal.described, method="POST"), off_topic_for=None)
        self._may_post = posting.state(project.settings.portals.approve) is PortalState.APPROVED

    def opened(self, words: str) -> AbstractAsyncContextManager[BoxDriver]:
        """For a search for these words."""

        def may_post(request: Request) -> bool:
            return self._may_post and is_search(call_of(request), words)

        rules = TabRules(self._client.relay, RequestKind.PORTALS, may_post, self._cache)
        return driving(self._browser, rules, self._client.portal.service.page)


class DrivenSession(FormSession):
    def __init__(self, project: Project, fetcher: RenderingFetcher, portal: Portal) -> None:
        super().__init__(project, fetcher, portal)
        self._browser = PortalBrowser(project, fetcher, self._client)
        self._needs_enter = json.loads(portal.service.protocol)["enter"]
        self._unfinished: dict[Values, int] = {}  # the last page read, if it has a "next" button

    async def ask(self, values: Values, submission: Submission | None = None) -> ResultPage:
        first = submit(self._portal.service, values)
        words, number = (first.fields or (("", ""),))[0][1], int(submission.position) if submission else 1
        async with self._turn, self._browser.opened(words) as driver:
            has_reacted = await driver.type(words)
            if self._needs_enter:
                await driver.submit(has_reacted=has_reacted)
            for earlier in range(1, number):
                await driver.turn(earlier)
            for _ in range(MAX_EXPANSIONS):
                if not await driver.show_more():
                    break
            reply, has_next = await driver.tab.reply(), await driver.has_next(number)
        self._unfinished[values] = number if has_next and number < MAX_PAGES else 0
        return self._without_secrets(await self._read(values, submission or first, reply))

    def pagers(self, page: ResultPage, number: int) -> list[Pager]:
        onward = Submission("GET", self._portal.service.page, position=str(number + 1))
        return (
            [Pager(onward, frozenset({"button"}))] if self._unfinished.pop(page.values, 0) == number else []
        )


def session_for(project: Project, fetcher: RenderingFetcher, portal: Portal) -> FormSession:
    return (DrivenSession if portal.service.kind is Kind.DRIVEN else FormSession)(project, fetcher, portal)
