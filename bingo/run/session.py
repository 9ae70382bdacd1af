"""A worker's place in a run: it shows that it lives, draws on the budget, takes wishes, and signs off."""

import asyncio
import contextlib
import time
from collections.abc import Awaitable, Callable, Mapping
from datetime import timedelta
from enum import Flag, auto
from typing import Self, TypeVar

from bingo.errors import BingoError, BusyError
from bingo.fetch.http import Web
from bingo.project.publishing import applied_exclusions
from bingo.run.progress import EndReason
from bingo.store import Db, now
from bingo.store.content import models
from bingo.store.content.models import Phase
from bingo.store.crawl import frontier, hosts, runs, workers
from bingo.store.crawl.runs import RunCommand
from bingo.store.sql import database

T = TypeVar("T")

_BEAT_SECONDS = 1.0
_LARGEST_GRANT = 50  # the most requests that a worker's death takes from the run


class WorkerMode(Flag):
    START = auto()
    JOIN = auto()


class NoRunError(BingoError):
    """A worker has come too late, which is no failure."""

    exit_code = 0


class WorkerSession:
    def __init__(
        self,
        web: Web,
        may: WorkerMode = WorkerMode.START,
        seconds: float | None = None,
        *,
        alone: bool = False,
    ) -> None:
        """A run that it starts ends after `seconds`. No other worker can join one that is `alone`."""
        self.id = self.worker = 0
        self.has_started = False
        self.phase = Phase.EXAMPLES
        self.pages = 0  # that this worker has stored
        self.has_news = False  # for the other workers, since the last beat
        self.idle_at: int | None = None
        self.beats = 0
        self.model_id = 0  # the latest
        self.crew: Mapping[int, int | None] = {}  # the workers, each with its `idle_at`
        self._web, self._store = web, web.project.store
        self._may, self._seconds, self._alone = may, seconds, alone
        self._outcome: EndReason | None = None
        self._stopped = asyncio.Event()
        self._told = (0, 0)  # of its requests and pages

    @property
    def leads(self) -> bool:
        return min(self.crew, default=None) == self.worker

    @property
    def all_pages(self) -> int:
        return self.tally.pages + self.pages - self._told[1]

    @property
    def is_all_done(self) -> bool:
        """Whether every worker has found nothing to do, since the last thing that any of them did."""
        return not self.has_news and set(self.crew.values()) == {self.tally.progress}

    @property
    def outcome(self) -> EndReason | None:
        """A budget that was closed for no reason of ours was closed by a signal."""
        return self._outcome or (EndReason.STOPPED if self._web.budget.closed else None)

    def end(self, outcome: EndReason) -> None:
        """No further request leaves. The first reason counts, but a stop always does."""
        self._outcome = outcome if outcome is EndReason.STOPPED else self.outcome or outcome
        if outcome is EndReason.STOPPED:
            self._stopped.set()
        self._web.budget.closed = True

    async def unless_stopped(self, work: Awaitable[T]) -> T | None:
        """A stop does not wait for work that may take long, such as a training."""
        task, stop = asyncio.ensure_future(work), asyncio.create_task(self._stopped.wait())
        try:
            await asyncio.wait([task, stop], return_when=asyncio.FIRST_COMPLETED)
            return task.result() if task.done() else None
        finally:
            task.cancel()
            stop.cancel()

    def __enter__(self) -> Self:
        self._store.patience = database.RETRY_SECONDS
        self._store.retry_transaction(self._enlist)
        budget = self._web.budget
        if self._store.is_shared and not self._alone:
            budget.limit, budget.granted, budget.draw = self.tally.budget, 0, self._draw
        self._note()
        self._heartbeat = asyncio.create_task(self._beat())
        return self

    def step_down(self) -> bool:
        """Leave the run to the others. False if there are none, and this worker has to conclude it."""
        return self._note(leave=lambda: len(self.crew) > 1)

    def __exit__(self, kind: object, error: BaseException | None, trace: object) -> None:
        self._heartbeat.cancel()
        outcome = (
            f"failed: {error}"
            if isinstance(error, Exception)
            else EndReason.STOPPED
            if error
            else self.outcome
        )
        self._web.budget.closed = True
        is_lost = isinstance(error, database.TransientError)
        with contextlib.suppress(*[BingoError] * bool(error)):  # it may be the database that failed
            if self.worker in self.crew and not is_lost:
                self._note(leave=lambda: True, outcome=outcome)
        self._store.show_presence(None)

    def _enlist(self, db: Db) -> None:
        workers.lock_run(db)
        living = workers.active_run(db)
        if living and not (WorkerMode.JOIN in self._may and workers.totals(db, living).budget):
            raise BusyError.of(f"on {self._store.name}")
        if not living and WorkerMode.START not in self._may:
            raise NoRunError(f"No crawl is running on {self._store.name} that this worker could join.")
        self.id, self.has_started = living or self._start(db), not living
        self.worker = workers.register(db, self.id)
        self.tally = workers.totals(db, self.id)
        self._store.show_presence(self.worker)

    def _start(self, db: Db) -> int:
        settings = self._web.project.settings.without_secrets()
        before = [last.settings for last in runs.latest(db, 1)]
        differs = any(last[table] != settings[table] for last in before for table in ("crawl", "host"))
        differs |= applied_exclusions(db) != settings["crawl"]["exclude"]  # a removal may have been undone
        frontier.requeue(db, is_reconfigured=differs)
        hosts.lift_suspensions(db)
        run_id = runs.start(db, settings)
        runs.warn(db, run_id, self._web.project.publisher.apply_exclusions(db))
        deadline = now() + timedelta(seconds=self._seconds) if self._seconds else None
        workers.open_run(db, run_id, 0 if self._alone else self._web.budget.limit, deadline)
        return run_id

    def _draw(self) -> None:
        def draw(db: Db) -> tuple[int, int]:
            workers.lock_run(db)
            pool = workers.totals(db, self.id).pool
            grant = min(pool, pool // (4 * len(self.crew)) + 1, _LARGEST_GRANT)
            workers.count(db, self.id, pool=-grant)
            return grant, pool - grant

        grant, self._web.budget.pool = self._store.retry_transaction(draw)
        self._web.budget.granted += grant

    async def _beat(self) -> None:
        while self.worker in self.crew:
            try:
                self._note()
            except BingoError as error:
                self._web.failure = error
                return
            await asyncio.sleep(_BEAT_SECONDS)

    def _note(self, leave: Callable[[], bool] = lambda: False, outcome: str | None = None) -> bool:
        """Tell the others what has happened, and hear from them. Returns whether this worker has left."""
        budget, start = self._web.budget, time.monotonic()
        self._web.save_rests()
        self._store.show_presence(self.worker)
        run, has_left = self._store.retry_transaction(lambda db: self._exchange(db, leave, outcome))
        self._told, self.has_news, self.beats = (budget.total, self.pages), False, self.beats + 1
        if has_left:
            self.crew = {worker: None for worker in self.crew if worker != self.worker}
            return True
        if self._store.is_shared and not self._alone:
            budget.pool, budget.workers = self.tally.pool, len(self.crew)
            self._web.territory.sure_until = start + workers.ABSENT_SECONDS / 2
        self.phase = self.phase if self.leads else Phase(run.phase)
        budget.paused = run.wish is RunCommand.PAUSE
        if run.wish is RunCommand.STOP:
            self.end(EndReason.STOPPED)
        return False

    def _exchange(self, db: Db, leave: Callable[[], bool], outcome: str | None) -> tuple[runs.Run, bool]:
        budget = self._web.budget
        workers.lock_run(db)
        crew = workers.heartbeat(db, self.id, self.worker, self.idle_at)
        if self.worker not in crew:
            raise BingoError("This worker was silent for so long that the run went on without it.")
        self.crew = crew
        runs.note(db, self.id, self.phase if self.leads else None, budget.total - self._told[0])
        workers.count(db, self.id, pages=self.pages - self._told[1], progress=int(self.has_news))
        if has_left := leave():
            workers.count(db, self.id, pool=budget.granted - budget.total if self._store.is_shared else 0)
            workers.deregister(db, self.id, self.worker)
            if len(crew) == 1:
                runs.end(db, self.id, outcome or EndReason.STOPPED)
        self.tally, self.model_id = workers.totals(db, self.id), models.latest_id(db)
        return runs.latest(db, 1, self.id)[0], has_left
