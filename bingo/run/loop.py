"""One worker's part in a run, from the examples to the end."""

import asyncio
import contextlib
import time
from collections.abc import Callable

from bingo.crawl import seeds
from bingo.crawl.link_crawl import LinkCrawl
from bingo.crawl.visits import Answer, Meeting, Visit
from bingo.errors import BingoError
from bingo.fetch.archive import Archive
from bingo.fetch.budget import RequestKind
from bingo.fetch.http import Web
from bingo.ingest.records import RecordWriter
from bingo.learning.classifier import TopicClassifier
from bingo.learning.embeddings import embedder
from bingo.learning.record_classifier import RecordClassifier
from bingo.learning.thread import in_training_thread
from bingo.model.frontier_entry import FrontierEntry
from bingo.portals.discovery import PortalDiscovery
from bingo.portals.harvest.scheduler import PortalHarvest
from bingo.run.coordination import WorkerCoordinator
from bingo.run.phases import PhasePlan
from bingo.run.progress import EndReason, Progress
from bingo.run.retrainer import Retrainer
from bingo.run.session import WorkerMode, WorkerSession
from bingo.store import now
from bingo.store.content.models import Phase

_TICK_SECONDS = 0.25
_SHORTEST_PAUSE = 0.005


class Crawl:
    def __init__(
        self,
        web: Web,
        wake: Callable[[], None],
        report: Callable[[Progress], None],
        seconds: float | None,
        may: WorkerMode,
    ) -> None:
        """`wake` makes the engine ask for the next place. A run that it starts ends after `seconds`."""
        self.web = web
        self._wake, self._report, self._may = wake, report, may
        self._run = WorkerSession(web, may, seconds)
        self._changed = asyncio.Event()
        self._surface: LinkCrawl | None = None
        self._rounds: Retrainer | None = None

    async def run(self) -> int:
        """Returns the run's id. Only the project's own crawl reads the examples, and holds its lock."""
        with (
            self.web.project.lock() if self._may is WorkerMode.START else contextlib.nullcontext(),
            self._run as run,
        ):
            if deadline := run.tally.deadline:
                asyncio.get_running_loop().call_later(
                    (deadline - now()).total_seconds(), self.stop, EndReason.TIME
                )
            await self._crawl()
            if run.outcome is not EndReason.STOPPED and self._rounds and not run.step_down():
                await run.unless_stopped(in_training_thread(self._rounds.conclude))
        return run.id

    def stop(self, outcome: EndReason) -> None:
        self._run.end(outcome)
        self._changed.set()

    def next_place(self) -> FrontierEntry | None:
        surface, rounds = self._surface, self._rounds
        budget = self.web.budget
        if (
            not (surface and rounds)
            or budget.closed
            or budget.is_ahead(RequestKind.LINKS)
            or rounds.is_outrun
        ):
            return None
        entry = surface.next_place()
        if entry is None and surface.is_due:
            self._changed.set()
        return entry

    def conditions(self, entry: FrontierEntry) -> dict[str, str]:
        assert self._surface
        return self._surface.revisits.conditions(entry)

    def arrive(self, arrival: Visit | Answer) -> None:
        assert self._surface
        self._surface.arrive(arrival)
        is_last = not self._surface.is_fetching and (self.web.budget.left <= 0 or self.web.pacer.resting())
        if is_last or self._surface.is_due:
            self._changed.set()

    async def _crawl(self) -> None:
        web, project, run = self.web, self.web.project, self._run
        settings, forms = project.settings.crawl, PortalDiscovery(web)
        web.budget.revisit_share = settings.revisit_share
        self._report(self._progress())
        await asyncio.to_thread(embedder, project)  # a mistake in its setting costs no request
        if settings.warc:
            web.archive = Archive(project.path(settings.warc), run.worker, web.agent)
        if not (seeding := await run.unless_stopped(self._begin(forms.meet))):
            return
        run.phase = seeding.classifier.version.phase
        plan = PhasePlan(settings, seeding.hosts, web.budget.limit)
        team = WorkerCoordinator(run, web)
        rounds = self._rounds = Retrainer(seeding.classifier, run, plan, self._changed.set)
        surface = self._surface = LinkCrawl(web, run, seeding.classifier, plan.reach(run.phase), forms.meet)
        shelf = RecordWriter(project, RecordClassifier(seeding.classifier), surface.take_in, run.id)
        deep = PortalHarvest(web, forms, shelf, self._changed.set)
        try:
            await run.unless_stopped(deep.open())
            while self._step(surface, deep, rounds, team, plan):
                await self._pause()
        finally:
            await deep.close()
        surface.finish()
        down = sorted(seeding.hosts & surface.unavailable.keys())
        if down and not (
            surface.answers or run.all_pages or web.budget.spent[RequestKind.PORTALS] or seeding.fetched
        ):
            raise BingoError(f"No page could be fetched. {down[0]}: {surface.unavailable[down[0]]}.")

    async def _begin(self, meet: Meeting) -> seeds.Seeds:
        run, project = self._run, self.web.project
        if self._may is WorkerMode.START:
            return await seeds.load_seeds(self.web, run.id, project.settings.crawl.start, meet)
        while run.phase is Phase.EXAMPLES and not (run.leads or self.web.failure):
            await asyncio.sleep(_TICK_SECONDS)
        return seeds.stored_seeds(project, await in_training_thread(TopicClassifier.latest, project))

    def _step(
        self,
        surface: LinkCrawl,
        deep: PortalHarvest,
        rounds: Retrainer,
        team: WorkerCoordinator,
        plan: PhasePlan,
    ) -> bool:
        """Do what is due. False when this worker's part is over."""
        budget = self.web.budget
        if self.web.failure:
            raise self.web.failure
        if surface.is_due:
            surface.commit()
        surface.check_hosts()
        if classifier := rounds.finished():
            surface.refocus(classifier, plan.reach(classifier.version.phase))
            deep.refocus(classifier)
        if team.keep_up(surface):
            deep.reconsider()
        if budget.left > 0:
            rounds.start_if_due(surface.has_work, surface.is_draining)
        (budget.at_work.add if surface.has_work or rounds.is_busy else budget.at_work.discard)(
            RequestKind.LINKS
        )
        deep.tick(link_yield=surface.filed / max(self._run.pages, 1))
        self._report(self._progress())
        is_busy = (
            rounds.is_busy
            or surface.is_fetching
            or deep.is_busy
            or (budget.left > 0 and bool(budget.at_work))
        )
        awaits_others = team.awaits_others(is_idle=not is_busy) and budget.left > 0
        if self._run.outcome is not EndReason.STOPPED and (is_busy or awaits_others):
            return True
        self.stop(EndReason.EXHAUSTED if budget.left > 0 else EndReason.BUDGET)
        return False

    async def _pause(self) -> None:
        self._wake()
        rests = self.web.pacer.resting().values()
        seconds = min(_TICK_SECONDS, min(rests, default=time.time() + _TICK_SECONDS) - time.time())
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(max(seconds, _SHORTEST_PAUSE)):
                await self._changed.wait()
        self._changed.clear()

    def _progress(self) -> Progress:
        filed = self._surface.filed if self._surface else 0
        return Progress(self._run.phase, self.web.budget.total, self.web.budget.limit, self._run.pages, filed)
