"""Typing a probe into a search box, and watching what its page asks and shows."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

from bingo.extract.markup import parse
from bingo.extract.readers.text import decode_text
from bingo.model.http import Reply
from bingo.portals.html.controls import NONSENSE
from bingo.portals.scripted.driver import BoxDriver, call_of
from bingo.portals.scripted.session import PortalBrowser
from portal_wrapping.boxes import is_search
from portal_wrapping.endpoints.calls import Call, load_json
from portal_wrapping.endpoints.endpoint import Endpoint, WordSlot, asks_for, word_slots
from portal_wrapping.endpoints.layout import own_fields, text_of
from portal_wrapping.endpoints.links import learn_link
from portal_wrapping.endpoints.recognition import ShownPage, recognise

if TYPE_CHECKING:
    from bingo.fetch.browser.relay import Exchange


@dataclass(frozen=True)
class Sighting:
    """A request for the word, whose JSON holds what the page then shows."""

    endpoint: Endpoint
    data: Any
    second: Call | None = None  # when the page was to show more

    @property
    def size(self) -> int:
        return len(self.endpoint.layout.items(self.data))


@dataclass(frozen=True)
class Observation:
    word: str
    shown: Reply
    served: str  # the page that is shown, as its server sent it
    has_asked: bool  # for JSON, with the word
    sighting: Sighting | None

    @property
    def html(self) -> str:
        return self.shown.body.decode()


class BoxWatcher:
    """Watch the `NONSENSE` first. It shows where requests carry the words, as no real word can."""

    def __init__(self, browser: PortalBrowser) -> None:
        self.needs_enter = True
        self.is_held_back = False  # a POST that looks like the search was not sent
        self.start_page = ""  # before anything is typed
        self._browser = browser
        self._slots: list[tuple[WordSlot, ...]] = []

    async def watch(self, word: str) -> Observation:
        async with self._browser.opened(word) as driver:
            self.start_page = self.start_page or (await driver.tab.reply()).body.decode()
            self._note_held_back(driver, word)
            if await self._search(driver, word):
                return await self._observe(driver, word)
        self.needs_enter = False
        return await self.watch(word)

    async def with_link(self, sighting: Sighting) -> Sighting:
        """Where hits are no links, a click on one may show its address."""
        endpoint, layout = sighting.endpoint, sighting.endpoint.layout
        record = own_fields(layout.items(sighting.data)[:2][-1])
        async with self._browser.opened(endpoint.probe) as driver:
            await self._search(driver, endpoint.probe)
            url = await driver.open_hit(text_of(record.get(layout.title, "")))
        link = learn_link([record], [[url]], endpoint.base) if url else ()
        return (
            replace(sighting, endpoint=replace(endpoint, layout=replace(layout, link=link, key=())))
            if link
            else sighting
        )

    async def _search(self, driver: BoxDriver, word: str) -> bool:
        """False if the Enter key has led away from the hits that typing had shown."""
        has_reacted, url = await driver.type(word), driver.tab.url
        if self.needs_enter:
            await driver.submit(has_reacted=has_reacted)
        return not (self.needs_enter and has_reacted and driver.has_left(url))

    def _note_held_back(self, driver: BoxDriver, word: str) -> None:
        unsent = (one.request for one in driver.tab.relay.exchanges if one.reply is None)
        self.is_held_back |= any(one.method == "POST" and is_search(call_of(one), word) for one in unsent)

    async def _observe(self, driver: BoxDriver, word: str) -> Observation:
        relay, shown = driver.tab.relay, await driver.tab.reply()
        exchanges, document = list(relay.exchanges), relay.document or shown
        if word == NONSENSE:
            self._slots = list(filter(None, (word_slots(call_of(one.request), word) for one in exchanges)))
        self._note_held_back(driver, word)
        answers = self._answers(exchanges, word)
        sighting = await asyncio.to_thread(_best, answers, shown, word)
        if sighting:
            sighting = replace(sighting, second=await self._second(driver, sighting.endpoint, word))
        served = decode_text(document.body, document.content_type)[1]
        return Observation(word, shown, served, bool(answers), sighting)

    def _answers(
        self, exchanges: Sequence["Exchange"], word: str
    ) -> list[tuple[Call, tuple[WordSlot, ...], Any]]:
        answered = [
            (call_of(one.request), one.reply) for one in exchanges if one.reply and one.reply.status == 200
        ]
        fitting = (
            (call, max((one for one in self._slots if asks_for(call, one, word)), key=len, default=()), reply)
            for call, reply in answered
        )
        found = ((call, slots, load_json(reply.body)) for call, slots, reply in fitting if slots)
        return [each for each in found if isinstance(each[2], dict | list)]

    async def _second(self, driver: BoxDriver, endpoint: Endpoint, word: str) -> Call | None:
        """A list that is too short to fill the window may have asked for its second page already."""
        earlier = list(driver.tab.relay.exchanges)

        def further() -> Call | None:
            calls = (call_of(one.request) for one in (*earlier, *driver.tab.relay.exchanges) if one.reply)
            own = (one for one in calls if one != endpoint.call and asks_for(one, endpoint.slots, word))
            return next((one for one in own if _is_alike(one, endpoint.call)), None)

        if not (await driver.show_more() and further()):
            earlier += driver.tab.relay.exchanges
            await driver.turn(1)
        return further()


def _best(
    answers: Sequence[tuple[Call, tuple[WordSlot, ...], Any]], shown: Reply, word: str
) -> Sighting | None:
    """Of one endpoint's pages, the first."""
    if not answers or word == NONSENSE:
        return None
    page = ShownPage(parse(shown.body.decode()), shown.url, word)
    found = [(call, slots, data, one) for call, slots, data in answers if (one := recognise(data, page))]
    if not found:
        return None
    best = max(found, key=lambda each: each[3].letters)
    alike = (
        each
        for each in found
        if _is_alike(each[0], best[0]) and each[3].layout.records == best[3].layout.records
    )
    call, slots, data, recognition = next(alike)
    return Sighting(Endpoint(call, slots, recognition.layout, page.base, word), data)


def _is_alike(one: Call, other: Call) -> bool:
    """Whether both go to one endpoint, which may have the number of the page in its path."""
    paths = (each.url.partition("?")[0].rstrip("0123456789/").removesuffix("/page") for each in (one, other))
    return one.method == other.method and len(set(paths)) == 1
