"""The one road of every request: through Scrapy, and past our gates."""

import asyncio
import time
from collections.abc import Mapping
from functools import partial
from importlib.metadata import version
from typing import Any
from urllib.parse import urlsplit

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response

from bingo.errors import BingoError
from bingo.fetch import retries
from bingo.fetch.addresses import refuse_private
from bingo.fetch.archive import Archive, redacted
from bingo.fetch.budget import Budget, RequestKind
from bingo.fetch.calls import Call
from bingo.fetch.credentials import Credentials
from bingo.fetch.errors import (
    MOST_REDIRECTS,
    AbandonedError,
    BudgetSpentError,
    EndlessRedirectError,
    FetchError,
    HostUnavailableError,
    KnownTargetError,
    Reply,
    TooLargeError,
)
from bingo.fetch.health import LONGEST_REST, HostHealth
from bingo.fetch.leases import HostLeases
from bingo.fetch.pacing import Pacer
from bingo.fetch.robots import Robots
from bingo.model.directives import AGENT
from bingo.model.frontier_entry import FrontierEntry, UrlState
from bingo.model.urls import host_of, normalize, url_key
from bingo.project import Project
from bingo.settings import CrawlSettings
from bingo.store import Db
from bingo.store.content import documents
from bingo.store.crawl import frontier, hosts, schedules

_MOST_ROBOTS_BYTES = 10 * 2**20
_GLANCE_SECONDS = 0.1


