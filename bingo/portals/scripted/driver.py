"""Working a page's search box in the browser, as a person would."""

import asyncio
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import asynccontextmanager
from typing import TYPE_CHECKING
from urllib.parse import unquote_plus

from lxml import etree

from bingo.extract.markup import parse
from bingo.fetch.browser import Browser
from bingo.fetch.browser.policy import MARK, TabRules
from bingo.fetch.errors import BudgetSpentError, FetchError, as_fetch_error
from bingo.model.frontier_entry import UrlState
from bingo.model.urls import join, without_anchor
from portal_wrapping import boxes

if TYPE_CHECKING:
    from bingo.fetch.browser.tab import Tab

Choice = Callable[[etree._Element], Sequence[etree._Element]]


class NoBoxError(FetchError):
    def __init__(self, url: str) -> None:
        super().__init__(f"{url} shows no search box", UrlState.REFUSED)


class BoxDriver:
    def __init__(self, tab: "Tab") -> None:
        self.tab = tab
        self._words = ""

    async def find(self) -> etree._Element:
        """The box, which a button may have to open first. Raises `NoBoxError`."""
        found = await self._shown(boxes.search_boxes)
        if not found and await self._press(boxes.search_buttons):
            found = await self._shown(boxes.search_boxes)
        if not found and await self.tab.settle():  # an application may show its frame first
            found = await self._shown(boxes.search_boxes)
        if not found:
            raise NoBoxError(self.tab.url)
        return found[0]

    async def type(self, words: str) -> bool:
        """Returns whether the page's text has changed."""
        box, self._words = await self.find(), words
        self.tab.begin_action()
        await self.tab.type(box.attrib[MARK], words)
        return await self.tab.settle()

    async def submit(self, *, has_reacted: bool) -> bool:
        """By the Enter key, or else by a button. `has_reacted` if typing alone has changed the page."""
        asked = len(self.tab.relay.exchanges)
        await self.tab.press_enter()
        has_changed = await self.tab.settle(expects_change=not has_reacted)
        if has_changed or has_reacted or len(self.tab.relay.exchanges) > asked:
            return has_changed
        return await self._press(boxes.search_buttons)

    def has_left(self, url: str) -> bool:
        """Whether it has gone from that page to one that is not about the search, such as the first hit's."""
        now = self.tab.url
        return without_anchor(now) != without_anchor(url) and self._words not in unquote_plus(now).lower()

    async def show_more(self) -> bool:
        """Lengthen the list, by a button or by scrolling to its end."""
        self.tab.begin_action()
        if await self._press(boxes.more_buttons):
            return True
        await self.tab.scroll_to_end()
        return await self.tab.settle(expects_change=False)

    async def has_next(self, number: int) -> bool:
        return bool(await self._shown(lambda tree: boxes.next_buttons(tree, number)))

    async def turn(self, number: int) -> bool:
        """From page `number` to the next."""
        self.tab.begin_action()
        return await self._press(lambda tree: boxes.next_buttons(tree, number))

    async def open_hit(self, title: str) -> str | None:
        """The address to which a click on its title leads, if any."""
        before = self.tab.url
        self.tab.begin_action()
        await self.tab.click_text(title)
        await self.tab.settle()
        return self.tab.url if self.tab.url != before else None

    async def _press(self, choose: Choice) -> bool:
        if not (found := await self._shown(choose)):
            return False
        await self.tab.click(found[0].attrib[MARK])
        return await self.tab.settle()

    async def _shown(self, choose: Choice) -> list[etree._Element]:
        markup = await self.tab.marked()
        found = await asyncio.to_thread(lambda: choose(parse(markup)))
        return [one for one in found if MARK in one.attrib and self._stays(one.get("href"))]

    def _stays(self, href: str | None) -> bool:
        """A link that says "next" may lead to the next chapter, and not to further hits."""
        if href is None or not (target := join(self.tab.url, href)):
            return True
        is_here = _without_arguments(target) == _without_arguments(self.tab.url)
        return is_here or (bool(self._words) and self._words.lower() in unquote_plus(target).lower())


def _without_arguments(url: str) -> str:
    """A route stays, since it names another page."""
    return "#".join(part.partition("?")[0] for part in without_anchor(url).split("#", 1))


@asynccontextmanager
async def driving(browser: Browser, rules: TabRules, url: str) -> AsyncIterator[BoxDriver]:
    """Raises `FetchError`."""
    with as_fetch_error("its search box could not be used"):
        async with browser.tab(rules) as tab:
            try:
                await tab.load(url)
                yield BoxDriver(tab)
            except NoBoxError:
                if not tab.relay.is_cut_short:
                    raise
        if tab.relay.is_cut_short:
            raise BudgetSpentError
