"""The requests of a harvest that seek no new records: refreshing the known ones, and reading their pages."""

from collections.abc import Awaitable, Callable, Collection
from dataclasses import dataclass

from bingo.fetch.budget import Budget
from bingo.ingest.records import RecordWriter
from bingo.portals.client import PortalClient
from bingo.portals.details.pages import OwnPages
from bingo.portals.harvest.memory import Recalled
from bingo.portals.harvest.refresh import Refresh
from bingo.store.portals import portal_records
from bingo.store.portals.portals import Portal
from bingo.store.portals.record_hits import DueRecords
from portal_wrapping.queries import QueryProgress

_QUERIES_FIRST = 0.1  # of the budget, however many pages wait


@dataclass(frozen=True)
class HarvestOptions:
    only: Portal | None = None
    details: bool = False  # also read each record's own page
    refresh: bool = False  # ask again now what is not yet due


class Upkeep:
    """`seen` grows by the records that the harvest sees. The constructor reads the database."""

    def __init__(
        self,
        writer: RecordWriter,
        client: PortalClient,
        budget: Budget,
        options: HarvestOptions,
        due: DueRecords,
        recalled: Recalled,
        seen: Collection[int],
    ) -> None:
        project, portal = writer.project, client.portal
        self.pages = OwnPages(writer, portal.id, client, seen, are_wanted=options.details)
        self.refresh = Refresh(project, portal, recalled.planner, due, recalled.history, self.pages, seen)
        self._budget, self._options, self._due, self._planner = budget, options, due, recalled.planner
        waiting = project.store.retry_transaction(
            lambda db: portal_records.count_waiting(db, portal.id, due.wrapper_id)
        )
        self.is_urgent = options.refresh or waiting > 0
        self._unplanned = 0  # records whose pages may be due, and are not queued
        self._plan_pages()

    @property
    def is_done(self) -> bool:
        return not (self._may_refresh or self.pages.waiting or self._unplanned)

    @property
    def _may_refresh(self) -> bool:
        return not self.refresh.is_done and (self.is_urgent or self._budget.revisits_left > 0)

    def note_stored(self, count: int) -> None:
        self._unplanned += count if self._options.details else 0

    async def step(self, ask: Callable[[QueryProgress], Awaitable[None]], queries: int) -> bool:
        """Take a step, unless it is the planner's turn. It has made `queries` requests so far."""
        budget = self._budget
        is_first = self._options.refresh or (self.is_urgent and self.refresh.has_queries)
        if self._may_refresh and (is_first or not self._planner.is_exploring):
            await self.refresh.step(ask)
            return True
        pages = self.pages.waiting + self._unplanned
        needs_the_rest = pages >= budget.left and queries >= _QUERIES_FIRST * budget.limit
        if not (pages and (needs_the_rest or self._planner.expected() is None)):
            return False
        if self._unplanned:
            self._plan_pages()
        elif self.pages.waiting:
            await self.pages.visit_next()
        return True

    def _plan_pages(self) -> None:
        self._unplanned = 0
        if self._options.details:
            self.pages.plan(max(self._due.checked_before, 1))
