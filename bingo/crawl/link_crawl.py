"""The crawl along links: keeps requests under way, and commits their visits in batches."""

import asyncio
import time
from collections.abc import Callable

from bingo.crawl.batch_writer import BatchWriter
from bingo.crawl.frontier.loader import FrontierLoader
from bingo.crawl.outages.detector import OutageDetector
from bingo.crawl.readers import BatchReader
from bingo.crawl.scheduler import LinkScheduler
from bingo.crawl.visits import PageListener
from bingo.fetch import Fetcher
from bingo.fetch.gates import Gates
from bingo.learning.classifier import TopicClassifier
from bingo.model.frontier_entry import UrlState
from bingo.model.http import RequestKind
from bingo.store.crawl.frontier import FrontierFilter

_MAX_REQUESTS = 100  # under way
# Each commit writes the pages of the indexes again, so a long crawl commits less often.
_COMMIT_SECONDS = (2.0, 10.0)
_PAGES_A_SECOND = 1000  # fetched, for each second that is added
_MAX_COMMITTED = 400
_DECAY = 0.98  # of the frontier's growth, for each page


class LinkCrawl:
    def __init__(
        self,
        classifier: TopicClassifier,
        reach: FrontierFilter,
        fetcher: Fetcher,
        gates: Gates,
        run_id: int,
        on_pages: PageListener,
        reader: BatchReader,
    ) -> None:
        self.pages = self.filed = self.replies = 0
        self.unavailable: dict[str, str | None] = {}  # hosts, each with the reason
        self._project, self._gates, self._on_pages = classifier.project, gates, on_pages
        self._writer = BatchWriter(self._project, gates.robots, run_id)
        self._outages = OutageDetector(self._project, fetcher, gates)
        self._scheduler = LinkScheduler(self._project, fetcher, gates, self._writer.traps, reader)
        self._tasks: set[asyncio.Task[None]] = set()
        self._has_room = asyncio.Event()
        self._committed_at = time.monotonic()
        self._growth = 0.0  # of the frontier, over the latest pages
        if not self.sync_with_leases() and gates.leases.worker is None:
            self._scheduler.revisits.load(None)
        uncommitted = self._scheduler.uncommitted
        self.frontier = FrontierLoader(classifier, reach, gates, self._writer.traps, uncommitted)

    @property
    def is_fetching(self) -> bool:
        return bool(self._scheduler.fetching) or self._outages.is_probing

    @property
    def hosts_in_use(self) -> list[str]:
        return [*(entry.host for entry, _ in self._scheduler.fetching.values()), *self._outages.hosts]

    @property
    def has_work(self) -> bool:
        has_urls = self._scheduler.fetching or self.frontier.window or self._scheduler.revisits
        return bool(has_urls or self._has_visits or self._outages.hosts)

    @property
    def _has_visits(self) -> bool:
        return bool(self._scheduler.has_visits or self._outages.released)

    @property
    def is_draining(self) -> bool:
        """Whether the frontier shrinks, and the budget will reach all of it. Then order hardly matters."""
        window = self.frontier.window
        is_within_budget = window.is_whole and len(window) <= self._gates.budget.left
        return is_within_budget and self._growth < 0 and self.frontier.reach.tunnel is None

    @property
    def is_commit_due(self) -> bool:
        """No URL is chosen while it is."""
        least, most = _COMMIT_SECONDS
        is_late = time.monotonic() - self._committed_at > min(least + self.pages / _PAGES_A_SECOND, most)
        window = self.frontier.window
        if is_late or not window or self._scheduler.is_batch_full:
            return self._has_visits
        # A batch that is a small part of the budget can be chosen on one ranking.
        small = self._gates.budget.limit // (10 if self.is_draining else 40)
        return len(self._scheduler.visits) >= max(window.batch, min(small, self.pages // 3, _MAX_COMMITTED))

    @property
    def is_worth_reloading(self) -> bool:
        return self.frontier.is_worth_reloading(len(self._scheduler.fetching))

    async def keep_fetching(self, must_wait: Callable[[], bool], wake: Callable[[], None]) -> None:
        """Start visits whenever there is room, until cancelled. `wake` asks the run for a step."""
        try:
            while True:
                await self._has_room.wait()
                self._has_room.clear()
                ended = [task for task in self._tasks if task.done()]
                for task in ended:
                    self._tasks.remove(task)
                    task.result()
                while not (must_wait() or self.is_commit_due) and self._start_visit():
                    pass
                may_be_over = ended and not self.is_fetching
                if self.is_commit_due or may_be_over:
                    wake()
        finally:
            for task in self._tasks:
                task.cancel()

    def look_for_work(self) -> None:
        self._has_room.set()

    def _start_visit(self) -> bool:
        budget, had_entries = self._gates.budget, bool(self.frontier.window)
        is_full = len(self._scheduler.fetching) >= min(budget.left, _MAX_REQUESTS)
        if is_full or budget.is_ahead(RequestKind.LINKS):
            return False
        if entry := self._scheduler.choose(self.frontier.window):
            task = asyncio.create_task(self._scheduler.visit(entry))
            task.add_done_callback(lambda _: self.look_for_work())
            self._tasks.add(task)
        elif (had_entries and not self.has_work) or (
            self.frontier.window.is_narrowed and self.is_worth_reloading
        ):
            self.frontier.reload()
        return entry is not None

    def commit(self, *, is_last: bool = False) -> bool:
        """Store the visits so far. Returns whether there were any."""
        has_more = bool(self.frontier.window) and not is_last
        visits, leases = self._scheduler.take_batch(may_keep=has_more), self._gates.leases
        self.replies += sum(visit.is_attempt and visit.status is not None for visit in visits)
        self.unavailable |= {one.entry.host: one.entry.outcome for one in visits if not one.is_attempt}
        self._gates.health.save()
        visits = self._outages.hold_back_suspects(visits)
        self._on_pages(visit.document for visit in visits if visit.document)
        written = self._writer.write(visits, self.frontier.classifier)
        self._scheduler.targets.release({visit.entry.id for visit in visits})
        scores = {id_: verdict.confidences for id_, verdict in written.verdicts.items()}
        ended = (v for v in visits if v.entry.state is not UrlState.QUEUED)
        scores |= {v.entry.id: scores.get(v.page_id, {}) for v in ended if v.document or not v.is_revisit}
        if leases.is_alone:  # with other workers, a host that is new to us may have stored URLs
            leases.extend()
            self.sync_with_leases()
        self.frontier.extend(scores, written.links)
        if written.due:
            self._project.store.retry_transaction(lambda db: self._scheduler.revisits.add(db, written.due))
            self._scheduler.revisits.keep(leases.holds)
        new = [visit.page_id for visit in visits if visit.document and not visit.is_revisit]
        self.pages += len(new)
        self.filed += sum(bool(written.verdicts[id_].filings) for id_ in new)
        self._growth = self._growth * _DECAY ** len(new) + len(written.links.new) - len(new)
        self._committed_at = time.monotonic()
        if self.frontier.window.is_outgrown or (visits and not self.has_work):
            self.frontier.reload()
        return bool(visits)

    def check_hosts(self) -> None:
        """Have the hosts judged whose revisits have all come in."""
        if self._outages.hosts or self._outages.is_probing:
            revisits = self._scheduler.revisits
            coming = {entry.host for entry in self._scheduler.under_way if revisits.includes(entry)}
            self._outages.check(lambda host: host in coming or revisits.has_any_on(host))

    def sync_with_leases(self) -> bool:
        """Bring the revisits in line with the leases. Returns whether any host was gained."""
        leases, gained = self._gates.leases, self._gates.leases.take_gained()
        if leases.worker is not None:
            self._scheduler.revisits.keep(leases.holds)
        if gained:
            self._scheduler.revisits.load(gained)
        return bool(gained)

    def finish(self) -> None:
        self.commit(is_last=True)
        self._outages.finish()
        if self._outages.released:
            self.commit(is_last=True)
        self.frontier.window.save()
