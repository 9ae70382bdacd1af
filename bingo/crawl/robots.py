"""robots.txt, by RFC 9309: nothing is requested from a site before its rules are known."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from urllib.parse import urlsplit

from protego import Protego
from scrapy.utils.datatypes import LocalCache

from bingo.crawl.replies import FetchError, Reply, UnavailableError
from bingo.store.frontier import State

AGENT = "bingo"
LONGEST_DELAY = 60.0
_MOST_BYTES = 512 * 1024
_KEPT_SECONDS = 24 * 3600
_RETRY_SECONDS = 600
_KEPT_SITES = 10_000


@dataclass(frozen=True)
class _Rules:
    parsed: Protego | None  # None: the site did not answer, which forbids everything for now
    problem: str
    expires: float


class Robots:
    def __init__(self, fetch: Callable[[str], Awaitable[Reply]]) -> None:
        self._fetch = fetch
        self._sites: LocalCache[str, asyncio.Task[_Rules]] = LocalCache(_KEPT_SITES)

    async def check(self, url: str) -> float:
        """Raise if the URL may not be fetched. Otherwise, the delay that its site asks for."""
        parts = urlsplit(url)
        site = f"{parts.scheme}://{parts.netloc}"
        loading = self._sites.get(site)
        if loading is None or (loading.done() and loading.result().expires < time.monotonic()):
            loading = self._sites[site] = asyncio.ensure_future(self._load(f"{site}/robots.txt"))
        rules = await asyncio.shield(loading)
        if rules.parsed is None:
            raise UnavailableError(rules.problem)
        if not rules.parsed.can_fetch(url, AGENT):
            raise FetchError("robots.txt forbids it", State.REFUSED)
        return min(rules.parsed.crawl_delay(AGENT) or 0.0, LONGEST_DELAY)

    async def _load(self, url: str) -> _Rules:
        try:
            reply = await self._fetch(url)
        except FetchError as error:
            return _Rules(None, f"{error} (asking for robots.txt)", time.monotonic() + _RETRY_SECONDS)
        if reply.status >= 500 or reply.status == 429:
            problem = f"the server answered {reply.status} for robots.txt"
            return _Rules(None, problem, time.monotonic() + _RETRY_SECONDS)
        text = reply.body[:_MOST_BYTES].decode("utf-8-sig", "replace") if reply.status < 300 else ""
        return _Rules(Protego.parse(text), "", time.monotonic() + _KEPT_SECONDS)
