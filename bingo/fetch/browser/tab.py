"""One page in the browser, within its limits."""

import asyncio
import re
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from dataclasses import replace
from importlib.resources import files

from playwright.async_api import BrowserContext, Error, Page

from bingo.fetch.browser.cache import ReplyCache
from bingo.fetch.browser.chromium import MAX_CLOSING_SECONDS, Chromium
from bingo.fetch.browser.clock import ScriptClock
from bingo.fetch.browser.policy import MARK, TabRules
from bingo.fetch.browser.relay import Relay
from bingo.fetch.errors import BadBodyError, FetchError
from bingo.model.frontier_entry import UrlState
from bingo.model.http import Reply
from bingo.model.urls import is_web

_WATCH, _MARKUP = (files(__package__).joinpath(name).read_text("utf-8") for name in ("watch.js", "markup.js"))
_ACTIVITY = 'window[Symbol.for("bingo.activity")]()'
_TITLE = re.compile(rb"<title>[^<]*</title>")
_CONTROL = 'window[Symbol.for("bingo.controls")][n]'
_SELECT = (
    f'(n) => {{ const box = window[Symbol.for("bingo.typed")] = {_CONTROL}; box.focus(); box.select() }}'
)
# Without its style sheet, a box that would scroll is as high as its content.
_SCROLL = """document.querySelectorAll(":has(*)").forEach((box) => {
  if (box.scrollHeight > box.clientHeight) box.scrollTop = box.scrollHeight;
  else box.dispatchEvent(new Event("scroll")) })"""
_POLL_SECONDS = 0.05
_BUSY_SECONDS = 0.1  # a page that takes longer to answer us is computing
_QUIET_SECONDS = 0.4
# Some scripts never rest. For so many seconds their page's text must have stayed the same.
_PATIENCE = {"waiting": 3.0, "working": 8.0}
_PATIENCE_FOR_A_CHANGE = 1.5
_SETTLING_SHARE = 0.7  # of the time limit. A page whose text keeps changing is then taken as it is.
_LEFT_OUT_HEADERS = ("Etag", "Last-Modified", "Content-Length")  # they say nothing of what scripts fetch


