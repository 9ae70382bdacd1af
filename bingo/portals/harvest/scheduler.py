"""The portal side of a run: portals are probed, and the best are harvested."""

import asyncio
import contextlib
import math
from collections import deque
from collections.abc import Callable, Coroutine
from typing import Any

from bingo.fetch.errors import BudgetSpentError, FetchError
from bingo.fetch.gates import Gates
from bingo.fetch.rendering import RenderingFetcher
from bingo.ingest.records import RecordWriter
from bingo.ingest.refiling import refile_records
from bingo.learning.classifier import TopicClassifier
from bingo.learning.thread import in_training_thread
from bingo.model.frontier_entry import UrlState
from bingo.model.http import RequestKind
from bingo.portals import registry
from bingo.portals.discovery import PortalDiscovery
from bingo.portals.harvest.harvester import ONLY_LINKED
from bingo.portals.harvest.queue import PortalQueue, QueuedPortal
from bingo.portals.harvest.topics import TopicFit, TopicWords, topic_words
from bingo.portals.harvest.upkeep import HarvestOptions
from bingo.portals.kinds import HarvestJob, SourceFactory
from bingo.portals.ontologies import Ontologies
from bingo.portals.source import ProbeResult, RejectedError, UninvitedError
from bingo.store.portals import portals
from bingo.store.portals.portals import Portal, PortalState

_MAX_TASKS = 4
_MAX_ACTIVE = 16
_WORTH_RUNNING = 0.25  # of the yield of the best portal
_PROBING_SHARE = 0.07
_FREE_PROBES = 10
_RECORD_WORTH = 0.2  # against a filed page
_SHARES = (0.05, 0.6)
_WINDOW = 40


