"""Retraining beside the crawl. The worker that leads trains, and the others pick up its models."""

import asyncio
from collections.abc import Callable

from bingo.ingest.refiling import learn_in_crawl, rank_authorities, refile_run
from bingo.learning import training
from bingo.learning.classifier import TopicClassifier
from bingo.learning.thread import in_training_thread
from bingo.learning.training_set import RECENT_PAGES
from bingo.run.phases import PhasePlan
from bingo.run.session import WorkerSession
from bingo.store.content import documents
from bingo.store.content.models import Phase

_NEGLIGIBLE_SHARE = 0.05  # of a round's pages. Each round moves some pages at a topic's border.


class Retrainer:
    def __init__(
        self, classifier: TopicClassifier, session: WorkerSession, plan: PhasePlan, wake: Callable[[], None]
    ) -> None:
        self.classifier = classifier
        self._session, self._plan, self._wake = session, plan, wake
        self._task: asyncio.Task[TopicClassifier | None] | None = None
        self._due = session.all_pages + max(plan.interval(classifier.version.pages) - self._unlearned(), 0)

    @property
    def is_busy(self) -> bool:
        return self._task is not None

    @property
    def crawl_must_wait(self) -> bool:
        """While a round trains, the crawl goes on for a little on the old model, and then waits."""
        return self.is_busy and self._session.leads and self._session.all_pages >= self._due + self._due // 10

    def finished(self) -> TopicClassifier | None:
        """The model of a round that has just ended."""
        if not (self._task and self._task.done()):
            return None
        self.classifier, self._task = self._task.result() or self.classifier, None
        self._session.enter_phase(self.classifier.version.phase)
        self._session.note_progress()
        self._due = self._session.all_pages + self._plan.interval(self.classifier.version.pages)
        return self.classifier

    def start_if_due(self, has_work: bool, is_draining: bool) -> None:
        """A new model only helps to choose pages, so none is trained while all will be fetched anyway."""
        session, phase = self._session, self.classifier.version.phase
        has_enough = session.all_pages >= self._plan.learning_pages or not has_work
        has_learned = phase is Phase.LEARNING and has_enough
        if self._task:
            return
        if session.model_id > self.classifier.version.id:
            job = in_training_thread(TopicClassifier.latest, self.classifier.project)
        elif session.leads and (has_learned or (session.all_pages >= self._due and not is_draining)):
            self._due = session.all_pages
            phase = Phase.HARVESTING if has_learned else phase
            job = in_training_thread(learn_in_crawl, self.classifier.project, phase)
        else:
            return
        self._task = asyncio.create_task(job)
        self._task.add_done_callback(lambda _: self._wake())

    def conclude(self) -> None:
        """File the whole run with a model that has seen it. For a few pages, the old filings stay."""
        project, session = self.classifier.project, self._session
        classifier = (
            TopicClassifier.latest(project)
            if session.model_id > self.classifier.version.id
            else self.classifier
        )
        assert classifier
        negligible = _NEGLIGIBLE_SHARE * min(classifier.version.pages, RECENT_PAGES)
        if max(session.all_pages, self._unlearned()) > negligible:
            classifier = training.learn(project, classifier.version.phase)
        refile_run(classifier, session.id, session.all_pages)
        rank_authorities(project)

    def _unlearned(self) -> int:
        return max(
            self.classifier.project.store.retry_transaction(documents.count) - self.classifier.version.pages,
            0,
        )