class Tab:
    def __init__(self, page: Page, relay: Relay, clock: ScriptClock, max_bytes: int) -> None:
        self._page, self.relay = page, relay
        self._clock, self._max_bytes = clock, max_bytes
        self._text: object = 0  # a hash of it, when the page last came to rest

    async def load(self, url: str, reply: Reply | None = None) -> None:
        """`reply` is the URL's, if that has been fetched."""
        self.relay.expect(url, reply)
        self.begin_action()
        try:
            await self._page.goto(url, wait_until="commit")
        except Error:
            if self.relay.failures:
                raise self.relay.failures[-1][1] from None
            raise
        await self.settle()

    def begin_action(self) -> None:
        """It has its own time and requests."""
        self._clock.restart()
        self.relay.restart()

    async def settle(self, *, expects_change: bool = True) -> bool:
        """Wait until the page is at rest. Returns whether its text has changed."""
        before, clock = self._text, self._clock
        changed_at = active_at = clock.seconds
        while clock.seconds < _SETTLING_SHARE * clock.limit:
            await asyncio.sleep(_POLL_SECONDS)
            asked_at, (text, activity) = clock.seconds, await self._activity()
            now = clock.seconds
            if is_busy := now - asked_at > _BUSY_SECONDS:  # that uses up no patience
                changed_at += now - asked_at
            if text != self._text:
                self._text, changed_at = text, now
            if activity != "idle" or is_busy:
                active_at = now
            is_quiet = now - max(changed_at, active_at, clock.answered_at) >= _QUIET_SECONDS
            is_early = expects_change and text in (before, 0) and now - changed_at < _PATIENCE_FOR_A_CHANGE
            is_overdue = now - changed_at >= _PATIENCE.get(activity, _PATIENCE["waiting"])
            if not clock.waits and (is_overdue or (is_quiet and not is_early)):
                break
        if self.relay.fault:
            raise self.relay.fault
        return self._text != before

    async def reply(self) -> Reply:
        """The page as it is now shown, as if its server had sent that."""
        markup, document = await self._markup(""), self.relay.document
        if document is None or not is_web(self._page.url):
            raise FetchError("its scripts lead away from the web")
        headers = {name: each for name, each in document.headers.items() if name not in _LEFT_OUT_HEADERS}
        return replace(
            document,
            url=self._page.url,
            headers=headers | {"Content-Type": [b"text/html; charset=utf-8"]},
            body=_without_shell_title(markup.encode(errors="replace"), document.body),
            private_scope=self.relay.private_scope,
        )

    async def marked(self) -> str:
        """The page's markup, in which each control that can be used has a `MARK`."""
        return await self._markup(MARK)

    async def type(self, mark: str, text: str) -> None:
        """All at once, since each key may cost a request. Some pages listen only for keys."""
        await self._page.evaluate(_SELECT, int(mark))
        await (self._page.keyboard.insert_text(text) if text else self._page.keyboard.press("Delete"))
        await self._page.keyboard.press("End")

    async def press_enter(self) -> None:
        await self._page.keyboard.press("Enter")

    async def click(self, mark: str) -> None:
        await self._page.evaluate(f"(n) => {{ setTimeout(() => {_CONTROL}.click()) }}", int(mark))

    async def click_text(self, text: str) -> None:
        found = self._page.get_by_text(text).first
        if await found.count():
            await found.dispatch_event("click")

    async def scroll_to_end(self) -> None:
        await self._page.evaluate(_SCROLL)

    @property
    def url(self) -> str:
        return self._page.url

    async def _markup(self, mark: str) -> str:
        markup = str(await self._page.evaluate(_MARKUP, [self._max_bytes, mark]))
        if len(markup) > self._max_bytes:
            raise BadBodyError("its scripts make it larger than crawl.max_megabytes")
        return markup

    async def _activity(self) -> tuple[object, str]:
        try:
            text, activity = await self._page.evaluate(_ACTIVITY)
        except Error as error:
            if "navigat" not in error.message:
                raise
            return object(), "waiting"
        return text, str(activity)


@asynccontextmanager
async def open_tab(
    chromium: Chromium, rules: TabRules, cache: ReplyCache, agent: str, max_bytes: int
) -> AsyncIterator[Tab]:
    try:
        context = await chromium.new_context(agent)
        try:
            page = await _only_page(context)
            async with asyncio.timeout(None) as limit:
                clock = ScriptClock(limit)
                relay = Relay(page, rules, rules.cache or cache, clock)
                try:
                    await context.route("**", relay.handle)
                    yield Tab(page, relay, clock, max_bytes)
                finally:
                    clock.stop()
                    await relay.close()
        finally:
            with suppress(Error, TimeoutError):
                await asyncio.wait_for(context.close(), MAX_CLOSING_SECONDS)
    except TimeoutError as error:
        raise FetchError(f"its scripts ran for more than {clock.limit} seconds") from error
    except Error as error:
        cause = error.message.splitlines()[0].partition(": ")[2][:100]
        raise FetchError(f"the browser failed on it ({cause})", UrlState.POSTPONED) from error


def _without_shell_title(markup: bytes, shell: bytes) -> bytes:
    """A title that scripts have left alone is that of the whole application, so the headline says more."""
    title = _TITLE.search(shell)
    return markup.replace(title[0], b"", 1) if title and markup.count(b"<h1") == 1 else markup


async def _only_page(context: BrowserContext) -> Page:
    context.set_default_timeout(0)
    await context.add_init_script(_WATCH)
    page = await context.new_page()
    context.on("page", _close)
    return page


async def _close(popup: Page) -> None:
    with suppress(Error):
        await popup.close()
