"""The Deep-Web side of a run: forms are registered, portals are probed, and the best are harvested."""

import asyncio
import contextlib
import math
from collections import deque
from collections.abc import Callable, Coroutine
from typing import Any

from bingo.fetch.budget import RequestKind
from bingo.fetch.errors import FetchError
from bingo.fetch.http import Web
from bingo.ingest.records import RecordWriter
from bingo.ingest.refiling import refile_records
from bingo.learning.classifier import TopicClassifier
from bingo.learning.thread import in_training_thread
from bingo.model.frontier_entry import UrlState
from bingo.portals import registry
from bingo.portals.discovery import PortalDiscovery
from bingo.portals.harvest.harvester import ONLY_LINKED, Harvester
from bingo.portals.harvest.queue import PortalQueue, QueuedPortal
from bingo.portals.harvest.topics import TopicFit, TopicWords, topic_words
from bingo.portals.html.probe import ProbeResult, probe
from bingo.portals.html.session import RejectedError
from bingo.portals.ontologies import Ontologies
from bingo.store.portals import portals
from bingo.store.portals.portals import Portal

_MOST_TASKS = 4
_MOST_ACTIVE = 16
_WORTH_RUNNING = 0.25  # beside the portal with the best yield
_PROBING_SHARE = 0.07
_FREE_PROBES = 10
_RECORD_WORTH = 0.2  # against a filed page
_SHARES = (0.05, 0.6)
_WINDOW = 40


class PortalHarvest:
    """Driven by `tick`, which starts whatever is due and never waits. `wake` asks for the next tick."""

    def __init__(
        self,
        web: Web,
        discovery: PortalDiscovery,
        shelf: RecordWriter,
        wake: Callable[[], None],
        only: Portal | None = None,
    ) -> None:
        self.asked: list[int] = []  # the ids of the portals that were harvested
        self._shelf = shelf
        self._web, self._wake = web, wake
        self._ontologies = Ontologies(web.project, web)
        self._discovery = discovery
        self._words: asyncio.Task[list[TopicWords]] | None = None
        self._tasks: dict[asyncio.Task[None], Harvester | None] = {}
        self._active: list[Harvester] = []
        self._queue = PortalQueue(web.project, web.territory.claim, only)
        self._paid = 0  # requests to portals that have proved their worth, and are done
        self._gains: deque[int] = deque(maxlen=_WINDOW)
        teaching = shelf.judge.classifier.version.first_id if shelf.judge else 0
        web.project.store.retry_transaction(lambda db: portals.reconsider(db, teaching))

    @property
    def is_busy(self) -> bool:
        return bool(self._tasks)

    async def open(self) -> None:
        if self._shelf.judge:
            await in_training_thread(refile_records, self._shelf.judge)

    def refocus(self, classifier: TopicClassifier) -> None:
        """Judge records by a newer model from now on."""
        assert self._shelf.judge
        self._shelf.judge.classifier = classifier

    def reconsider(self) -> None:
        """Other workers may have found portals, or left their hosts to this one."""
        self._queue.is_stale = True

    def tick(self, link_yield: float = 0.0) -> None:
        """`link_yield` is how many pages the link crawl files for each request."""
        budget = self._web.budget
        for task in [task for task in self._tasks if task.done()]:
            del self._tasks[task]
            task.result()
        if self._discovery.has_news:
            self._discovery.has_news, self._queue.is_stale = False, True
        self._retire()
        self._share(link_yield)
        while len(self._tasks) < min(_MOST_TASKS, budget.left) and not budget.is_ahead(RequestKind.PORTALS):
            if not self._start():
                break
        (budget.at_work.add if self._tasks or self._active else budget.at_work.discard)(RequestKind.PORTALS)

    async def close(self) -> None:
        """Break off the requests under way, and keep the pages that have come."""
        for task in self._tasks:
            task.cancel()
        for task in self._tasks:
            with contextlib.suppress(asyncio.CancelledError):
                await task
        for harvester in self._active:
            await harvester.close()

    def _start(self) -> bool:
        links_rest = RequestKind.LINKS not in self._web.budget.at_work
        used = self._probes() / (_FREE_PROBES + _PROBING_SHARE * self._web.budget.total)
        has_room = len(self._active) < _MOST_ACTIVE and None not in self._tasks.values()
        if has_room and (used <= 1 or links_rest) and self._discovery.descriptions:
            self._run(self._read_description())
        elif has_room and (prospect := self._queue.pop(self._web.budget.total, used, links_rest)):
            self._run(self._admit(prospect))
        elif harvester := self._best():
            self._run(self._step(harvester), harvester)
        else:
            return False
        return True

    def _best(self) -> Harvester | None:
        best = max(self._idle(), key=lambda each: each.expected or 0, default=None)
        paying = (each.expected or 0 for each in self._active if each.gained)
        bar = _WORTH_RUNNING * max(filter(math.isfinite, paying), default=0)
        return best if best and (best.expected or 0) >= bar else None

    def _idle(self) -> list[Harvester]:
        return [each for each in self._active if each not in self._tasks.values()]

    def _run(self, job: Coroutine[Any, Any, None], harvester: Harvester | None = None) -> None:
        task = asyncio.create_task(job)
        task.add_done_callback(lambda _: self._wake())
        self._tasks[task] = harvester

    async def _read_description(self) -> None:
        await self._discovery.read_description()
        self._queue.is_stale = True

    async def _admit(self, prospect: QueuedPortal) -> None:
        portal, judge = prospect.portal, self._shelf.judge
        if judge and prospect.needs_sounding and not await self._sounds_deep(prospect):
            return
        focus = None
        mapping = await self._ontologies.mapping(portal)
        if judge:
            self._words = self._words or asyncio.create_task(topic_words(judge.classifier, self._ontologies))
            focus = TopicFit(judge, portal, mapping, await self._words)
        harvester = await asyncio.to_thread(Harvester, self._web, self._shelf, portal, focus)
        self._active.append(harvester)
        self.asked.append(portal.id)

    async def _sounds_deep(self, prospect: QueuedPortal) -> bool:
        try:
            echo = await probe(self._web, prospect.portal)
        except RejectedError:
            return False
        except FetchError as error:
            if error.state is UrlState.REFUSED:
                registry.mark(self._web.project, prospect.portal, problem=str(error))
                return False
            echo = ProbeResult.NOTHING
        if echo is ProbeResult.KNOWN_PAGES:
            registry.mark(self._web.project, prospect.portal, suspended=ONLY_LINKED)
        elif echo is ProbeResult.NOTHING:
            self._queue.defer(prospect)
        return echo is ProbeResult.NEW_PAGES

    async def _step(self, harvester: Harvester) -> None:
        before = harvester.gained
        await harvester.step()
        self._gains.append(harvester.gained - before)
        if harvester.expected is None:
            await harvester.close()

    def _retire(self) -> None:
        for harvester in [each for each in self._idle() if each.expected is None]:
            self._active.remove(harvester)
            self._paid += harvester.session.requests if harvester.is_proven else 0

    def _probes(self) -> int:
        """Requests so far to portals that have brought nothing."""
        paying = sum(each.session.requests for each in self._active if each.is_proven)
        return self._web.budget.spent[RequestKind.PORTALS] - self._paid - paying

    def _share(self, link_yield: float) -> None:
        if len(self._gains) >= _WINDOW / 4:
            own = _RECORD_WORTH * sum(self._gains) / len(self._gains)
            least, most = _SHARES
            self._web.budget.portal_share = min(max(own / (own + link_yield or 1), least), most)
