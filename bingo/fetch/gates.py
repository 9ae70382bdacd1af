"""The checks that a request passes before it leaves, and the wait for its host's turn."""

import asyncio
from ipaddress import ip_address
from typing import NamedTuple
from urllib.parse import urlsplit

from bingo.fetch import Fetcher, addresses
from bingo.fetch.budget import Budget
from bingo.fetch.download import Downloader
from bingo.fetch.errors import BudgetSpentError, FetchError, HostUnavailableError
from bingo.fetch.health import LONGEST_WAIT, HostHealth
from bingo.fetch.leases import HostLeases
from bingo.fetch.pacing import Pacer
from bingo.fetch.robots import Robots
from bingo.model.frontier_entry import UrlState
from bingo.model.http import Request, RequestKind
from bingo.model.urls import host_of, normalize
from bingo.project import Project
from bingo.store.crawl import hosts

_POLL_SECONDS = 0.1


class Turn(NamedTuple):
    delay: float  # in the host's robots.txt
    addresses: list[str]  # to connect to; none if any will do


class Gates:
    def __init__(self, project: Project, budget: Budget, downloader: Downloader, fetcher: Fetcher) -> None:
        """`fetcher` gets robots.txt."""
        self.budget = budget
        self.pacer = Pacer(is_over=lambda: budget.left <= 0)
        self.leases = HostLeases(project.store, self.pacer)
        self.robots = Robots(fetcher)
        self._downloader = downloader
        self.reconfigure(project)

    def reconfigure(self, project: Project) -> None:
        self._project, self._settings, self.health = project, project.settings.crawl, HostHealth(project)

    def checked_url(self, request: Request) -> str:
        """The request's normalized URL. Raises if the settings rule it out."""
        url, settings = normalize(self._project.settings.url_secrets.redact(request.url)), self._settings
        if url is None:
            raise FetchError("it is not an http or https URL of a usable length", UrlState.REFUSED)
        if not settings.contact:
            raise FetchError("crawl.contact in bingo.toml is empty", UrlState.REFUSED)
        if reason := (settings.host_refusal if request.kind is RequestKind.ROBOTS else settings.refusal)(url):
            raise FetchError(reason, UrlState.REFUSED)
        return url

    async def enter(self, request: Request, url: str, sent_url: str, *, has_proxy: bool) -> Turn:
        """Wait for the host's turn, which the caller must `leave`."""
        host, is_robots = host_of(url), request.kind is RequestKind.ROBOTS
        if not (is_robots or self.leases.claim(host)):
            raise BudgetSpentError
        checked = await self._checked_addresses(sent_url, has_proxy)
        if request.refresh_host:
            self.pacer.wait_until(host, await self.health.refresh(host))
        self.health.check(host)
        delay, since = (0.0, 0.0) if is_robots else await self.robots.check(sent_url)
        if delay <= LONGEST_WAIT:
            self.pacer.wait_until(host, since + delay)
        await self.pacer.enter(host)
        try:
            while (self.budget.paused or not self.leases.are_valid) and not self.budget.closed:
                await asyncio.sleep(_POLL_SECONDS)
            if request.before_send:
                await request.before_send()
            self.health.check(host)
            is_ours = is_robots or self.leases.holds(host)  # robots.txt may redirect to any host
            if not (is_ours and self.budget.spend(request.kind)):
                raise BudgetSpentError
        except BaseException:
            self.pacer.leave(host, 0)
            raise
        return Turn(delay, checked)

    def leave(self, host: str, delay: float) -> None:
        self.pacer.leave(host, max(delay, self._settings.delay))

    def save_waits(self) -> None:
        """Tell the project's other processes which hosts have just been asked."""
        self.health.save()
        if waits := self.pacer.waits():
            self._project.store.retry_transaction(lambda db: hosts.save_waits(db, waits))

    async def _checked_addresses(self, sent_url: str, has_proxy: bool) -> list[str]:
        if self._settings.allow_private_addresses:
            return []
        found = await self._downloader.resolve(urlsplit(sent_url).hostname or "")
        if not (found or has_proxy):  # behind a proxy, this machine may know no names
            raise HostUnavailableError("its host name is unknown")
        if private := next((one for one in found if not addresses.is_public(ip_address(one))), None):
            reason = f"{private} is a private address; set crawl.allow_private_addresses = true to reach it"
            raise FetchError(reason, UrlState.REFUSED)
        return found
