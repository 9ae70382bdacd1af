"""Choosing the next URL, among revisits and the frontier, and fetching it."""

import asyncio
import time
from collections.abc import Set

from bingo.crawl.frontier.window import FrontierWindow
from bingo.crawl.readers import BatchReader
from bingo.crawl.redirects import RedirectTargets
from bingo.crawl.revisits.scheduling import RevisitQueue
from bingo.crawl.traps.detector import TrapDetector
from bingo.crawl.visits import Visit, failed, read
from bingo.fetch import Fetcher
from bingo.fetch.errors import BudgetSpentError, FetchError
from bingo.fetch.gates import Gates
from bingo.fetch.reading import is_slow
from bingo.model.frontier_entry import FrontierEntry, UrlState
from bingo.model.http import Request
from bingo.project import Project

_SLOW_SECONDS = 3.0  # beyond the delay: a host that takes longer is not waited for
_MAX_REFUSED = 1000  # in a batch
_MAX_UNREAD = 8 * 2**20  # bytes in a batch, which keeps a commit short


class LinkScheduler:
    """Collects the visits in a batch, until that is taken."""

    def __init__(
        self, project: Project, fetcher: Fetcher, gates: Gates, traps: TrapDetector, reader: BatchReader
    ) -> None:
        self.revisits = RevisitQueue(project, gates.budget)
        self.targets = RedirectTargets(project)
        self.fetching: dict[int, tuple[FrontierEntry, float]] = {}  # each with when it was chosen
        self.visits: list[Visit] = []
        self.refused: list[Visit] = []
        self._fetcher, self._gates, self._traps, self._reader = fetcher, gates, traps, reader
        self._delay = project.settings.crawl.delay
        self._unread = 0  # bytes

    @property
    def is_batch_full(self) -> bool:
        return self._unread > _MAX_UNREAD or len(self.refused) == _MAX_REFUSED

    @property
    def has_visits(self) -> bool:
        return bool(self.visits or self.refused or self._reader.ahead)

    @property
    def under_way(self) -> list[FrontierEntry]:
        """Those that were requested, and are not committed yet."""
        fetched = (one.entry for one in (*self._reader.ahead, *self.visits))
        return [*fetched, *(entry for entry, _ in self.fetching.values())]

    def uncommitted(self) -> list[int]:
        return [*(entry.id for entry in self.under_way), *(one.entry.id for one in self.refused)]

    def take_batch(self, *, may_keep: bool) -> list[Visit]:
        """The visits, read. If it `may_keep` the latest, those are read while the others are written."""
        batch, self.visits, self.refused, self._unread = [*self.visits, *self.refused], [], [], 0
        return self._reader.read(batch, may_keep=may_keep)

    def choose(self, window: FrontierWindow) -> FrontierEntry | None:
        """A URL on a host that is ready. The caller must `visit` it."""
        now = time.time()
        waits = {host: until - now - self._delay for host, until in self._gates.pacer.waits().items()}
        waits |= {entry.host: now - since for entry, since in self.fetching.values()}
        busy, slow = waits.keys(), {host for host, wait in waits.items() if wait > _SLOW_SECONDS}
        entry = self._revisit(busy) if self._gates.budget.is_revisit_due else None
        if entry := entry or self._new(window, busy, slow) or self._revisit(busy):
            self.fetching[entry.id] = entry, now
        return entry

    def _revisit(self, busy: Set[str]) -> FrontierEntry | None:
        while (entry := self.revisits.pop(busy)) and self._gates.health.is_suspended(entry.host):
            self.revisits.defer(entry)
        if entry:
            self._gates.budget.count_revisit()
        return entry

    def _new(self, window: FrontierWindow, busy: Set[str], slow: Set[str]) -> FrontierEntry | None:
        gates = self._gates
        while len(self.refused) < _MAX_REFUSED and (entry := window.pop(busy, slow, gates.budget.left)):
            if entry.id in self.targets:
                continue
            if reason := self._traps.refusal(entry):
                self.refused.append(failed(entry, FetchError(reason, UrlState.REFUSED)))
            elif gates.leases.holds(entry.host) and gates.health.accept_new_page(entry.host):
                return entry
            else:
                window.drop(entry.host)
        return None

    async def visit(self, entry: FrontierEntry) -> None:
        visit = await self._fetch(entry)
        if not visit.is_read and is_slow(visit.reply):
            visit = await asyncio.to_thread(read, visit)
        del self.fetching[entry.id]
        self.visits.append(visit)
        self._unread += len(visit.reply.body)

    async def _fetch(self, entry: FrontierEntry) -> Visit:
        first_hop, target = None, None

        def on_redirect(status: int, location: str) -> None:
            nonlocal first_hop, target
            first_hop = first_hop or status
            target = self.targets.claim(entry, location)

        # The host's stored delay was read when its robots.txt was fetched.
        conditions = self.revisits.conditions(entry)
        request = Request(entry.url, headers=conditions, refresh_host=False, on_redirect=on_redirect)
        try:
            return Visit(entry, reply=await self._fetcher.fetch(request), is_read=False, first_hop=first_hop)
        except BudgetSpentError as error:
            return failed(entry, self.targets.queue_for_later(target) if target else error, first_hop)
        except FetchError as error:
            return failed(entry, error, first_hop)
