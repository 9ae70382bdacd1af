"""One run of the crawler, from the examples to the summary."""

import asyncio
import contextlib
import time
from collections.abc import Callable

from bingo.crawl import seeds
from bingo.crawl.archive import Archive
from bingo.crawl.attendance import Attendance
from bingo.crawl.budget import Lane
from bingo.crawl.phases import Plan
from bingo.crawl.progress import Outcome, Progress
from bingo.crawl.surface import Surface
from bingo.crawl.visits import Visit
from bingo.crawl.web import Web
from bingo.errors import BingoError
from bingo.filing import Filer
from bingo.learning import learner
from bingo.learning.embeddings import embedder
from bingo.portals.deep import DeepWeb
from bingo.portals.discovery import Discovery
from bingo.portals.judging import Judge
from bingo.portals.records import Shelf
from bingo.store import documents, frontier, runs
from bingo.store.frontier import Place, State
from bingo.store.models import Phase

_TICK_SECONDS = 0.25


class Crawl:
    def __init__(
        self, web: Web, wake: Callable[[], None], report: Callable[[Progress], None], seconds: float | None
    ) -> None:
        """`wake` makes the engine ask for the next place. The run ends after `seconds`, if given."""
        self.web = web
        self.project = web.project
        self.surface: Surface | None = None
        self._wake = wake
        self._report = report
        self._seconds = seconds
        self._run = Attendance(web, Phase.EXAMPLES)
        self._changed = asyncio.Event()
        self._round: asyncio.Task[Filer] | None = None
        self._next_round = 0  # in pages of this run

    async def run(self) -> int:
        """Returns the run's id."""
        with self.project.lock():
            self._prepare()
            with self._run:
                await self._crawl()
        return self._run.id

    def stop(self, outcome: Outcome) -> None:
        self._run.end(outcome)
        self._changed.set()

    def next_place(self) -> Place | None:
        if (
            self.surface is None
            or self.web.budget.is_ahead(Lane.LINKS)
            or self._outruns_learner(self.surface)
        ):
            return None
        place = self.surface.next_place()
        if place is None and (self.surface.is_due or not self.surface.is_fetching):
            self._changed.set()
        return place

    def conditions(self, place: Place) -> dict[str, str]:
        assert self.surface
        return self.surface.revisits.conditions(place)

    def arrive(self, visit: Visit) -> None:
        assert self.surface
        self.surface.arrive(visit)
        self._wake()

    def _prepare(self) -> None:
        settings = self.project.settings.without_secrets()
        with self.project.store.transaction() as db:
            if any(last.settings["crawl"] != settings["crawl"] for last in runs.latest(db, 1)):
                frontier.requeue(db, State.REFUSED)
            frontier.requeue(db, State.POSTPONED)
        self.web.budget.revisit_share = self.project.settings.crawl.revisit_share
        if self._seconds:
            asyncio.get_running_loop().call_later(self._seconds, self.stop, Outcome.TIME)

    async def _crawl(self) -> None:
        settings, budget = self.project.settings.crawl, self.web.budget
        self._report(self._progress())
        await asyncio.to_thread(embedder, self.project)  # a mistake in its setting costs no request
        if settings.warc:
            self.web.archive = Archive(self.project.path(settings.warc), self._run.id, self.web.agent)
        forms = Discovery(self.web)
        seeding = await seeds.sow(self.web, self._run.id, settings.start, forms.meet)
        plan = Plan(settings, seeding.hosts, budget.limit)
        self._run.phase = seeding.filer.version.phase
        with self.project.store.transaction() as db:
            unlearned = documents.count(db) - seeding.filer.version.pages
        self._next_round = max(plan.interval(seeding.filer.version.pages) - unlearned, 0)
        surface = self.surface = Surface(
            self.web, self._run.id, seeding.filer, plan.reach(self._run.phase), forms.meet
        )
        deep = DeepWeb(
            self.web, forms, Shelf(self.project, Judge(seeding.filer), surface.record), self._changed.set
        )
        try:
            await deep.open()
            while self._step(surface, deep, plan):
                await self._pause()
        finally:
            await deep.close()
            surface.commit()
            surface.save()
        down = sorted(seeding.hosts & surface.unavailable.keys())
        if down and not (surface.answers or budget.spent[Lane.PORTALS] or seeding.fetched):
            raise BingoError(f"No page could be fetched. {down[0]}: {surface.unavailable[down[0]]}.")
        if self._run.outcome is not Outcome.STOPPED:
            await self._conclude(surface)

    def _step(self, surface: Surface, deep: DeepWeb, plan: Plan) -> bool:
        """Do what is due. False when the run is over."""
        budget = self.web.budget
        if self.web.failure:
            raise self.web.failure
        if surface.is_due:
            surface.commit()
        if self._round and self._round.done():
            filer, self._round = self._round.result(), None
            self._run.phase = filer.version.phase
            self._next_round = surface.pages + plan.interval(filer.version.pages)
            surface.refocus(filer, plan.reach(self._run.phase))
            deep.refocus(filer)
        learned = self._run.phase is Phase.LEARNING and (
            surface.pages >= plan.learning_pages or not surface.has_work
        )
        if not self._round and budget.left > 0 and (learned or surface.pages >= self._next_round):
            self._start_round(surface, Phase.HARVESTING if learned else self._run.phase)
        (budget.at_work.add if surface.has_work or self._round else budget.at_work.discard)(Lane.LINKS)
        deep.tick(link_yield=surface.filed / max(surface.pages, 1))
        self._report(self._progress())
        if self._run.outcome is Outcome.STOPPED:
            return False
        if self._round or surface.is_fetching or deep.is_busy or (budget.left > 0 and budget.at_work):
            return True
        self.stop(Outcome.EXHAUSTED if budget.left > 0 else Outcome.BUDGET)
        return False

    def _start_round(self, surface: Surface, phase: Phase) -> None:
        self._next_round = surface.pages
        self._round = asyncio.create_task(asyncio.to_thread(learner.learn_in_crawl, self.project, phase))
        self._round.add_done_callback(lambda _: self._changed.set())

    def _outruns_learner(self, surface: Surface) -> bool:
        """While a round trains, the crawl goes on for a little on the old model, and then waits."""
        return self._round is not None and surface.pages >= self._next_round + self._next_round // 10

    async def _pause(self) -> None:
        self._wake()
        rests = self.web.pacer.resting().values()
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(min([_TICK_SECONDS, *(until - time.time() for until in rests)])):
                await self._changed.wait()
        self._changed.clear()

    async def _conclude(self, surface: Surface) -> None:
        """File the whole run with a model that has seen all of it."""
        filer = surface.filer
        with self.project.store.transaction() as db:
            is_behind = documents.count(db) > filer.version.pages
        if surface.pages or is_behind:
            filer = await asyncio.to_thread(learner.learn, self.project, self._run.phase)
        await asyncio.to_thread(learner.refile_run, filer, self._run.id, surface.pages)
        await asyncio.to_thread(learner.rank_authorities, self.project)

    def _progress(self) -> Progress:
        pages, filed = (self.surface.pages, self.surface.filed) if self.surface else (0, 0)
        return Progress(self._run.phase, self.web.budget.total, self.web.budget.limit, pages, filed)
