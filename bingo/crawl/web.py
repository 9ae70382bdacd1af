"""The one road of every request: through Scrapy, and past our gates."""

import asyncio
import time
from collections.abc import Mapping
from importlib.metadata import version
from typing import Any, Self
from urllib.parse import urlsplit

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response

from bingo.crawl.addresses import refuse_private
from bingo.crawl.budget import Budget, Lane
from bingo.crawl.health import Health
from bingo.crawl.pacing import Pacer
from bingo.crawl.replies import BudgetSpentError, FetchError, KnownTargetError, Reply
from bingo.crawl.robots import AGENT, LONGEST_DELAY, Robots
from bingo.project import Project
from bingo.settings import CrawlSettings
from bingo.store import frontier, hosts
from bingo.store.frontier import State
from bingo.urls import host_of, normalize, url_key


class Web:
    """The web as a project may see it."""

    def __init__(self, project: Project, crawler: Crawler, budget: Budget) -> None:
        self.project = project
        self.budget = budget
        self.pacer = Pacer(is_over=lambda: budget.left <= 0)
        self._health = Health()
        self._crawler = crawler
        self._robots = Robots(self._fetch_robots)

    @property
    def _headers(self) -> dict[str, str]:
        return {
            "User-Agent": f"{AGENT}/{version('bingo-crawler')} (+{self._settings.contact})",
            "Accept-Language": "de, en;q=0.5" if self.project.settings.language == "german" else "en",
        }

    @property
    def _settings(self) -> CrawlSettings:
        return self.project.settings.crawl  # `bingo serve` replaces the project when its file changes

    async def fetch(
        self,
        url: str,
        *,
        method: str = "GET",
        body: bytes = b"",
        headers: Mapping[str, str] | None = None,
        lane: Lane | None = Lane.LINKS,
    ) -> Reply:
        """The reply after any redirects, whatever its status. Raises `FetchError` where there is none."""
        assert self._crawler.engine
        try:
            request = self.request(url, lane, method=method, body=body, headers=headers)
            return Reply.of(await self._crawler.engine.download_async(request))
        except Exception as error:
            raise FetchError.of(error) from error

    def request(
        self, url: str, lane: Lane | None, headers: Mapping[str, str] | None = None, **options: Any
    ) -> Request:
        """Only robots.txt has no lane: it is free, and needs no leave."""
        limits = {
            "download_timeout": self._settings.timeout,
            "download_maxsize": int(self._settings.max_megabytes * 2**20),
        }
        meta = {"lane": lane, **limits}
        return Request(
            url, headers={**self._headers, **(headers or {})}, meta=meta, dont_filter=True, **options
        )

    async def admit(self, request: Request) -> None:
        """Wait for the host's turn, or raise. Each hop of a redirect comes here by itself."""
        url, lane = normalize(request.url), request.meta["lane"]
        if url is None:
            raise FetchError("it is not an http or https URL of a usable length", State.REFUSED)
        if not self._settings.contact:
            raise FetchError("crawl.contact in bingo.toml is empty", State.REFUSED)
        if reason := self._settings.refusal(url) if lane else self._settings.host_refusal(url):
            raise FetchError(reason, State.REFUSED)
        if request.meta.get("redirect_times") and "place" in request.meta:
            self._refuse_known(url)
        await self._guard(url)
        rest = max(self._settings.delay, await self._robots.check(url) if lane else 0)
        await self.pacer.enter(host_of(url))
        try:
            while self.budget.paused and not self.budget.closed:
                await asyncio.sleep(0.1)
            await self._guard(url)  # again, since the resolver may have forgotten the name while we waited
            self._health.check(host_of(url))
            if self.budget.left <= 0:
                raise BudgetSpentError
        except FetchError:
            self.pacer.leave(host_of(url), 0)
            raise
        if lane:
            self.budget.spent[lane] += 1
        request.meta.update(turn=(host_of(url), rest), number=self.budget.total)

    def release(self, request: Request, response: Response | None = None) -> None:
        if turn := request.meta.pop("turn", None):
            host, rest = turn
            status, asked = (
                (response.status, response.headers.get("Retry-After")) if response else (None, None)
            )
            needed = self._health.note(host, status, (asked or b"").decode("latin-1").strip())
            self.pacer.leave(host, max(rest, needed))

    def save_rests(self) -> None:
        """Tell other processes of this project which hosts have just been asked."""
        with self.project.store.transaction() as db:
            hosts.let_rest(db, self.pacer.resting())

    async def _guard(self, url: str) -> None:
        if not self._settings.allow_private_addresses:
            await refuse_private(urlsplit(url).hostname or "")

    def _refuse_known(self, url: str) -> None:
        with self.project.store.transaction() as db:
            known = frontier.places(db, [url_key(url)])
        if any(place.state is State.FETCHED for place in known.values()):
            raise KnownTargetError(url)

    async def _fetch_robots(self, url: str) -> Reply:
        with self.project.store.transaction() as db:
            until = hosts.rests_until(db, host_of(url))
        self.pacer.let_rest(host_of(url), min(until, time.time() + max(LONGEST_DELAY, self._settings.delay)))
        return await self.fetch(url, lane=None)


class Gates:
    """The downloader middleware nearest to the network. The spider has the `Web` that decides."""

    def __init__(self, crawler: Crawler) -> None:
        self._web: Web = crawler.spider.web  # type: ignore[union-attr]

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    async def process_request(self, request: Request) -> None:
        await self._web.admit(request)

    def process_response(self, request: Request, response: Response) -> Response:
        self._web.release(request, response)
        return response

    def process_exception(self, request: Request, exception: Exception) -> None:
        self._web.release(request)
