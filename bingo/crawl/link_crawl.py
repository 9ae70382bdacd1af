"""The crawl along links: hands out places, and commits their visits in batches."""

import time
from collections.abc import Mapping, Set
from dataclasses import replace

from bingo.crawl import memory
from bingo.crawl.batch_writer import BatchWriter
from bingo.crawl.frontier.window import LARGEST_BATCH, FrontierWindow, strategy_of
from bingo.crawl.outages.detector import OutageDetector
from bingo.crawl.revisits.scheduling import RevisitQueue
from bingo.crawl.visits import Answer, Meeting, Visit, missed, read_all
from bingo.fetch.errors import FetchError
from bingo.fetch.http import Web
from bingo.ingest.links import NewLinks
from bingo.learning.classifier import TopicClassifier, Verdict
from bingo.model.frontier_entry import FrontierEntry, UrlState
from bingo.run.session import WorkerSession
from bingo.store.crawl.frontier import FrontierFilter

_SLOW_SECONDS = 3.0  # beyond the delay: a host that takes longer is not waited for
_COMMIT_SECONDS = 2.0
_MOST_UNREAD = 4 * 2**20  # bytes, which keeps a commit short
_MOST_REFUSED = 1000  # between two commits
_RELOAD_SHARE = 0.1  # of the time, at most, for reading the frontier anew before it is spent
_STALE_SECONDS = 60
_FADING = 0.98  # for each page
_BUSY = 50  # requests under way


