"""The harvest of one portal, a request at a time."""

import asyncio
import contextlib
import logging
import time
from collections.abc import Sequence
from dataclasses import replace
from itertools import chain

from bingo.fetch.budget import Budget
from bingo.fetch.errors import BudgetSpentError, FetchError
from bingo.ingest.records import RecordWriter, SavedRecord
from bingo.model.frontier_entry import UrlState
from bingo.model.records import UnwrappedPage
from bingo.portals import registry
from bingo.portals.client import PortalClient
from bingo.portals.harvest.memory import recall
from bingo.portals.harvest.topics import TopicFit
from bingo.portals.harvest.upkeep import HarvestOptions, Upkeep
from bingo.portals.records.intake import CheckedPage, RecordIntake
from bingo.portals.source import DriftError, PortalDownError, RecordPage, RecordSource, RejectedError
from bingo.settings import seconds
from bingo.store.portals import portal_queries
from bingo.store.portals.record_hits import DueRecords
from portal_wrapping.queries import REFRESH, PageYield, QueryProgress, general_sources

log = logging.getLogger(__name__)

ONLY_LINKED = "it returns only pages that links reach"

MAX_FAILURES = 4  # in a row
_MAX_UNCONFIRMED = 8
_RECORDS_TO_TELL = 20
_LINKED_SHARE = 0.9


