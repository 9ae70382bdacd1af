"""Which queries to ask again, so that the records that are due are seen with few requests."""

import heapq
from collections.abc import Sequence

from bingo.store import Db, Store
from bingo.store.portals import record_hits
from bingo.store.portals.record_hits import DueRecords, query_id
from portal_wrapping.queries import REFRESH, Planner, QueryProgress
from portal_wrapping.service import Values

_SPARE_PAGES = 3


class Repetition:
    """A greedy cover: first the query that gives the most overdue records for each of its pages."""

    def __init__(
        self, store: Store, planner: Planner, due: DueRecords, history: Sequence[QueryProgress]
    ) -> None:
        self._transact, self._planner, self._due = store.retry_transaction, planner, due
        self._pages = {each.query.values: each.pages for each in history if each.pages}
        self._costs = {one.query.values: _cost(one) for one in history if one.pages}
        ages = self._transact(lambda db: record_hits.ages(db, due))
        worths = ((ages.get(self._id(values), 0) / cost, values) for values, cost in self._costs.items())
        self._waiting = sorted((-worth, values) for worth, values in worths if worth)
        untracked = sorted((one for one in history if one.found and not one.round), key=lambda one: one.found)
        self._untracked = [one.query.values for one in untracked]
        self._unfinished = {
            one.query.values for one in history if one.query.source == REFRESH and not one.barren
        }
        self._current: Values | None = None
        self._is_untracked = False

    @property
    def is_done(self) -> bool:
        return self._current is None and not self._waiting and not self._untracked

    def take(self) -> QueryProgress | None:
        """The page to ask for next. With None, it is done."""
        if self.is_done:
            return None
        progress = self._transact(lambda db: self._next_page(db) or self._next_query(db))
        return progress and self._planner.claim(progress)

    def _id(self, values: Values) -> int:
        return query_id(self._due.portal_id, values)

    def _next_page(self, db: Db) -> QueryProgress | None:
        progress = None if self._current is None else self._planner.progress(self._current)
        if progress and progress.following and progress.query.source == REFRESH:
            earlier, values = self._pages[progress.query.values], progress.query.values
            if self._is_untracked and progress.pages < earlier and record_hits.has_due(db, self._due, None):
                return progress
            is_wanted = record_hits.has_due(db, self._due, self._id(values))
            if is_wanted and progress.barren < max(earlier, 1) + _SPARE_PAGES:
                return progress
        self._current = None
        return None

    def _next_query(self, db: Db) -> QueryProgress | None:
        while self._waiting:
            _, values = heapq.heappop(self._waiting)
            worth = sum(record_hits.ages(db, self._due, self._id(values)).values()) / self._costs[values]
            if worth and self._waiting and worth < -self._waiting[0][0]:
                heapq.heappush(self._waiting, (-worth, values))
            elif worth:
                return self._begin(values, is_untracked=False)
        if self._untracked and record_hits.has_due(db, self._due, None):
            return self._begin(self._untracked.pop(), is_untracked=True)
        self._untracked = []
        return None

    def _begin(self, values: Values, *, is_untracked: bool) -> QueryProgress:
        """A repetition that an earlier run has left unfinished goes on."""
        progress, self._current, self._is_untracked = self._planner.progress(values), values, is_untracked
        assert progress
        if values in self._unfinished and progress.following:
            self._unfinished.remove(values)
            heapq.heappush(self._waiting, (0.0, values))  # its first pages may be due again
            return progress
        return progress.again()


def _cost(progress: QueryProgress) -> int:
    """A query that was not read to its end cannot show that a record is missing, so it counts double."""
    return progress.pages * (1 if progress.is_finished else 2)
