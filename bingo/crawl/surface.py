"""The crawl along links: hands out places, and commits their visits in batches."""

import time
from collections.abc import Sequence

from bingo.crawl.frontier import Frontier, strategy_of
from bingo.crawl.recording import Finding, follow, settle
from bingo.crawl.visits import Visit
from bingo.crawl.web import Web
from bingo.filing import Filer, Verdict
from bingo.store import Db, documents
from bingo.store.frontier import Place, Reach, State

_SLOW_SECONDS = 3.0  # beyond the delay: a host that takes longer is not waited for
_COMMIT_SECONDS = 2.0


class Surface:
    def __init__(self, web: Web, run_id: int, filer: Filer, reach: Reach) -> None:
        self.filer = filer
        self.pages = 0
        self.filed = 0
        self.unavailable: dict[str, str | None] = {}  # hosts, each with the reason
        self._web = web
        self._run_id = run_id
        self._reach = reach
        self._strategy = strategy_of(web.project)
        self._away: dict[int, tuple[str, float]] = {}  # the host of each place being fetched, and since when
        self._pending: list[Visit] = []
        self._committed_at = time.monotonic()
        self._frontier = Frontier(filer, self._strategy, reach)

    @property
    def is_fetching(self) -> bool:
        return bool(self._away)

    @property
    def has_work(self) -> bool:
        return bool(self._away or self._pending or self._frontier)

    @property
    def is_due(self) -> bool:
        """Whether the visits so far should be committed before the next place is chosen."""
        overdue = time.monotonic() - self._committed_at > _COMMIT_SECONDS
        return len(self._pending) >= (1 if overdue or not self._frontier else self._frontier.batch)

    def next_place(self) -> Place | None:
        if self.is_due or len(self._away) >= self._web.budget.left:
            return None
        now, delay = time.time(), self._web.project.settings.crawl.delay
        waits = {host: until - now - delay for host, until in self._web.pacer.resting().items()}
        waits |= {host: now - since for host, since in self._away.values()}
        place = self._frontier.pop(waits, [host for host, wait in waits.items() if wait > _SLOW_SECONDS])
        if place:
            self._away[place.id] = place.host, now
        return place

    def arrive(self, visit: Visit) -> None:
        del self._away[visit.place.id]
        self._pending.append(visit)
        if not visit.is_attempt:
            self.unavailable[visit.place.host] = visit.place.outcome

    def commit(self) -> list[tuple[Visit, Verdict]]:
        """Returns the visits that brought a document."""
        visits, self._pending = self._pending, []
        read = [visit for visit in visits if visit.document]
        findings = [
            Finding.of(visit.document, visit.place, visit.request) for visit in read if visit.document
        ]
        verdicts = self.filer.judge([finding.stored for finding in findings])
        with self.filer.project.store.transaction() as db:
            settle(db, visits)
            self.record(db, findings, verdicts, [v for v in visits if v.place.state is not State.QUEUED])
        self._committed_at = time.monotonic()
        self.pages += len(read)
        self.filed += sum(bool(verdict.filings) for verdict in verdicts)
        if self._frontier.is_outgrown or (visits and not self.has_work):
            self.refocus(self.filer, self._reach)
        return list(zip(read, verdicts, strict=True))

    def record(
        self, db: Db, findings: Sequence[Finding], verdicts: Sequence[Verdict], visits: Sequence[Visit] = ()
    ) -> None:
        """Store and file documents, and let their links join the frontier."""
        distinct = {one.stored.id: (one, verdict) for one, verdict in zip(findings, verdicts, strict=True)}
        findings, verdicts = (
            [one for one, _ in distinct.values()],
            [verdict for _, verdict in distinct.values()],
        )
        stored = [finding.stored for finding in findings]
        documents.save(db, stored, self._run_id)
        self.filer.file(db, stored, verdicts)
        discovery = follow(db, self.filer.project.settings.crawl, findings, verdicts)
        outcomes = {id_: verdict.confidences for id_, (_, verdict) in distinct.items()}
        outcomes |= {v.place.id: outcomes.get(v.place.redirect_id or v.place.id, {}) for v in visits}
        self._frontier.absorb(outcomes, discovery)

    def refocus(self, filer: Filer, reach: Reach) -> None:
        """Rank the frontier afresh, perhaps under a new model or in a new phase."""
        self.save()
        self.filer, self._reach = filer, reach
        away = [*self._away, *(visit.place.id for visit in self._pending)]
        self._frontier = Frontier(filer, self._strategy, reach, away)

    def save(self) -> None:
        self._frontier.save()
