"""A browser for pages that need JavaScript. Playwright is imported only when the first one does."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib.util import find_spec
from typing import TYPE_CHECKING

from bingo.fetch.browser.cache import ReplyCache
from bingo.fetch.browser.policy import TabRules
from bingo.fetch.errors import NoBrowserError
from bingo.settings import CrawlSettings

if TYPE_CHECKING:
    from bingo.fetch.browser.chromium import Chromium
    from bingo.fetch.browser.tab import Tab

MAX_TABS = 4

TURNED_OFF = 'crawl.render is "never"'
NO_PLAYWRIGHT = "Playwright is missing; install bingo with its extra, as `bingo-crawler[browser]`"


def check_playwright() -> None:
    if not find_spec("playwright"):
        raise NoBrowserError(NO_PLAYWRIGHT)


class Browser:
    def __init__(self, settings: CrawlSettings, agent: str) -> None:
        self.settings, self._agent = settings, agent
        self._chromium: Chromium | None = None
        self._cache = ReplyCache()
        self._room = asyncio.Semaphore(MAX_TABS)

    @property
    def has_started(self) -> bool:
        return self._chromium is not None

    @asynccontextmanager
    async def tab(self, rules: TabRules) -> AsyncIterator["Tab"]:
        """An empty one, with no cookies or storage. Raises `FetchError`, such as `NoBrowserError`."""
        if self.settings.render == "never":
            raise NoBrowserError(TURNED_OFF)
        check_playwright()
        from bingo.fetch.browser.chromium import Chromium
        from bingo.fetch.browser.tab import open_tab

        self._chromium = self._chromium or Chromium()
        agent, most = f"{self._agent} (+{self.settings.contact})", int(self.settings.max_megabytes * 2**20)
        async with self._room, open_tab(self._chromium, rules, self._cache, agent, most) as tab:
            yield tab

    async def close(self) -> None:
        if self._chromium:
            await self._chromium.close()
