"""One worker's part in a run, from the examples to the end. A harvest is a run that follows no links."""

import asyncio
import contextlib
import time
from collections.abc import Callable, Iterable

from bingo.crawl.readers import BatchReader
from bingo.crawl.seeds import SeedLoader, Seeds, stored_seeds
from bingo.errors import BingoError
from bingo.fetch.rendering import RenderingFetcher
from bingo.ingest.records import RecordWriter
from bingo.learning.classifier import TopicClassifier
from bingo.learning.record_classifier import RecordClassifier
from bingo.learning.thread import in_training_thread
from bingo.model.document import ParsedDocument
from bingo.model.http import RequestKind
from bingo.portals.details.crawled import CrawledPages
from bingo.portals.discovery import PortalDiscovery
from bingo.portals.harvest.scheduler import PortalHarvest
from bingo.portals.harvest.upkeep import HarvestOptions
from bingo.project import Project
from bingo.run.embedding import EmbeddingJob
from bingo.run.focused import FocusedCrawl
from bingo.run.progress import EndReason, Progress
from bingo.run.session import WorkerMode, WorkerSession
from bingo.store.content.models import Phase
from bingo.store.portals import portals
from bingo.store.portals.portals import Portal

_TICK_SECONDS = 0.25
_SHORTEST_PAUSE = 0.005


class RunLoop:
    def __init__(
        self,
        project: Project,
        fetcher: RenderingFetcher,
        mode: WorkerMode = WorkerMode.START | WorkerMode.ALONE,
        seconds: float | None = None,
        report: Callable[[Progress], None] | None = None,
    ) -> None:
        """A run that it starts ends after `seconds`."""
        self._project, self._fetcher, self._budget = project, fetcher, fetcher.gates.budget
        self._may_join, self._on_progress = WorkerMode.JOIN in mode, report
        self._session = WorkerSession(project, fetcher.gates, mode, seconds)
        self._discovery = PortalDiscovery(project, fetcher)
        self._embedding = EmbeddingJob(project)
        self._changed = asyncio.Event()
        self._crawl: FocusedCrawl | None = None
        self._crawled: CrawledPages | None = None

    async def crawl(self, reader: BatchReader) -> None:
        """Only the project's own crawl reads the examples, and holds its lock."""
        project, settings = self._project, self._project.settings.crawl
        with contextlib.nullcontext() if self._may_join else project.lock(), self._session as session:
            self._budget.set_revisit_share(settings.revisit_share)
            self._report()
            await self._embedding.open()
            if settings.warc:
                self._fetcher.archive_to(project.path(settings.warc), session.worker)
            if not (seeds := await session.unless_stopped(self._seeds(settings.start))):
                return
            crawl = FocusedCrawl(seeds, session, self._fetcher, self._note_pages, self._changed.set, reader)
            self._crawl, classifier = crawl, RecordClassifier(seeds.classifier)
            writer = RecordWriter(project, classifier, crawl.follow_records, session.id)
            self._crawled = CrawledPages(writer)
            await self._loop(writer, HarvestOptions())
            crawl.finish()
            await self._crawled.close()
            self._check_reached_any(seeds, crawl)
            if session.outcome is not EndReason.STOPPED and not session.step_down():
                await session.unless_stopped(in_training_thread(crawl.retrainer.conclude))
                await self._finish_vectors()

    async def harvest(self, options: HarvestOptions) -> list[Portal]:
        """With topics it takes what fits them, and without it takes everything. Returns the portals asked."""
        project, classifier = self._project, None
        with project.lock(), self._session as session:
            session.enter_phase(Phase.HARVESTING)
            await self._embedding.open()
            if project.tree.topics:
                if not (seeds := await session.unless_stopped(self._seeds([]))):
                    return []
                classifier = RecordClassifier(seeds.classifier)
            asked = await self._loop(RecordWriter(project, classifier, run_id=session.id), options)
            await self._finish_vectors()
        return project.store.retry_transaction(lambda db: portals.load(db, asked))

    def _note_pages(self, pages: Iterable[ParsedDocument]) -> None:
        self._discovery.scan(listed := list(pages))
        if self._crawled:
            self._crawled.add(listed)

    async def _seeds(self, start: list[str]) -> Seeds:
        project, session = self._project, self._session
        if not self._may_join:
            return await SeedLoader(project, self._fetcher, session.id, self._discovery.scan).load(start)
        while session.phase is Phase.EXAMPLES and not session.leads:
            session.check()
            await asyncio.sleep(_TICK_SECONDS)
        return stored_seeds(project, await in_training_thread(TopicClassifier.latest, project))

    async def _loop(self, writer: RecordWriter, options: HarvestOptions) -> list[int]:
        """Returns the ids of the portals that were harvested."""
        fetcher = self._fetcher
        harvest = PortalHarvest(fetcher, fetcher.gates, self._discovery, writer, self._changed.set, options)
        embedding = asyncio.create_task(self._embedding.keep_up(lambda: self._session.leads))
        try:
            await self._session.unless_stopped(harvest.open())
            while self._step(harvest):
                await self._pause()
            done = EndReason.EXHAUSTED if self._crawl else EndReason.HARVESTED
            self._session.end(done if self._budget.left > 0 else EndReason.BUDGET)
        finally:
            embedding.cancel()
            if self._crawl:
                self._crawl.stop_fetching()
            await harvest.close()
        return harvest.asked

    async def _finish_vectors(self) -> None:
        """A run that is stopped or out of time leaves the rest to the next one."""
        if self._session.outcome not in (EndReason.STOPPED, EndReason.TIME):
            await self._session.unless_stopped(self._embedding.finish(self._report))

    def _step(self, harvest: PortalHarvest) -> bool:
        """Do what is due. False when this worker's part is over."""
        budget, crawl = self._budget, self._crawl
        self._session.check()
        if crawl:
            crawl.step(harvest)
        if self._crawled:
            self._crawled.step()
        harvest.step(link_yield=crawl.links.filed / max(crawl.links.pages, 1) if crawl else 0)
        self._report()
        is_busy = bool(harvest.is_busy or (crawl and crawl.is_busy) or (budget.left > 0 and budget.active))
        awaits_others = crawl and crawl.coordinator.awaits_others(is_idle=not is_busy) and budget.left > 0
        return self._session.outcome is not EndReason.STOPPED and bool(is_busy or awaits_others)

    async def _pause(self) -> None:
        """Until something has happened, or a host's delay has ended."""
        pacer = self._fetcher.gates.pacer
        pacer.forget_past()
        seconds = min([_TICK_SECONDS, *(until - time.time() for until in pacer.waits().values())])
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(max(seconds, _SHORTEST_PAUSE)):
                await self._changed.wait()
        self._changed.clear()

    def _report(self) -> None:
        if self._on_progress:
            session, budget, filed = (
                self._session,
                self._budget,
                self._crawl.links.filed if self._crawl else 0,
            )
            counts = (budget.total, budget.limit, session.pages, filed)
            self._on_progress(Progress(session.phase, *counts, self._embedding.progress))

    def _check_reached_any(self, seeds: Seeds, crawl: FocusedCrawl) -> None:
        links, asked_portals = crawl.links, self._budget.spent[RequestKind.PORTALS]
        down = sorted(seeds.hosts & links.unavailable.keys())
        if down and not (links.replies or self._session.all_pages or asked_portals or seeds.fetched):
            raise BingoError(f"No page could be fetched. {down[0]}: {links.unavailable[down[0]]}.")
