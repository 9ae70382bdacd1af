"""The link side of a run: the crawl, its retraining, and its exchange with other workers."""

import asyncio
from collections.abc import Callable, Mapping

from bingo.crawl.link_crawl import LinkCrawl
from bingo.crawl.readers import BatchReader
from bingo.crawl.seeds import Seeds
from bingo.crawl.visits import PageListener
from bingo.fetch.http import HttpFetcher
from bingo.ingest.links import NewLinks
from bingo.learning.classifier import Verdict
from bingo.model.http import RequestKind
from bingo.portals.harvest.scheduler import PortalHarvest
from bingo.run.coordination import WorkerCoordinator
from bingo.run.phases import PhasePlan
from bingo.run.retrainer import Retrainer
from bingo.run.session import WorkerSession


class FocusedCrawl:
    def __init__(
        self,
        seeds: Seeds,
        session: WorkerSession,
        fetcher: HttpFetcher,
        on_pages: PageListener,
        wake: Callable[[], None],
        reader: BatchReader,
    ) -> None:
        """It starts fetching with its first `step`. `wake` asks for the next."""
        classifier, project, gates = seeds.classifier, seeds.classifier.project, fetcher.gates
        session.enter_phase(classifier.version.phase)
        self._session, self._budget = session, gates.budget
        topics = len(classifier.learned_topics)
        self._plan = PhasePlan(
            project.settings.crawl, seeds.hosts, gates.budget.limit, topics, _only_hosts(seeds)
        )
        self.coordinator = WorkerCoordinator(session, gates.leases, is_shared=project.store.is_shared)
        self.retrainer = Retrainer(classifier, session, self._plan, wake)
        reach = self._plan.reach(session.phase)
        self.links = LinkCrawl(classifier, reach, fetcher, gates, session.id, on_pages, reader)
        self._fetching = asyncio.create_task(
            self.links.keep_fetching(lambda: self.retrainer.crawl_must_wait, wake)
        )

    @property
    def is_busy(self) -> bool:
        return self.retrainer.is_busy or self.links.is_fetching

    def step(self, portals: PortalHarvest) -> None:
        """Do what is due, without waiting."""
        links, retrainer = self.links, self.retrainer
        if self._fetching.done():
            self._fetching.result()
        if links.is_commit_due and links.commit():
            self._session.note_progress(links.pages)
        links.check_hosts()
        if classifier := retrainer.finished():
            links.frontier.refocus(classifier, self._plan.reach(classifier.version.phase))
            portals.refocus(classifier)
        if self.coordinator.sync(links):
            portals.reconsider()
        if self._budget.left > 0:
            retrainer.start_if_due(links.has_work, links.is_draining)
        self._budget.set_active(RequestKind.LINKS, links.has_work or retrainer.is_busy)
        links.look_for_work()

    def follow_records(self, verdicts: Mapping[int, Verdict], links: NewLinks) -> None:
        self.links.frontier.extend({id_: verdict.confidences for id_, verdict in verdicts.items()}, links)
        self._session.note_progress()

    def stop_fetching(self) -> None:
        self._fetching.cancel()

    def finish(self) -> None:
        self.links.finish()
        self._session.note_progress(self.links.pages)


def _only_hosts(seeds: Seeds) -> frozenset[str] | None:
    """If rules bound every topic, the crawl stays on their hosts and on those where it starts."""
    classifier, hosts = seeds.classifier, seeds.classifier.rules.hosts
    is_bounded = hosts and all(topic in classifier.bounds for topic in classifier.target_topics)
    return hosts | seeds.hosts if hosts and is_bounded else None