class PortalHarvest:
    """Driven by `step`, which starts whatever is due and never waits. `wake` asks for the next step."""

    def __init__(
        self,
        fetcher: RenderingFetcher,
        gates: Gates,
        discovery: PortalDiscovery,
        writer: RecordWriter,
        wake: Callable[[], None],
        options: HarvestOptions,
    ) -> None:
        self.asked: list[int] = []  # the ids of the portals that were harvested
        self._project, self._budget = writer.project, gates.budget
        self._discovery, self._writer, self._classifier, self._wake = (
            discovery,
            writer,
            writer.classifier,
            wake,
        )
        self._browser, self._options = fetcher.browser, options
        self._ontologies = Ontologies(self._project, fetcher)
        self._sources = SourceFactory(self._project, fetcher)
        self._words: asyncio.Task[list[TopicWords]] | None = None
        self._tasks: dict[asyncio.Task[None], HarvestJob | None] = {}
        self._active: list[HarvestJob] = []
        self._queue = PortalQueue(self._project, gates.leases.claim, options.only)
        self._proven_requests = 0  # to portals that have brought something, and are done
        self._gains: deque[int] = deque(maxlen=_WINDOW)
        first_model_id = self._classifier.classifier.version.first_id if self._classifier else 0
        self._project.store.retry_transaction(lambda db: portals.clear_off_topic(db, first_model_id))

    @property
    def is_busy(self) -> bool:
        return bool(self._tasks)

    async def open(self) -> None:
        if self._classifier:
            await in_training_thread(refile_records, self._classifier)

    def refocus(self, classifier: TopicClassifier) -> None:
        """Classify records by a newer model from now on."""
        assert self._classifier
        self._classifier.adopt(classifier)

    def reconsider(self) -> None:
        """Other workers may have found portals, or left their hosts to this one."""
        self._queue.invalidate()

    def step(self, link_yield: float = 0.0) -> None:
        """`link_yield` is how many pages the link crawl files for each request."""
        budget = self._budget
        for task in [task for task in self._tasks if task.done()]:
            del self._tasks[task]
            task.result()
        if self._discovery.take_news():
            self._queue.invalidate()
        self._retire()
        self._share(link_yield)
        while len(self._tasks) < min(_MAX_TASKS, budget.left) and not budget.is_ahead(RequestKind.PORTALS):
            if not self._start():
                break
        budget.set_active(RequestKind.PORTALS, bool(self._tasks or self._active))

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
        links_are_done = RequestKind.LINKS not in self._budget.active
        used = self._probes() / (_FREE_PROBES + _PROBING_SHARE * self._budget.total)
        has_room = len(self._active) < _MAX_ACTIVE and None not in self._tasks.values()
        if has_room and (used <= 1 or links_are_done) and self._discovery.descriptions:
            self._run(self._read_description())
        elif has_room and (queued := self._queue.pop(self._budget.total, used, links_are_done)):
            self._run(self._admit(queued))
        elif harvester := self._best():
            self._run(self._harvest(harvester), harvester)
        else:
            return False
        return True

    def _best(self) -> HarvestJob | None:
        best = max(self._idle(), key=lambda each: each.expected_gain or 0, default=None)
        proven = (each.expected_gain or 0 for each in self._active if each.gained)
        bar = _WORTH_RUNNING * max(filter(math.isfinite, proven), default=0)
        return best if best and (best.expected_gain or 0) >= bar else None

    def _idle(self) -> list[HarvestJob]:
        return [each for each in self._active if each not in self._tasks.values()]

    def _run(self, job: Coroutine[Any, Any, None], harvester: HarvestJob | None = None) -> None:
        task = asyncio.create_task(job)
        task.add_done_callback(lambda _: self._wake())
        self._tasks[task] = harvester

    async def _read_description(self) -> None:
        await self._discovery.read_description()
        self._queue.invalidate()

    async def _admit(self, queued: QueuedPortal) -> None:
        classifier = self._classifier
        if classifier and queued.needs_probe and not await self._passes_probe(queued):
            return
        if not (portal := await self._prepared(queued)):
            return
        fit = None
        mapping = await self._ontologies.mapping(portal)
        if classifier:
            self._words = self._words or asyncio.create_task(
                topic_words(classifier.classifier, self._ontologies)
            )
            fit = TopicFit(classifier, portal, mapping, await self._words)
        parts = (portal, self._writer, self._budget, fit, self._options)
        self._active.append(await asyncio.to_thread(self._sources.harvester, *parts))
        self.asked.append(portal.id)

    async def _prepared(self, queued: QueuedPortal) -> Portal | None:
        """The search of a large site that needs no browser otherwise is not worth starting one."""
        may_browse = self._browser.has_started or not queued.is_on_large_site
        try:
            portal = await self._sources.prepare(queued.portal, may_browse=may_browse)
        except (BudgetSpentError, RejectedError):
            portal = queued.portal
        except FetchError as error:
            mark = "suspended" if isinstance(error, UninvitedError) else "problem"
            registry.mark(self._project, portal := queued.portal, **{mark: str(error)})
        else:
            if registry.state(self._project, portal) is not PortalState.CANDIDATE:
                return portal
        self.asked.append(portal.id)
        return None

    async def _passes_probe(self, queued: QueuedPortal) -> bool:
        try:
            result = await self._sources.probe(queued.portal)
        except RejectedError:
            return False
        except FetchError as error:
            if error.state is UrlState.REFUSED:
                registry.mark(self._project, queued.portal, problem=str(error))
                return False
            result = ProbeResult.NOTHING
        if result is ProbeResult.KNOWN_PAGES:
            registry.mark(self._project, queued.portal, suspended=ONLY_LINKED)
        elif result is ProbeResult.NOTHING:
            self._queue.defer(queued)
        return result is ProbeResult.NEW_PAGES

    async def _harvest(self, harvester: HarvestJob) -> None:
        before = harvester.gained
        await harvester.step()
        self._gains.append(harvester.gained - before)
        if harvester.expected_gain is None:
            await harvester.close()

    def _retire(self) -> None:
        for harvester in [each for each in self._idle() if each.expected_gain is None]:
            self._active.remove(harvester)
            self._proven_requests += harvester.requests if harvester.is_proven else 0

    def _probes(self) -> int:
        """Requests so far to portals that have brought nothing."""
        proven = sum(each.requests for each in self._active if each.is_proven)
        return self._budget.spent[RequestKind.PORTALS] - self._proven_requests - proven

    def _share(self, link_yield: float) -> None:
        if len(self._gains) >= _WINDOW / 4:
            own = _RECORD_WORTH * sum(self._gains) / len(self._gains)
            least, most = _SHARES
            self._budget.set_portal_share(min(max(own / (own + link_yield or 1), least), most))
