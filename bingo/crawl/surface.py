"""The crawl along links: hands out places, and commits their visits in batches."""

import time
from collections.abc import Sequence, Set
from dataclasses import replace

from bingo.crawl.frontier import LARGEST_BATCH, Frontier, strategy_of
from bingo.crawl.intake import Intake
from bingo.crawl.recording import Finding, follow
from bingo.crawl.replies import FetchError
from bingo.crawl.revisits import Revisits
from bingo.crawl.visits import Meeting, Visit, missed
from bingo.crawl.web import Web
from bingo.filing import Filer, Verdict
from bingo.store import Db, documents, frontier
from bingo.store.frontier import Place, Reach, State

_SLOW_SECONDS = 3.0  # beyond the delay: a host that takes longer is not waited for
_COMMIT_SECONDS = 2.0
_MOST_REFUSED = 1000  # between two commits


class Surface:
    def __init__(self, web: Web, run_id: int, filer: Filer, reach: Reach, meet: Meeting) -> None:
        self.filer = filer
        self.pages = 0
        self.filed = 0
        self.answers = 0
        self.unavailable: dict[str, str | None] = {}  # hosts, each with the reason
        self.revisits = Revisits(web.project, web.budget)
        self._web = web
        self._run_id = run_id
        self._reach = reach
        self._meet = meet
        self._intake = Intake(web, run_id)
        self._strategy = strategy_of(web.project)
        self._away: dict[int, tuple[str, float]] = {}  # the host of each place being fetched, and since when
        self._pending: list[Visit] = []
        self._refused: list[Visit] = []
        self._committed_at = time.monotonic()
        self._frontier = Frontier(filer, self._strategy, reach, self._intake.traps)

    @property
    def is_fetching(self) -> bool:
        return bool(self._away)

    @property
    def has_work(self) -> bool:
        return bool(self._away or self._pending or self._refused or self._frontier or self.revisits)

    @property
    def is_due(self) -> bool:
        """Whether the visits so far should be committed before the next place is chosen."""
        overdue = time.monotonic() - self._committed_at > _COMMIT_SECONDS
        if overdue or not self._frontier or len(self._refused) == _MOST_REFUSED:
            return bool(self._pending or self._refused)
        return len(self._pending) >= max(self._frontier.batch, self._affordable)

    @property
    def _affordable(self) -> int:
        """Where so many pages are a trifle of the budget, they need not be chosen one by one."""
        return min(self._web.budget.limit // 40, self.pages // 3, LARGEST_BATCH)

    def next_place(self) -> Place | None:
        if self.is_due or len(self._away) >= self._web.budget.left:
            return None
        now, delay = time.time(), self._web.project.settings.crawl.delay
        waits = {host: until - now - delay for host, until in self._web.pacer.resting().items()}
        waits |= {host: now - since for host, since in self._away.values()}
        place = self._revisit(waits.keys()) if self._web.budget.is_revisit_due else None
        place = place or self._new(waits.keys(), {host for host, wait in waits.items() if wait > _SLOW_SECONDS})
        place = place or self._revisit(waits.keys())
        if place:
            self._away[place.id] = place.host, now
        return place

    def _revisit(self, busy: Set[str]) -> Place | None:
        while (place := self.revisits.pop(busy)) and self._web.health.is_put_off(place.host):
            pass
        self._web.budget.revisits += bool(place)
        return place

    def _new(self, busy: Set[str], slow: Set[str]) -> Place | None:
        had_places, left = bool(self._frontier), self._web.budget.left
        while len(self._refused) < _MOST_REFUSED and (place := self._frontier.pop(busy, slow, left)):
            if reason := self._intake.traps.refusal(place):
                self._refused.append(missed(place, FetchError(reason, State.REFUSED)))
            elif self._web.health.takes_another(place.host):
                return place
            else:
                self._frontier.drop(place.host)
        if had_places and not self.has_work:
            self.refocus(self.filer, self._reach)
        return None

    def arrive(self, visit: Visit) -> None:
        del self._away[visit.place.id]
        self._pending.append(visit)
        if visit.is_attempt:
            self.answers += visit.receipt.status is not None
        else:
            self.unavailable[visit.place.host] = visit.place.outcome

    def commit(self) -> None:
        visits, self._pending, self._refused = [*self._pending, *self._refused], [], []
        self._meet(visits)
        with self.filer.project.store.transaction() as db:
            taken = self._intake.take(db, visits, self.filer)
            self.revisits.add(db, taken.due)
            outcomes = {id_: verdict.confidences for id_, verdict in taken.verdicts.items()}
            ended = (visit for visit in visits if visit.document or not visit.is_revisit)
            outcomes |= {
                v.place.id: outcomes.get(v.page_id, {}) for v in ended if v.place.state is not State.QUEUED
            }
            self._frontier.absorb(db, outcomes, taken.discovery, self._requeue_bare(db, visits))
        self._committed_at = time.monotonic()
        new = [visit.page_id for visit in visits if visit.document and not visit.is_revisit]
        self.pages += len(new)
        self.filed += sum(bool(taken.verdicts[id_].filings) for id_ in new)
        if self._frontier.is_outgrown or (visits and not self.has_work):
            self.refocus(self.filer, self._reach)

    def _requeue_bare(self, db: Db, visits: Sequence[Visit]) -> list[Place]:
        """URLs that were queued before their session id was known for one are queued again without it."""
        traps = self._intake.traps
        refused = (visit.place for visit in visits if visit.place.state is State.REFUSED)
        bare = (
            replace(p, url=traps.without_session(p.url), state=State.QUEUED, outcome=None) for p in refused
        )
        wanted = {place.id: place for place in bare}
        visited = {visit.place.id for visit in visits}
        new = [wanted[id_] for id_ in wanted.keys() - frontier.places(db, wanted).keys() - visited]
        frontier.add(db, new)
        return new

    def record(self, db: Db, findings: Sequence[Finding], verdicts: Sequence[Verdict]) -> None:
        """Store and file what a portal brought, and let its links join the frontier."""
        stored = [finding.stored for finding in findings]
        documents.save(db, stored, self._run_id)
        self.filer.file(db, stored, verdicts)
        discovery = follow(db, self.filer.project.settings.crawl, findings, verdicts)
        outcomes = {one.id: verdict.confidences for one, verdict in zip(stored, verdicts, strict=True)}
        self._frontier.absorb(db, outcomes, discovery)

    def refocus(self, filer: Filer, reach: Reach) -> None:
        """Rank the frontier afresh, perhaps under a new model or in a new phase."""
        self.save()
        self.filer, self._reach = filer, reach
        away = [*self._away, *(visit.place.id for visit in self._pending + self._refused)]
        self._frontier = Frontier(filer, self._strategy, reach, self._intake.traps, away)

    def save(self) -> None:
        self._frontier.save()
