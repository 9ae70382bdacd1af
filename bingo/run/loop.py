"""One worker's part in a run, from the examples to the end."""

import asyncio
import contextlib
import time
from collections.abc import Callable

from bingo.crawl import seeds
from bingo.crawl.link_crawl import Surface
from bingo.crawl.visits import Answer, Meeting, Visit
from bingo.errors import BingoError
from bingo.fetch.archive import Archive
from bingo.fetch.budget import Lane
from bingo.fetch.http import Web
from bingo.ingest.records import Shelf
from bingo.learning.classifier import Filer
from bingo.learning.embeddings import embedder
from bingo.learning.record_classifier import Judge
from bingo.learning.thread import in_training_thread
from bingo.portals.discovery import Discovery
from bingo.portals.harvest.scheduler import DeepWeb
from bingo.run.coordination import Teamwork
from bingo.run.phases import Plan
from bingo.run.progress import Outcome, Progress
from bingo.run.retrainer import Rounds
from bingo.run.session import Attendance, May
from bingo.store import now
from bingo.store.content.models import Phase
from bingo.store.crawl.frontier import Place

_TICK_SECONDS = 0.25
_SHORTEST_PAUSE = 0.005


class Crawl:
    def __init__(
        self,
        web: Web,
        wake: Callable[[], None],
        report: Callable[[Progress], None],
        seconds: float | None,
        may: May,
    ) -> None:
        """`wake` makes the engine ask for the next place. A run that it starts ends after `seconds`."""
        self.web = web
        self._wake, self._report, self._may = wake, report, may
        self._run = Attendance(web, may, seconds)
        self._changed = asyncio.Event()
        self._surface: Surface | None = None
        self._rounds: Rounds | None = None

    async def run(self) -> int:
        """Returns the run's id. Only the project's own crawl reads the examples, and holds its lock."""
        with (
            self.web.project.lock() if self._may is May.START else contextlib.nullcontext(),
            self._run as run,
        ):
            if deadline := run.tally.deadline:
                asyncio.get_running_loop().call_later(
                    (deadline - now()).total_seconds(), self.stop, Outcome.TIME
                )
            await self._crawl()
            if run.outcome is not Outcome.STOPPED and self._rounds and not run.step_down():
                await run.unless_stopped(in_training_thread(self._rounds.conclude))
        return run.id

    def stop(self, outcome: Outcome) -> None:
        self._run.end(outcome)
        self._changed.set()

    def next_place(self) -> Place | None:
        surface, rounds = self._surface, self._rounds
        budget = self.web.budget
        if not (surface and rounds) or budget.closed or budget.is_ahead(Lane.LINKS) or rounds.is_outrun:
            return None
        place = surface.next_place()
        if place is None and surface.is_due:
            self._changed.set()
        return place

    def conditions(self, place: Place) -> dict[str, str]:
        assert self._surface
        return self._surface.revisits.conditions(place)

    def arrive(self, arrival: Visit | Answer) -> None:
        assert self._surface
        self._surface.arrive(arrival)
        is_last = not self._surface.is_fetching and (self.web.budget.left <= 0 or self.web.pacer.resting())
        if is_last or self._surface.is_due:
            self._changed.set()

    async def _crawl(self) -> None:
        web, project, run = self.web, self.web.project, self._run
        settings, forms = project.settings.crawl, Discovery(web)
        web.budget.revisit_share = settings.revisit_share
        self._report(self._progress())
        await asyncio.to_thread(embedder, project)  # a mistake in its setting costs no request
        if settings.warc:
            web.archive = Archive(project.path(settings.warc), run.worker, web.agent)
        if not (seeding := await run.unless_stopped(self._begin(forms.meet))):
            return
        run.phase = seeding.filer.version.phase
        plan = Plan(settings, seeding.hosts, web.budget.limit)
        team = Teamwork(run, web)
        rounds = self._rounds = Rounds(seeding.filer, run, plan, self._changed.set)
        surface = self._surface = Surface(web, run, seeding.filer, plan.reach(run.phase), forms.meet)
        shelf = Shelf(project, Judge(seeding.filer), surface.take_in, run.id)
        deep = DeepWeb(web, forms, shelf, self._changed.set)
        try:
            await run.unless_stopped(deep.open())
            while self._step(surface, deep, rounds, team, plan):
                await self._pause()
        finally:
            await deep.close()
        surface.finish()
        down = sorted(seeding.hosts & surface.unavailable.keys())
        if down and not (
            surface.answers or run.all_pages or web.budget.spent[Lane.PORTALS] or seeding.fetched
        ):
            raise BingoError(f"No page could be fetched. {down[0]}: {surface.unavailable[down[0]]}.")

    async def _begin(self, meet: Meeting) -> seeds.Seeding:
        run, project = self._run, self.web.project
        if self._may is May.START:
            return await seeds.sow(self.web, run.id, project.settings.crawl.start, meet)
        while run.phase is Phase.EXAMPLES and not (run.leads or self.web.failure):
            await asyncio.sleep(_TICK_SECONDS)
        return seeds.sown(project, await in_training_thread(Filer.latest, project))

    def _step(self, surface: Surface, deep: DeepWeb, rounds: Rounds, team: Teamwork, plan: Plan) -> bool:
        """Do what is due. False when this worker's part is over."""
        budget = self.web.budget
        if self.web.failure:
            raise self.web.failure
        if surface.is_due:
            surface.commit()
        surface.check_hosts()
        if filer := rounds.finished():
            surface.refocus(filer, plan.reach(filer.version.phase))
            deep.refocus(filer)
        if team.keep_up(surface):
            deep.reconsider()
        if budget.left > 0:
            rounds.start_if_due(surface.has_work, surface.is_draining)
        (budget.at_work.add if surface.has_work or rounds.is_busy else budget.at_work.discard)(Lane.LINKS)
        deep.tick(link_yield=surface.filed / max(self._run.pages, 1))
        self._report(self._progress())
        is_busy = (
            rounds.is_busy
            or surface.is_fetching
            or deep.is_busy
            or (budget.left > 0 and bool(budget.at_work))
        )
        awaits_others = team.awaits_others(is_idle=not is_busy) and budget.left > 0
        if self._run.outcome is not Outcome.STOPPED and (is_busy or awaits_others):
            return True
        self.stop(Outcome.EXHAUSTED if budget.left > 0 else Outcome.BUDGET)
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
