"""The harvest of a repository. It lists its records, so no queries need to be planned."""

import asyncio
import time
from collections import deque
from dataclasses import replace

from bingo.fetch.errors import BudgetSpentError, FetchError
from bingo.ingest.records import RecordWriter
from bingo.model.frontier_entry import UrlState
from bingo.portals import registry
from bingo.portals.client import PortalClient
from bingo.portals.details.pages import OwnPages
from bingo.portals.harvest.absence import note_absent
from bingo.portals.harvest.harvester import MAX_FAILURES
from bingo.portals.harvest.topics import TopicFit
from bingo.portals.harvest.upkeep import HarvestOptions
from bingo.portals.records.intake import RecordIntake
from bingo.portals.repository.lists import RecordList
from bingo.portals.repository.source import RepositorySource
from bingo.portals.source import PortalDownError, RecordPage, RejectedError
from bingo.settings import seconds
from bingo.store.portals import portal_queries, portal_records
from portal_wrapping.oai.replies import RepositoryFacts
from portal_wrapping.queries import PortalQuery, QueryProgress
from portal_wrapping.service import Values

MAX_UNFITTING_PAGES = 10  # before a repository that a crawl has met is set aside


class RepositoryHarvester:
    """With topics, it reads the sets that are named like one. Without such sets it reads everything."""

    def __init__(
        self,
        source: RepositorySource,
        client: PortalClient,
        writer: RecordWriter,
        fit: TopicFit | None,
        options: HarvestOptions,
    ) -> None:
        self.portal, self.gained = client.portal, 0
        self.expected_gain: float | None = float("inf")
        self._source, self._client, self._writer = source, client, writer
        self._fit, self._options = fit, options
        self._project, self._transact = writer.project, writer.project.store.retry_transaction
        self._age = 0 if options.refresh else seconds(self._project.settings.portals.refresh_after)
        self._intake = RecordIntake(writer, self.portal, source, is_harvest=True)
        self._pages = OwnPages(writer, self.portal.id, client, self._intake.seen, are_wanted=options.details)
        self._facts: RepositoryFacts | None = None
        self._lists: deque[RecordList] = deque()
        self._opened: set[Values] = set()
        self._missed: set[int] = set()
        self._failures, self._started = 0, time.time()

    @property
    def is_proven(self) -> bool:
        return bool(self.gained or self.portal.topics or self.portal.invited)

    @property
    def requests(self) -> int:
        return self._source.requests + self._client.requests

    async def step(self) -> None:
        try:
            await self._advance()
            self._failures = 0
        except (BudgetSpentError, RejectedError):
            self.expected_gain = None
        except FetchError as error:
            self._failures += 1
            is_final = isinstance(error, PortalDownError) or error.state is UrlState.REFUSED
            if is_final or self._failures >= MAX_FAILURES:
                self._end(problem=str(error))

    async def close(self) -> None:
        await self._pages.close()
        await asyncio.to_thread(self._writer.typer.settle, self.portal.id)

    async def _advance(self) -> None:
        if self._facts is None:
            self._facts = await self._source.identify()
            registry.mark(self._project, self.portal, problem=None)
        elif self._lists:
            await self._read(self._lists[0])
        elif self._pages.waiting:
            await self._pages.visit_next()
        self._open_lists(self._facts)
        if self._is_off_topic or not (self._lists or self._pages.waiting):
            await self._finish()

    def _open_lists(self, facts: RepositoryFacts) -> None:
        """A set whose first records do not bear out its name is no longer wanted."""
        wanted = (self._fit.listed_queries if self._fit else []) or [()]
        self._lists = deque(one for one in self._lists if one.progress.query.values in wanted)
        if not (unopened := [each for each in wanted if each not in self._opened]):
            return
        self._opened.update(unopened)
        history = self._transact(lambda db: portal_queries.history(db, self.portal.id))
        for values in unopened:
            earlier = (each for each, _ in history if each.query.values == values)
            progress = next(earlier, QueryProgress(PortalQuery(values, "list")))
            self._lists.append(RecordList(self._source, facts, progress))
            self._lists[-1].reread_if_older(self._age)

    async def _read(self, listing: RecordList) -> None:
        is_whole = listing.is_whole
        if page := await listing.read():
            await self._keep(page)
        progress = listing.progress
        self._transact(lambda db: portal_queries.save(db, self.portal.id, [progress]))
        if not listing.is_done:
            return
        self._lists.popleft()
        if is_whole and progress.found:  # an empty list may be an outage's
            whole, seen = replace(progress, found=0), self._intake.seen  # spans overlap, so hits do repeat
            self._missed.update(
                self._transact(lambda db: note_absent(db, self.portal.id, whole, seen, self._missed))
            )
        if self._options.details and not self._lists:
            self._pages.plan(max(self._started - self._age, 1))

    async def _keep(self, page: RecordPage) -> None:
        fit, query = self._fit, page.progress.query
        checked = await self._intake.check(page)
        batch = [each.stored for each in checked.page.records]
        listed_under = fit.listing(query, batch) if fit and batch else []
        saved = self._intake.store(checked, listed_under, follow_all=fit is None)
        if fit:
            fit.note(query, [each.verdict for each in saved])
        gain = sum(each.is_new and bool(fit is None or each.verdict.filings) for each in saved)
        earlier = self.expected_gain if self.gained else gain
        self.gained += gain
        self.expected_gain = ((earlier or 0) + gain) / 2

    @property
    def _is_off_topic(self) -> bool:
        is_tried = self._source.requests > MAX_UNFITTING_PAGES or not self._lists
        return bool(self._fit and is_tried and not self.is_proven and not self._count(filed_only=True))

    async def _finish(self) -> None:
        await self._pages.confirm()
        if not self._count(filed_only=False):
            self._end(problem="it lists no records")
        elif self._fit and self._is_off_topic:
            self._end(off_topic_for=self._fit.first_model_id)
        self.expected_gain = None

    def _count(self, *, filed_only: bool) -> int:
        counts = self._transact(lambda db: portal_records.counts(db, self.portal.id, filed_only=filed_only))
        return counts.get(self.portal.id, 0)

    def _end(self, **marks: object) -> None:
        self.expected_gain = None
        registry.mark(self._project, self.portal, **marks)
