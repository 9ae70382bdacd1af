"""Asking a portal whose search runs in its page, by driving that. A wrapper reads what it then shows."""

import json
from dataclasses import dataclass
from urllib.parse import urlsplit

from bingo.fetch.errors import FetchError
from bingo.fetch.rendering import RenderingFetcher
from bingo.model.frontier_entry import UrlState
from bingo.model.http import Reply
from bingo.model.urls import host_of
from bingo.portals.html.session import FormSession, ResultPage
from bingo.portals.scripted.driver import BoxDriver
from bingo.portals.scripted.opening import PortalBrowser, is_post_approved
from bingo.project import Project
from bingo.store.portals.portals import Portal
from portal_wrapping.paging import Pager
from portal_wrapping.service import Kind, Values
from portal_wrapping.submission import Submission, submit

MAX_EXPANSIONS = 20  # of one list, by "load more" or by scrolling
MAX_PAGES = 31  # of a query


@dataclass(frozen=True)
class _Shown:
    reply: Reply
    has_next: bool


class DrivenSession(FormSession):
    def __init__(self, project: Project, fetcher: RenderingFetcher, portal: Portal) -> None:
        super().__init__(project, fetcher, portal)
        protocol = json.loads(portal.service.protocol)
        may_post = portal.service.method == "POST" and is_post_approved(project, portal)
        targets = protocol["targets"] if may_post else ()
        self._browser = PortalBrowser(fetcher.browser, self._client, may_post=may_post, targets=targets)
        self._needs_enter = protocol["enter"]
        self._unfinished: dict[Values, int] = {}  # the last page read, if it has a "next" button
        self._ahead: dict[tuple[str, int], _Shown] = {}  # by the words and the page's number

    async def ask(self, values: Values, submission: Submission | None = None) -> ResultPage:
        first = submit(self._portal.service, values)
        words, number = (first.fields or (("", ""),))[0][1], int(submission.position) if submission else 1
        async with self._turn:
            if (words, number) not in self._ahead:
                self._ahead = await self._drive(words, number)
            shown = self._ahead.pop((words, number))
        self._unfinished[values] = number if shown.has_next and number < MAX_PAGES else 0
        return self._without_secrets(await self._read(values, submission or first, shown.reply))

    async def _drive(self, words: str, start: int) -> dict[tuple[str, int], _Shown]:
        """A page is reached only from the first. So that this pays, as many are read as were passed."""
        found = {}
        async with self._browser.opened(words) as driver:
            has_reacted = await driver.type(words)
            if self._needs_enter:
                await driver.submit(has_reacted=has_reacted)
            for earlier in range(1, start):
                await driver.turn(earlier)
            for number in range(start, 2 * start):
                found[words, number] = shown = await _whole_page(driver, number)
                if not (shown.has_next and number < 2 * start - 1 and await driver.turn(number)):
                    break
        _check_answered(driver, self._portal.service.page)
        return found

    def pagers(self, page: ResultPage, number: int) -> list[Pager]:
        onward = Submission("GET", self._portal.service.page, position=str(number + 1))
        has_next = self._unfinished.pop(page.values, 0) == number
        return [Pager(onward, frozenset({"button"}))] if has_next else []


def session_for(project: Project, fetcher: RenderingFetcher, portal: Portal) -> FormSession:
    return (DrivenSession if portal.service.kind is Kind.DRIVEN else FormSession)(project, fetcher, portal)


async def _whole_page(driver: BoxDriver, number: int) -> _Shown:
    """A button that says "more" may only open and close a menu."""
    reply = await driver.tab.reply()
    for _ in range(MAX_EXPANSIONS):
        if not await driver.show_more() or len((longer := await driver.tab.reply()).body) <= len(reply.body):
            break
        reply = longer
    return _Shown(reply, await driver.has_next(number))


def _check_answered(driver: BoxDriver, page: str) -> None:
    """Hits that are missing because the portal's server has failed must not count as gone."""
    for url, error in driver.tab.relay.failures:
        if error.state is UrlState.POSTPONED and host_of(url) == host_of(page):
            raise FetchError(f"its search needs {urlsplit(url).path[:200]}, and {error}", error.state)