class Harvester:
    """`fit` is None where there are no topics, and everything is wanted."""

    def __init__(
        self,
        source: RecordSource,
        client: PortalClient,
        writer: RecordWriter,
        budget: Budget,
        fit: TopicFit | None,
        options: HarvestOptions,
    ) -> None:
        self.portal, self.source, self.gained = client.portal, source, 0
        self.expected_gain: float | None = float("inf")  # the gain of its next step; None when it is done
        self._project, self._writer, self._budget, self._fit = writer.project, writer, budget, fit
        self._client, self._options, self._started = client, options, time.time()
        self._age = seconds(self._project.settings.portals.refresh_after)
        self._recalled = self._project.store.retry_transaction(
            lambda db: recall(db, self.portal, source.wrapper_id, self._age, filed_only=fit is not None)
        )
        self._vocabulary, self._planner = self._recalled.vocabulary, self._recalled.planner
        self._intake = RecordIntake(writer, self.portal, source, is_harvest=True)
        self._upkeep: Upkeep | None = None  # once it is open
        self._failures = self._new = self._linked = 0
        self._is_working = False  # as this run has seen
        self._trouble: str | None = None  # why some query of this run came to nothing
        # Queries whose empty answers may be an outage's. They are saved once the portal is seen to work.
        self._unconfirmed: list[Sequence[QueryProgress]] = []
        self._unfollowed: list[SavedRecord] = []  # unfiled records, until the portal is known to fit a topic

    @property
    def is_proven(self) -> bool:
        return bool(self.gained or self.portal.topics or self.portal.invited)

    @property
    def requests(self) -> int:
        return self.source.requests + self._client.requests

    async def step(self) -> None:
        try:
            await self._advance()
        except (BudgetSpentError, RejectedError):
            self.expected_gain = None
        except PortalDownError as error:
            self._end(problem=str(error))
        except FetchError as error:
            self._failures, self._trouble = self._failures + 1, str(error)
            if error.state is UrlState.REFUSED or self._failures >= MAX_FAILURES:
                self._end(problem=str(error))
        except DriftError:
            self._end(problem=None)  # it answers, and is flagged as needing labels
        except ValueError as error:  # one bad portal must not end the run
            log.debug("Harvesting %s failed", self.portal.name, exc_info=True)
            self._end(problem=f"its form or its answer could not be used ({error})")

    async def close(self) -> None:
        """Keep what the last pages brought. If that fails, a later run asks their queries again."""
        with contextlib.suppress(FetchError, DriftError):
            async for page in self.source.flush(is_last=True):
                await self._keep(page)
        if self._upkeep:
            await self._upkeep.pages.close()
        await asyncio.to_thread(self._writer.typer.settle, self.portal.id)

    async def _open(self) -> Upkeep:
        if await self.source.open():
            self._note_working()
        if control := await self.source.control():
            await self._intake.check(control)
        before = self._started - (0 if self._options.refresh else self._age)
        filed_only = self._fit is not None and not self._options.refresh
        due = DueRecords(self.portal.id, self._started, self.source.wrapper_id, before, filed_only)
        parts = (
            self._writer,
            self._client,
            self._budget,
            self._options,
            due,
            self._recalled,
            self._intake.seen,
        )
        return await asyncio.to_thread(Upkeep, *parts)

    async def _advance(self) -> None:
        if (upkeep := self._upkeep) is None:
            upkeep = self._upkeep = await self._open()
        elif not await upkeep.step(self._ask, self.source.requests) and (progress := self._planner.take()):
            await self._ask(progress)
        if self._budget.revisits_left <= 0:
            self._planner.end_refreshing()
        self._failures = 0
        self._add_sources()
        async for page in self.source.flush(is_last=self._planner.expected() is None):
            await self._keep(page)
        self._add_sources()
        expected = self._planner.expected()
        is_overdue = self.source.has_seen_results and len(self._unconfirmed) >= _MAX_UNCONFIRMED
        if is_overdue or (expected is None and (self._unconfirmed or not self._is_working)):
            await self.source.confirm_working(after_empty=bool(self._unconfirmed))
            self._note_working()
        if expected is None and upkeep.is_done:
            await upkeep.pages.confirm()
        self.expected_gain = 0.0 if expected is None and not upkeep.is_done else expected
        self._judge_portal()

    async def _ask(self, progress: QueryProgress) -> None:
        if progress.query.source == REFRESH and not (self._upkeep and self._upkeep.is_urgent):
            self._budget.count_revisit()
        try:
            page = await self.source.read(progress)
        except BudgetSpentError:
            raise
        except FetchError:
            self._planner.tell(progress, PageYield())  # not saved, so a later run tries again
            raise
        if page:
            await self._keep(page)

    async def _keep(self, page: RecordPage) -> None:
        if page.unwrapped:
            outcome = self._keep_unwrapped(page, page.unwrapped)
        else:
            checked = await self._intake.check(page)
            page, outcome = checked.page, self._keep_records(checked)
        self.gained += outcome.gain
        self._new += outcome.new
        changed = self._planner.tell(
            page.progress, replace(outcome, total=page.total, following=page.following, skipped=page.skipped)
        )
        self._unconfirmed.append(changed)
        self._trouble = page.problem or self._trouble
        if page.shows_working:
            self._note_working()
            if self._upkeep:
                self._upkeep.refresh.note_page(page, changed[0])

    def _keep_records(self, checked: CheckedPage) -> PageYield:
        page, fit, upkeep = checked.page, self._fit, self._upkeep
        listed_under = fit.listing(page.progress.query, [each.stored for each in page.records]) if fit else []
        if not (page.records and upkeep):
            return PageYield()
        query, is_repeated = page.progress.query, page.progress.query.source == REFRESH
        due = sum(map(upkeep.refresh.is_due, checked.known.values())) if is_repeated else 0
        own = (row for row in checked.known.values() if row.portal_id == self.portal.id and not is_repeated)
        reread = {row.document_id for row in own if row.wrapper_id < page.wrapper_id}
        is_fitting = fit is None or bool(fit.served)
        saved = self._intake.store(checked, listed_under, follow_all=is_fitting)
        self._unfollowed += [each for each in saved if not (is_fitting or each.topic)]
        upkeep.note_stored(sum(each.is_changed for each in saved))
        new = [each for each in saved if each.is_new or each.stored.id in reread]
        self._linked += sum(each.is_linked for each in new)
        wanted = [each for each in new if fit is None or each.verdict.filings]
        for each in wanted:
            self._vocabulary.add(f"{each.stored.title}\n{each.stored.text}")
        gain = len(wanted)
        if fit:  # what links reach is no gain, and neither is a stray hit of a portal that fits no topic
            fit.note(query, [each.verdict for each in saved])
            gain = sum(not each.is_linked for each in wanted) if fit.served else 0
            if fit.served and self._unfollowed:
                self._writer.follow(self._unfollowed)
                self._unfollowed = []
        return PageYield(tuple(str(each.stored.id) for each in saved), len(new), gain, due=due)

    def _keep_unwrapped(self, page: RecordPage, unwrapped: UnwrappedPage) -> PageYield:
        (verdict, unknown), text, gain = self._writer.write_page(unwrapped), unwrapped.stored.text, 0
        if self._fit:
            self._fit.note_page(page.progress.query, verdict)
        if self._fit is None or verdict.filings:
            has_links = unwrapped.links or unwrapped.lists_excluded
            gain = unknown if has_links else int(self._vocabulary.has_new_words(text))
            self._vocabulary.add(text)
        return PageYield(tuple(link.url for link in unwrapped.links) or (text,), max(unknown, gain), gain)

    def _note_working(self) -> None:
        changed, self._unconfirmed = list(chain.from_iterable(self._unconfirmed)), []
        self._project.store.retry_transaction(lambda db: portal_queries.save(db, self.portal.id, changed))
        if not self._is_working:
            self._is_working = True
            registry.mark(self._project, self.portal, problem=None)

    def _add_sources(self) -> None:
        if self._fit:
            self._planner.add(self._fit.sources())
        if self._fit is None or self._fit.is_broad:
            language = self._project.settings.language
            self._planner.add(general_sources(self.portal.service, self._vocabulary, language))

    def _judge_portal(self) -> None:
        if self._fit is None:
            return
        if (
            not self.portal.invited
            and self._new >= _RECORDS_TO_TELL
            and self._linked >= _LINKED_SHARE * self._new
        ):
            self._end(suspended=ONLY_LINKED)
        elif self.expected_gain is None and not self._fit.served:
            # A query that failed might have been the one that fits.
            off_topic = {"off_topic_for": self._fit.first_model_id}
            self._end(**{"problem": self._trouble} if self._trouble else off_topic)

    def _end(self, **marks: object) -> None:
        self.expected_gain = None
        registry.mark(self._project, self.portal, **marks)
