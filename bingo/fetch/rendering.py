"""The fetcher that renders a page if it is empty without JavaScript."""

import asyncio
import logging
from dataclasses import replace

from bingo.extract.barriers import NEEDS_SCRIPTS
from bingo.extract.shells import has_scripts, may_be_shell
from bingo.fetch.browser import Browser
from bingo.fetch.browser.policy import TabRules
from bingo.fetch.budget import Budget
from bingo.fetch.download import Downloader
from bingo.fetch.errors import BudgetSpentError, FetchError, NoBrowserError, as_fetch_error
from bingo.fetch.http import HttpFetcher
from bingo.fetch.reading import document_of, is_html
from bingo.model.frontier_entry import UrlState
from bingo.model.http import Reply, Request, RequestKind
from bingo.model.urls import route_of, url_key
from bingo.project import Project

log = logging.getLogger(__name__)

MAX_NAMED_HOSTS = 5

_MIN_WORDS = 4  # a page with fewer still says no more than "Loading" or "Failed to fetch"


class RenderingFetcher(HttpFetcher):
    """The browser's own requests come back through `fetch`, and so pass the same gates."""

    def __init__(self, project: Project, downloader: Downloader, budget: Budget) -> None:
        super().__init__(project, downloader, budget)
        self.browser = Browser(project.settings.crawl, self._agent)
        self._named: set[str] = set()

    def reconfigure(self, project: Project) -> None:
        super().reconfigure(project)
        self.browser.settings = project.settings.crawl

    async def fetch(self, request: Request) -> Reply:
        reply, route = await super().fetch(request), route_of(request.url)
        if not (self._may_render(request, reply) and (has_scripts if route else may_be_shell)(reply.body)):
            return reply
        with as_fetch_error("it could not be rendered"):
            if not (is_html(reply) and (route or await _barrier(reply) == NEEDS_SCRIPTS)):
                return reply
            try:
                return await self._render(request, reply, reply.url + route)
            except NoBrowserError as error:
                self._warn(reply.url, error)
                return reply

    def _may_render(self, request: Request, reply: Reply) -> bool:
        is_page = request.may_render and request.method == "GET" and request.kind is not RequestKind.ROBOTS
        return is_page and reply.status == 200 and self.browser.settings.render != "never"

    async def _render(self, request: Request, shell: Reply, url: str) -> Reply:
        async def send(own: Request) -> Reply:
            return await self.fetch(replace(own, before_send=request.before_send))

        async with self.browser.tab(TabRules(send, request.kind)) as tab:
            await tab.load(url, shell)
            reply = await tab.reply()
        if tab.relay.is_cut_short and self.gates.budget.left <= 0:
            raise BudgetSpentError
        await _check_complete(reply, tab.relay.failures)
        if request.on_redirect and url_key(reply.normalized_url) != url_key(url):
            request.on_redirect(302, reply.url)
        return replace(reply, number=shell.number)

    def _warn(self, url: str, error: NoBrowserError) -> None:
        host = url.split("/")[2]
        if host not in self._named and len(self._named) < MAX_NAMED_HOSTS:
            self._named.add(host)
            log.warning("The pages of %s need a browser: %s.", host, error)


async def _barrier(reply: Reply) -> str | None:
    return (await asyncio.to_thread(document_of, reply)).barrier


async def _check_complete(rendered: Reply, failures: list[tuple[str, FetchError]]) -> None:
    """A page that has stayed empty for want of a script or its data must not replace a stored one."""
    if not (failures and may_be_shell(rendered.body + b"<script>")):
        return
    page = await asyncio.to_thread(document_of, rendered)
    passing = [each for each in failures if each[1].state is UrlState.POSTPONED]
    if passing or (len(page.text.split()) < _MIN_WORDS and b"<input" not in rendered.body):
        url, error = (passing or failures)[0]
        state = UrlState.POSTPONED if passing or error.state is UrlState.QUEUED else UrlState.FAILED
        raise FetchError(f"it is empty without {url.partition('?')[0][:200]}, and {error}", state)