class LinkCrawl:
    def __init__(
        self, web: Web, run: WorkerSession, classifier: TopicClassifier, reach: FrontierFilter, meet: Meeting
    ) -> None:
        self.classifier = classifier
        self.filed = 0
        self.answers = 0
        self.unavailable: dict[str, str | None] = {}  # hosts, each with the reason
        self.revisits = RevisitQueue(web.project, web.budget)
        self._web, self._run, self._reach, self._meet = web, run, reach, meet
        self._intake = BatchWriter(web, run.id)
        self._outages = OutageDetector(web)
        self._strategy = strategy_of(web.project)
        self._away: dict[int, tuple[FrontierEntry, float]] = {}  # the places being fetched, and since when
        self._pending: list[Visit | Answer] = []
        self._unread = 0  # bytes
        self._refused: list[Visit] = []
        self._committed_at = time.monotonic()
        self._growth = 0.0  # of the frontier, over the latest pages
        if not self.take_up_hosts() and web.territory.worker is None:
            self.revisits.load(None)
        self._frontier = self._load()

    @property
    def is_fetching(self) -> bool:
        return bool(self._away) or self._outages.is_probing

    @property
    def hosts_in_use(self) -> list[str]:
        return [*(entry.host for entry, _ in self._away.values()), *self._outages.hosts]

    @property
    def has_work(self) -> bool:
        is_waiting = self._pending or self._refused or self._outages.released or self._outages.hosts
        return bool(self._away or is_waiting or self._frontier or self.revisits)

    @property
    def is_draining(self) -> bool:
        """Whether the frontier shrinks, and the budget will reach all of it. Then order hardly matters."""
        is_within_budget = self._frontier.is_whole and len(self._frontier) <= self._web.budget.left
        return is_within_budget and self._growth < 0 and self._reach.tunnel is None

    @property
    def is_due(self) -> bool:
        """Whether the visits so far should be committed before the next place is chosen."""
        overdue = time.monotonic() - self._committed_at > _COMMIT_SECONDS
        if (
            overdue
            or not self._frontier
            or self._unread > _MOST_UNREAD
            or len(self._refused) == _MOST_REFUSED
        ):
            return bool(self._pending or self._refused or self._outages.released)
        # Where so many pages are a trifle of the budget, they need not be chosen one by one.
        trifle = self._web.budget.limit // (10 if self.is_draining else 40)
        return len(self._pending) >= max(
            self._frontier.batch, min(trifle, self._run.pages // 3, LARGEST_BATCH)
        )

    @property
    def would_gain_by_reloading(self) -> bool:
        age = time.monotonic() - self._loaded_at
        return _RELOAD_SHARE * age > self._load_seconds and (len(self._away) < _BUSY or age > _STALE_SECONDS)

    def next_place(self) -> FrontierEntry | None:
        if self.is_due or len(self._away) >= self._web.budget.left:
            return None
        now, delay = time.time(), self._web.project.settings.crawl.delay
        waits = {host: until - now - delay for host, until in self._web.pacer.resting().items()}
        waits |= {entry.host: now - since for entry, since in self._away.values()}
        entry = self._revisit(waits.keys()) if self._web.budget.is_revisit_due else None
        entry = entry or self._new(
            waits.keys(), {host for host, wait in waits.items() if wait > _SLOW_SECONDS}
        )
        entry = entry or self._revisit(waits.keys())
        if entry:
            self._away[entry.id] = entry, now
        return entry

    def _revisit(self, busy: Set[str]) -> FrontierEntry | None:
        while (entry := self.revisits.pop(busy)) and self._web.health.is_put_off(entry.host):
            self.revisits.defer(entry)
        self._web.budget.revisits += bool(entry)
        return entry

    def _new(self, busy: Set[str], slow: Set[str]) -> FrontierEntry | None:
        web, had_entries = self._web, bool(self._frontier)
        while len(self._refused) < _MOST_REFUSED and (
            entry := self._frontier.pop(busy, slow, web.budget.left)
        ):
            if entry.id in web.landings:
                continue
            if reason := self._intake.traps.refusal(entry):
                self._refused.append(missed(entry, FetchError(reason, UrlState.REFUSED)))
            elif web.territory.holds(entry.host) and web.health.takes_another(entry.host):
                return entry
            else:
                self._frontier.drop(entry.host)
        if (had_entries and not self.has_work) or (
            self._frontier.is_narrowed and self.would_gain_by_reloading
        ):
            self.reload()
        return None

    def arrive(self, arrival: Visit | Answer) -> None:
        del self._away[arrival.entry.id]
        self._pending.append(arrival)
        self._unread += len(arrival.reply.body) if isinstance(arrival, Answer) else 0

    def commit(self) -> None:
        visits = [*read_all(self._pending), *self._refused]
        self._pending, self._refused, self._unread = [], [], 0
        self.answers += sum(visit.is_attempt and visit.receipt.status is not None for visit in visits)
        self.unavailable |= {
            visit.entry.host: visit.entry.outcome for visit in visits if not visit.is_attempt
        }
        self._web.health.save()
        visits = self._outages.screen(visits)
        self._meet(visits)
        taken = self._intake.take(visits, self.classifier)
        done = {visit.entry.id for visit in visits}
        self._web.landings = {target: id_ for target, id_ in self._web.landings.items() if id_ not in done}
        outcomes = {id_: verdict.confidences for id_, verdict in taken.verdicts.items()}
        ended = (
            v for v in visits if v.entry.state is not UrlState.QUEUED and (v.document or not v.is_revisit)
        )
        outcomes |= {visit.entry.id: outcomes.get(visit.page_id, {}) for visit in ended}
        if len(self._run.crew) == 1:  # among others, a host that is new to us may have a past
            self._web.territory.extend()
            self.take_up_hosts()
        self._extend(outcomes, taken.discovery)
        if taken.due:
            self.classifier.project.store.retry_transaction(lambda db: self.revisits.add(db, taken.due))
            self.revisits.keep(self._web.territory.holds)
        new = [visit.page_id for visit in visits if visit.document and not visit.is_revisit]
        self._run.pages += len(new)
        self._growth = self._growth * _FADING ** len(new) + len(taken.discovery.new) - len(new)
        self._run.has_news |= bool(visits)
        self.filed += sum(bool(taken.verdicts[id_].filings) for id_ in new)
        self._committed_at = time.monotonic()
        if self._frontier.is_outgrown or (visits and not self.has_work):
            self.reload()

    def check_hosts(self) -> None:
        """Have the hosts judged whose revisits have all come in."""
        if self._outages.hosts or self._outages.is_probing:
            entries = [*(one.entry for one in self._pending), *(entry for entry, _ in self._away.values())]
            coming = {entry.host for entry in entries if self.revisits.includes(entry)}
            self._outages.check(lambda host: host in coming or self.revisits.has_any_on(host))

    def finish(self) -> None:
        self.commit()
        self._outages.finish()
        if self._outages.released:
            self.commit()
        self.save()

    def take_in(self, verdicts: Mapping[int, Verdict], discovery: NewLinks) -> None:
        """Let the links of what a portal brought join the frontier."""
        self._extend({id_: verdict.confidences for id_, verdict in verdicts.items()}, discovery)
        self._run.has_news = True

    def _extend(self, outcomes: Mapping[int, Mapping[str, float]], discovery: NewLinks) -> None:
        self.classifier.project.store.retry_transaction(
            lambda db: self._frontier.admit(db, outcomes, discovery)
        )
        self._frontier.absorb(outcomes, discovery)

    def take_up_hosts(self) -> bool:
        """Bring the revisits in line with the territory. Returns whether that has grown."""
        territory = self._web.territory
        gained, territory.gained = territory.gained, []
        if territory.worker is not None:
            self.revisits.keep(territory.holds)
        if gained:
            self.revisits.load(gained)
        return bool(gained)

    def refocus(self, classifier: TopicClassifier, reach: FrontierFilter) -> None:
        """Rank the frontier under a new model, and perhaps in a new phase."""
        self.classifier, self._reach = classifier, reach
        self.reload()

    def reload(self) -> None:
        self.save()
        is_large = self._frontier.is_outgrown
        del self._frontier  # or two would be in memory at once
        if is_large:
            memory.collect()
        self._frontier = self._load()

    def save(self) -> None:
        self._frontier.save()

    def _load(self) -> FrontierWindow:
        start, territory = time.monotonic(), self._web.territory
        self._web.health.save()
        away = [*self._away, *(one.entry.id for one in (*self._pending, *self._refused))]
        reach = replace(self._reach, worker=territory.worker)
        loaded = FrontierWindow(
            self.classifier,
            self._strategy,
            reach,
            self._intake.traps,
            territory.holds,
            away,
            self._web.budget.limit,
        )
        self._loaded_at, self._load_seconds = time.monotonic(), time.monotonic() - start
        return loaded
