"""Typing a probe into a search box, and watching what its page asks and shows."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

from bingo.extract.markup import parse
from bingo.extract.readers.text import decode_text
from bingo.fetch.browser.policy import call_of
from bingo.model.http import Reply
from bingo.model.urls import host_of
from bingo.portals.html.controls import NONSENSE
from bingo.portals.scripted.driver import BoxDriver
from bingo.portals.scripted.opening import PortalBrowser
from portal_wrapping.endpoints.calls import Call, load_json
from portal_wrapping.endpoints.endpoint import Endpoint, WordSlot, asks_for, word_slots
from portal_wrapping.endpoints.layout import own_fields, text_of
from portal_wrapping.endpoints.links import learn_link
from portal_wrapping.endpoints.purpose import is_search
from portal_wrapping.endpoints.recognition import ShownPage, recognise

if TYPE_CHECKING:
    from bingo.fetch.browser.relay import Exchange, Relay

_FORBIDDEN = (401, 403)


@dataclass(frozen=True)
class _Answer:
    call: Call
    slots: tuple[WordSlot, ...]
    data: Any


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
        self.obstacle = ""  # a request of the page that has come to nothing, and why
        self.start_page = ""  # before anything is typed
        self._browser = browser
        self._slots: list[tuple[WordSlot, ...]] = []
        self._empty: list[_Answer] = []  # to the `NONSENSE`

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
        linked = replace(layout, link=link, key=()) if link else layout
        return replace(sighting, endpoint=replace(endpoint, layout=linked))

    async def _search(self, driver: BoxDriver, word: str) -> bool:
        """False if the Enter key has led away from the hits that typing had shown."""
        has_reacted, url = await driver.type(word), driver.tab.url
        if self.needs_enter:
            await driver.submit(has_reacted=has_reacted)
        return not (self.needs_enter and has_reacted and driver.has_left(url))

    def _note_held_back(self, driver: BoxDriver, word: str) -> None:
        """Any other word may stand in a request by chance."""
        unsent = (call_of(one.request) for one in driver.tab.relay.exchanges if one.reply is None)
        if word == NONSENSE:
            self.is_held_back |= any(one.method == "POST" and is_search(one, word) for one in unsent)

    async def _observe(self, driver: BoxDriver, word: str) -> Observation:
        relay, shown = driver.tab.relay, await driver.tab.reply()
        exchanges, document = list(relay.exchanges), relay.document or shown
        if word == NONSENSE:
            self._slots = list(filter(None, (word_slots(call_of(one.request), word) for one in exchanges)))
        self._note_held_back(driver, word)
        answers, served = self._answers(exchanges, word), decode_text(document.body, document.content_type)[1]
        if word == NONSENSE:
            self._empty, self.obstacle = answers, _obstacle(relay, shown.url)
            return Observation(word, shown, served, bool(answers), None)
        sighting = await asyncio.to_thread(self._best, answers, shown, word)
        if sighting:
            sighting = replace(sighting, second=await self._second(driver, sighting.endpoint, word))
        return Observation(word, shown, served, bool(answers), sighting)

    def _answers(self, exchanges: Sequence["Exchange"], word: str) -> list[_Answer]:
        found = []
        for call, reply in ((call_of(one.request), one.reply) for one in exchanges):
            slots = max((one for one in self._slots if asks_for(call, one, word)), key=len, default=())
            if slots and reply and reply.status == 200:
                found.append(_Answer(call, slots, load_json(reply.body)))
        return [each for each in found if isinstance(each.data, dict | list)]

    def _best(self, answers: Sequence[_Answer], shown: Reply, word: str) -> Sighting | None:
        """Of the endpoint whose answer the page shows most of, the first page."""
        page, found = ShownPage(parse(shown.body.decode()), shown.url, word), []
        for answer in answers:
            empty = next((one.data for one in self._empty if _is_alike(one.call, answer.call)), None)
            if recognition := recognise(answer.data, page, empty):
                endpoint = Endpoint(answer.call, answer.slots, recognition.layout, page.base, word)
                found.append((recognition.letters, replace(endpoint, scope=shown.private_scope), answer.data))
        if not found:
            return None
        best = max(found, key=lambda each: each[0])[1]
        alike = (Sighting(one, data) for _, one, data in found if _is_alike(one.call, best.call))
        return next(one for one in alike if one.endpoint.layout.records == best.layout.records)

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


def _obstacle(relay: "Relay", page: str) -> str:
    """The search itself is likeliest to matter, and then what the page needs of its own host."""
    causes = [(url, NONSENSE in url, str(error)) for url, error in relay.failures]
    for one in relay.exchanges:
        has_words = NONSENSE in one.request.url or NONSENSE.encode() in one.request.body
        if has_words and (one.reply is None or one.reply.status in _FORBIDDEN):
            cause = f"the server answered {one.reply.status}" if one.reply else "that may write"
            causes.append((one.request.url, True, cause))
    if not causes:
        return ""
    url, _, cause = max(causes, key=lambda each: (each[1], host_of(each[0]) == host_of(page)))
    return f"it asks for {url.partition('?')[0][:200]}, and {cause}"


def _is_alike(one: Call, other: Call) -> bool:
    """Whether both go to one endpoint, which may have the number of the page in its path."""
    paths = (each.url.partition("?")[0].rstrip("0123456789/").removesuffix("/page") for each in (one, other))
    return one.method == other.method and len(set(paths)) == 1
