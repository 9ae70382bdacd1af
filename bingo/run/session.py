"""A worker's membership in a run: it sends heartbeats, draws on the budget, and obeys pause and stop."""

import asyncio
import contextlib
import time
from collections.abc import Awaitable, Callable, Mapping
from datetime import timedelta
from enum import Flag, auto
from typing import Self, TypeVar

from bingo.errors import BingoError, BusyError
from bingo.fetch.gates import Gates
from bingo.project import Project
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
_LARGEST_GRANT = 50  # requests; the most that the run loses if a worker dies


class WorkerMode(Flag):
    START = auto()
    JOIN = auto()
    ALONE = auto()  # no other worker may join


class NoRunError(BingoError):
    """A worker has come too late, which is no failure."""

    exit_code = 0


class WorkerSession:
    def __init__(self, project: Project, gates: Gates, mode: WorkerMode, seconds: float | None) -> None:
        """A run that it starts ends after `seconds`."""
        self.id = self.worker = 0
        self.has_started = False
        self.phase = Phase.EXAMPLES
        self.pages = 0  # that this worker has stored
        self.beats = 0
        self.model_id = 0  # the latest
        self.workers: Mapping[int, int | None] = {}  # each with the run's progress at which it became idle
        self._project, self._store, self._gates, self._budget = project, project.store, gates, gates.budget
        self._mode, self._seconds = mode, seconds
        self._is_shared = project.store.is_shared and WorkerMode.ALONE not in mode
        self._has_progressed = False  # since the last heartbeat
        self._idle_at: int | None = None
        self._outcome: EndReason | None = None
        self._failure: BingoError | None = None
        self._reported = (0, 0)  # of its requests and pages

    @property
    def leads(self) -> bool:
        return min(self.workers, default=None) == self.worker

    @property
    def all_pages(self) -> int:
        return self.tally.pages + self.pages - self._reported[1]

    @property
    def is_all_done(self) -> bool:
        """Whether every worker has been idle since the last progress of any."""
        return not self._has_progressed and set(self.workers.values()) == {self.tally.progress}

    @property
    def outcome(self) -> EndReason | None:
        return EndReason.STOPPED if self._budget.stopped.is_set() else self._outcome

    def end(self, outcome: EndReason) -> None:
        """No further request leaves. The first reason counts, unless the run is stopped."""
        self._outcome = self._outcome or outcome
        self._budget.close()

    def note_progress(self, pages: int = 0) -> None:
        """Have the next heartbeat tell the others that there may be new work. `pages` counts all so far."""
        self.pages, self._has_progressed = max(pages, self.pages), True

    def note_idle(self, progress: int | None) -> None:
        self._idle_at = progress

    def enter_phase(self, phase: Phase) -> None:
        self.phase = phase

    def check(self) -> None:
        """Raise what has ended the heartbeats."""
        if self._failure:
            raise self._failure

    async def unless_stopped(self, work: Awaitable[T]) -> T | None:
        """A stop does not wait for work that may take long, such as a training."""
        task, stop = asyncio.ensure_future(work), asyncio.create_task(self._budget.stopped.wait())
        try:
            await asyncio.wait([task, stop], return_when=asyncio.FIRST_COMPLETED)
            return task.result() if task.done() else None
        finally:
            task.cancel()
            stop.cancel()

    def __enter__(self) -> Self:
        self._store.prepare_for_run()
        self._store.retry_transaction(self._register)
        if self._is_shared:
            self._budget.share(self.tally.budget, self._draw)
        self._beat()
        self._heartbeat = asyncio.create_task(self._keep_beating())
        if deadline := self.tally.deadline:
            seconds = (deadline - now()).total_seconds()
            asyncio.get_running_loop().call_later(seconds, self.end, EndReason.TIME)
        return self

    def step_down(self) -> bool:
        """Leave the run to the others. False if there are none, and this worker has to conclude it."""
        return self._beat(leave=lambda: len(self.workers) > 1)

    def __exit__(self, kind: object, error: BaseException | None, trace: object) -> None:
        self._heartbeat.cancel()
        self._budget.close()
        outcome: str | None = EndReason.STOPPED if error else self.outcome
        outcome = f"failed: {error}" if isinstance(error, Exception) else outcome
        with contextlib.suppress(*[BingoError] * bool(error)):  # it may be the database that failed
            if self.worker in self.workers and not isinstance(error, database.TransientError):
                self._beat(leave=lambda: True, outcome=outcome)
        self._store.hold_worker_lock(None)

    def _register(self, db: Db) -> None:
        workers.lock_run(db)
        living = workers.active_run(db)
        if living and not (WorkerMode.JOIN in self._mode and workers.totals(db, living).budget):
            raise BusyError.of(f"on {self._store.name}")
        if not living and WorkerMode.START not in self._mode:
            raise NoRunError(f"No crawl is running on {self._store.name} that this worker could join.")
        self.id, self.has_started = living or self._start(db), not living
        self.worker = workers.register(db, self.id)
        self.tally = workers.totals(db, self.id)
        self._store.hold_worker_lock(self.worker)

    def _start(self, db: Db) -> int:
        settings = self._project.settings.without_secrets()
        before = [last.settings for last in runs.latest(db, 1)]
        differs = any(last[table] != settings[table] for last in before for table in ("crawl", "host"))
        differs |= applied_exclusions(db) != settings["crawl"]["exclude"]  # a removal may have been undone
        frontier.requeue(db, is_reconfigured=differs)
        hosts.lift_suspensions(db)
        run_id = runs.start(db, settings)
        runs.warn(db, run_id, self._project.publisher.apply_exclusions(db))
        deadline = now() + timedelta(seconds=self._seconds) if self._seconds else None
        workers.open_run(db, run_id, 0 if WorkerMode.ALONE in self._mode else self._budget.limit, deadline)
        return run_id

    def _draw(self) -> tuple[int, int]:
        def draw(db: Db) -> tuple[int, int]:
            workers.lock_run(db)
            pool = workers.totals(db, self.id).pool
            grant = min(pool, pool // (4 * len(self.workers)) + 1, _LARGEST_GRANT)
            workers.count(db, self.id, pool=-grant)
            return grant, pool - grant

        return self._store.retry_transaction(draw)

    async def _keep_beating(self) -> None:
        try:
            while self.worker in self.workers:
                self._beat()
                await asyncio.sleep(_BEAT_SECONDS)
        except BingoError as error:
            self._failure = error
            self._budget.close()

    def _beat(self, leave: Callable[[], bool] = lambda: False, outcome: str | None = None) -> bool:
        """Store this worker's counts, and read the run's state. Returns whether this worker has left."""
        budget, start = self._budget, time.monotonic()
        self._gates.save_waits()
        self._store.hold_worker_lock(self.worker)
        run, has_left = self._store.retry_transaction(lambda db: self._exchange(db, leave, outcome))
        self._reported, self._has_progressed, self.beats = (budget.total, self.pages), False, self.beats + 1
        if has_left:
            self.workers = {worker: None for worker in self.workers if worker != self.worker}
            return True
        if self._is_shared:
            budget.sync(self.tally.pool, len(self.workers))
            self._gates.leases.renew(start + workers.ABSENT_SECONDS / 2)
        self.phase = self.phase if self.leads else Phase(run.phase)
        budget.set_paused(run.command is RunCommand.PAUSE)
        if run.command is RunCommand.STOP:
            budget.stop()
        return False

    def _exchange(self, db: Db, leave: Callable[[], bool], outcome: str | None) -> tuple[runs.Run, bool]:
        budget = self._budget
        workers.lock_run(db)
        living = workers.heartbeat(db, self.id, self.worker, self._idle_at)
        if self.worker not in living:
            raise BingoError("This worker was silent for so long that the run went on without it.")
        self.workers = living
        runs.note(db, self.id, self.phase if self.leads else None, budget.total - self._reported[0])
        workers.count(db, self.id, pages=self.pages - self._reported[1], progress=int(self._has_progressed))
        if has_left := leave():
            workers.count(db, self.id, pool=budget.granted - budget.total if self._store.is_shared else 0)
            workers.deregister(db, self.id, self.worker)
            if len(living) == 1:
                runs.end(db, self.id, outcome or EndReason.STOPPED)
        self.tally, self.model_id = workers.totals(db, self.id), models.latest_id(db)
        return runs.latest(db, 1, self.id)[0], has_left
