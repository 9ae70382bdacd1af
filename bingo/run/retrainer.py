"""Retraining beside the crawl. The worker that leads trains, and the others pick up its models."""

import asyncio
from collections.abc import Callable

from bingo.learning import training
from bingo.learning.classifier import Filer
from bingo.learning.thread import in_training_thread
from bingo.run.phases import Plan
from bingo.run.session import Attendance
from bingo.store.content import documents
from bingo.store.content.models import Phase


class Rounds:
    def __init__(self, filer: Filer, run: Attendance, plan: Plan, wake: Callable[[], None]) -> None:
        self.filer = filer
        self._run, self._plan, self._wake = run, plan, wake
        self._task: asyncio.Task[Filer | None] | None = None
        self._due = run.all_pages + max(plan.interval(filer.version.pages) - self._unlearned(), 0)

    @property
    def is_busy(self) -> bool:
        return self._task is not None

    @property
    def is_outrun(self) -> bool:
        """While a round trains, the crawl goes on for a little on the old model, and then waits."""
        return self.is_busy and self._run.leads and self._run.all_pages >= self._due + self._due // 10

    def finished(self) -> Filer | None:
        """The model of a round that has just ended."""
        if not (self._task and self._task.done()):
            return None
        self.filer, self._task = self._task.result() or self.filer, None
        self._run.phase, self._run.has_news = self.filer.version.phase, True
        self._due = self._run.all_pages + self._plan.interval(self.filer.version.pages)
        return self.filer

    def start_if_due(self, has_work: bool, is_draining: bool) -> None:
        """A round serves the choice of pages, so there is none while all of them will be fetched anyway."""
        run, phase = self._run, self.filer.version.phase
        has_learned = phase is Phase.LEARNING and (run.all_pages >= self._plan.learning_pages or not has_work)
        if self._task:
            return
        if run.model_id > self.filer.version.id:
            job = in_training_thread(Filer.latest, self.filer.project)
        elif run.leads and (has_learned or (run.all_pages >= self._due and not is_draining)):
            self._due = run.all_pages
            job = in_training_thread(
                training.learn_in_crawl, self.filer.project, Phase.HARVESTING if has_learned else phase
            )
        else:
            return
        self._task = asyncio.create_task(job)
        self._task.add_done_callback(lambda _: self._wake())

    def conclude(self) -> None:
        """File the whole run with a model that has seen all of it."""
        project, run = self.filer.project, self._run
        filer = Filer.latest(project) if run.model_id > self.filer.version.id else self.filer
        assert filer
        if run.all_pages or self._unlearned():
            filer = training.learn(project, filer.version.phase)
        training.refile_run(filer, run.id, run.all_pages)
        training.rank_authorities(project)

    def _unlearned(self) -> int:
        return max(self.filer.project.store.insist(documents.count) - self.filer.version.pages, 0)
