"""The Chromium process. It has no way to the network: all that it asks for is answered by a `Relay`."""

import asyncio
import mmap
import os
import shutil
import signal
from contextlib import suppress
from pathlib import Path

from playwright import async_api
from playwright.async_api import BrowserContext, Error, Playwright, ViewportSize, async_playwright

from bingo.fetch.errors import NoBrowserError

MAX_MEGABYTES = 1024  # of one page's process
MAX_CLOSING_SECONDS = 3

NO_CHROMIUM = "Chromium is missing; run `bingo browser fetch`"

_NAMES = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable")
_ARGUMENTS = (
    # Whatever is not intercepted goes to a proxy whose name, like every other, does not resolve.
    "--proxy-server=http://nowhere.invalid",
    "--proxy-bypass-list=<-loopback>",
    "--host-resolver-rules=MAP * ~NOTFOUND",
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--disable-quic",
    "--disable-gpu",
    "--disable-software-rasterizer",
    "--blink-settings=imagesEnabled=false",
)
_WINDOW: ViewportSize = {"width": 1280, "height": 2400}  # many lists make only the rows in sight
_WATCH_SECONDS = 0.25


class Chromium:
    """It starts with its first context, and again after a crash. It ends when its pipe to us closes."""

    def __init__(self) -> None:
        self.path, self.has_sandbox = "", False
        self._playwright: Playwright | None = None
        self._process: async_api.Browser | None = None
        self._problem: str | None = None
        self._watch: asyncio.Task[None] | None = None
        self._starting = asyncio.Lock()

    async def start(self) -> async_api.Browser:
        """Raises `NoBrowserError`."""
        async with self._starting:
            if self._problem:
                raise NoBrowserError(self._problem)
            if not (self._process and self._process.is_connected()):
                await self.close()
                try:
                    self._process = await self._launch()
                except NoBrowserError as error:
                    self._problem = str(error)
                    await self.close()
                    raise
                self._watch = asyncio.create_task(_limit_memory(self._process))
            return self._process

    async def new_context(self, agent: str) -> BrowserContext:
        process = await self.start()
        try:
            return await _new_context(process, agent)
        except Error:  # the news of a process's end comes late, and must not cost another page
            if self._process is process:
                self._process = None
            return await _new_context(await self.start(), agent)

    async def close(self) -> None:
        playwright, self._playwright, self._process = self._playwright, None, None
        if self._watch:
            self._watch.cancel()
        if playwright:
            with suppress(Error, TimeoutError):
                await asyncio.wait_for(playwright.stop(), MAX_CLOSING_SECONDS)

    async def _launch(self) -> async_api.Browser:
        """Only a try shows whether the sandbox can run, since containers often forbid its namespaces."""
        self._playwright = await async_playwright().start()
        self.path = _find(self._playwright)
        for self.has_sandbox in (True, False) if os.geteuid() else (False,):
            try:
                return await self._playwright.chromium.launch(
                    executable_path=self.path,
                    args=_ARGUMENTS,
                    chromium_sandbox=self.has_sandbox,
                    handle_sigint=False,
                )
            except Error as error:
                failure = error.message
                if "sandbox" not in failure.lower():
                    break
        raise NoBrowserError(f"{self.path} does not start ({failure.splitlines()[0]})")


async def _new_context(process: async_api.Browser, agent: str) -> BrowserContext:
    return await process.new_context(
        user_agent=agent, service_workers="block", accept_downloads=False, viewport=_WINDOW
    )


def _find(playwright: Playwright) -> str:
    if named := os.environ.get("BINGO_CHROMIUM"):
        if path := shutil.which(named):
            return path
        raise NoBrowserError(f"BINGO_CHROMIUM names {named}, which is no program")
    if path := next(filter(None, map(shutil.which, (*_NAMES, playwright.chromium.executable_path))), None):
        return path
    raise NoBrowserError(NO_CHROMIUM, can_be_fetched=True)


async def _limit_memory(process: async_api.Browser) -> None:
    """Chromium's own limit covers the heap of scripts, but neither buffers nor the page's tree."""
    with suppress(Error):
        session = await process.new_browser_cdp_session()
        while True:
            await asyncio.sleep(_WATCH_SECONDS)
            found = (
                (await session.send("SystemInfo.getProcessInfo"))["processInfo"] if process.contexts else ()
            )
            for pid in (each["id"] for each in found if each["type"] == "renderer"):
                with suppress(OSError):  # it may have ended
                    pages = int(Path(f"/proc/{pid}/statm").read_text().split()[1])
                    if pages * mmap.PAGESIZE > MAX_MEGABYTES * 2**20:
                        os.kill(pid, signal.SIGKILL)