class Web:
    """The web as a project may see it."""

    def __init__(self, project: Project, crawler: Crawler, budget: Budget) -> None:
        self.project = project
        self.budget = budget
        self.pacer = Pacer(is_over=lambda: budget.left <= 0)
        self.territory = HostLeases(project.store, self.pacer)
        self.health = HostHealth(project)
        self.robots = Robots(partial(self.fetch, lane=None))
        self.landings: dict[int, int] = {}  # the targets of uncommitted redirects, each with its place
        self.archive: Archive | None = None
        self.failure: BingoError | None = None  # of our own, met on the way of a request
        self.agent = f"{AGENT}/{version('bingo-crawler')}"
        self._credentials = Credentials(project)
        self._crawler = crawler

    def adopt(self, project: Project) -> None:
        """Take up edited settings. If this raises, the earlier ones stay whole."""
        self._credentials = Credentials(project, self._credentials)
        self.project, self.health = project, HostHealth(project)

    @property
    def _headers(self) -> dict[str, str]:
        return {
            "User-Agent": f"{self.agent} (+{self._settings.contact})",
            "Accept": "text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8",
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
        lane: RequestKind | None = RequestKind.LINKS,
        call: Call | None = None,
    ) -> Reply:
        """The reply after any redirects, whatever its status. Raises `FetchError` where there is none."""
        assert self._crawler.engine
        try:
            request = self.request(url, lane, method=method, body=body, headers=headers)
            request.meta["call"] = call = call or Call()
            download = asyncio.create_task(self._crawler.engine.download_async(request))
            download.add_done_callback(lambda done: done.cancelled() or done.exception())  # maybe unawaited
            try:
                return Reply.of(await asyncio.shield(download))
            except asyncio.CancelledError:
                call.abandon()  # a cancelled download would pass no middleware, and keep its host's turn
                raise
        except Exception as error:
            raise FetchError.of(error) from error
        finally:
            if self.health.unsaved:
                await asyncio.to_thread(self.health.save)

    def request(
        self, url: str, lane: RequestKind | None, headers: Mapping[str, str] | None = None, **options: Any
    ) -> Request:
        """Only robots.txt has no lane: it is free, and needs no leave."""
        most_bytes = int(self._settings.max_megabytes * 2**20) if lane else _MOST_ROBOTS_BYTES
        meta = {"lane": lane, "download_timeout": self._settings.timeout, "download_maxsize": most_bytes}
        return Request(
            url, headers={**self._headers, **(headers or {})}, meta=meta, dont_filter=True, **options
        )

    async def admit(self, request: Request) -> None:
        """Wait for the host's turn, or raise. Each hop of a redirect comes here by itself."""
        url = self._screen(request)
        target = self._hop(request, url)
        try:
            await self._await_turn(request, url)
        except BudgetSpentError:
            if target is None:
                raise
            self.project.store.retry_transaction(
                lambda db: frontier.add(db, [target])
            )  # for another worker or run
            raise KnownTargetError(url) from None

    async def _await_turn(self, request: Request, url: str) -> None:
        host, lane = host_of(url), request.meta["lane"]
        if lane and not self.territory.claim(host):
            raise BudgetSpentError
        await self._guard(url)
        if "place" not in request.meta:  # a place's host has been recalled for its robots.txt
            self.pacer.let_rest(host, await self.health.recall(host))
        self.health.check(host)
        delay, since = await self.robots.check(self._credentials.url_to_send(request)) if lane else (0.0, 0.0)
        if delay <= LONGEST_REST:
            self.pacer.let_rest(host, since + delay)
        await self.pacer.enter(host)
        try:
            while (self.budget.paused or not self.territory.is_sure) and not self.budget.closed:
                await asyncio.sleep(_GLANCE_SECONDS)
            await self._guard(url)  # again, since the resolver may have forgotten the name while we waited
            if call := request.meta.get("call"):
                await call.check()
            self.health.check(host)
            is_ours = self.territory.holds(host) or not lane  # robots.txt may redirect to any host
            if not (is_ours and self.budget.spend(lane)):
                raise BudgetSpentError
            self._credentials.put_on(request, url)
        except BaseException:
            self.pacer.leave(host, 0)
            raise
        request.meta.update(
            turn=(host, delay, time.monotonic()), number=self.budget.total * self.budget.workers
        )

    def release(self, request: Request, ending: Response | Exception) -> Request | None:
        """Give the host's turn back. Returns the request that tries again, if one is due."""
        if not (turn := request.meta.pop("turn", None)):
            return None
        host, delay, start = turn
        self._credentials.take_off(request)
        rest = max(delay, self._settings.delay)
        try:
            if not isinstance(ending, AbandonedError):
                status, asked = _status_and_pause(ending)
                rest = self.health.rest(host, status, time.monotonic() - start, delay, asked)
        finally:
            self.pacer.leave(host, rest)
        may_retry = self.budget.left > 0 and self.health.allows_retry(host)
        again = retries.retry(request, ending) if may_retry else None
        for condition in ("If-None-Match", "If-Modified-Since"):  # they hold for no other URL
            request.headers.pop(condition, None)
        if isinstance(ending, Response):
            self._credentials.note_cookies(request, ending)
            if again or _is_redirect(ending):  # it goes no further, and its body may still be packed
                self.receive(request, ending.replace(body=b""))
        return again

    def receive(self, request: Request, response: Response) -> Response:
        """The response without the secrets of our URLs. The archive lacks those of forms too."""
        secrets = self.project.settings.url_secrets
        if request.meta.get("private scope") or host_of(response.url) in secrets.hosts:
            response = redacted(response, secrets.replacements)
        if self.archive:
            self.archive.add(
                redacted(response, request.meta["call"].secrets if "call" in request.meta else {})
            )
        return response

    def save_rests(self) -> None:
        """Tell other processes of this project which hosts have just been asked."""
        self.health.save()
        if resting := self.pacer.rests():
            self.project.store.retry_transaction(lambda db: hosts.save_waits(db, resting))

    def _screen(self, request: Request) -> str:
        """The request's URL, unless the settings or its way here rule it out."""
        url, hops = (
            normalize(self.project.settings.url_secrets.redact(request.url)),
            request.meta.get("redirect_urls", []),
        )
        if url is None:
            raise FetchError("it is not an http or https URL of a usable length", UrlState.REFUSED)
        if not self._settings.contact:
            raise FetchError("crawl.contact in bingo.toml is empty", UrlState.REFUSED)
        refusal = self._settings.refusal if request.meta["lane"] else self._settings.host_refusal
        if reason := refusal(url):
            raise FetchError(reason, UrlState.REFUSED)
        if len(hops) > MOST_REDIRECTS or hops.count(request.url) > 1:  # one round may set a cookie
            raise EndlessRedirectError
        return url

    def _hop(self, request: Request, url: str) -> FrontierEntry | None:
        """Where a place's redirect leads. Raises if that page is known, and so has a visit of its own."""
        entry, hops = request.meta.get("place"), request.meta.get("redirect_urls")
        if not (entry and hops) or url_key(url) == entry.id:
            return None
        target = FrontierEntry(url, entry.source, entry.depth, entry.tunnel, entry.id)
        if self.landings.setdefault(target.id, entry.id) != entry.id:
            raise KnownTargetError(url)
        if self.project.store.retry_transaction(lambda db: _has_its_own_visit(db, target)):
            del self.landings[target.id]
            raise KnownTargetError(url)
        return target

    async def _guard(self, url: str) -> None:
        if self._settings.allow_private_addresses:
            return
        try:
            await refuse_private(urlsplit(url).hostname or "")
        except HostUnavailableError:
            if not self._credentials.proxy(url):  # behind a proxy, this machine may know no names
                raise


def _status_and_pause(ending: Response | Exception) -> tuple[int | None, str]:
    """No status where no answer came, and what `Retry-After` says."""
    if isinstance(ending, Response):
        return ending.status, (ending.headers.get("Retry-After") or b"").decode("latin-1").strip()
    return 200 if isinstance(FetchError.of(ending), TooLargeError) else None, ""


def _is_redirect(response: Response) -> bool:
    return response.status in (301, 302, 303, 307, 308) and "Location" in response.headers


def _has_its_own_visit(db: Db, target: FrontierEntry) -> bool:
    """One that once failed or led elsewhere has none: a site may turn its redirects round."""
    known = frontier.load(db, [target.id]).get(target.id)
    if known and known.state is UrlState.FETCHED and documents.is_gone(db, target.id):
        schedules.make_due(db, [target.id])
    return known is not None and (known.state is UrlState.QUEUED or known.is_watched)
