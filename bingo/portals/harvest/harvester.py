"""The harvest of one portal, a request at a time."""

import contextlib
import logging
from collections.abc import Sequence
from dataclasses import replace
from datetime import timedelta
from itertools import chain

from bingo.fetch.budget import Budget
from bingo.fetch.errors import BudgetSpentError, FetchError
from bingo.ingest.records import RecordWriter
from bingo.model.frontier_entry import UrlState
from bingo.model.records import UnwrappedPage
from bingo.portals import registry
from bingo.portals.harvest.topics import TopicFit
from bingo.portals.source import DriftError, PortalDownError, RecordPage, RecordSource, RejectedError
from bingo.settings import seconds
from bingo.store import Db, now
from bingo.store.content import documents
from bingo.store.portals import portal_queries, portal_records
from bingo.store.portals.portals import Portal
from portal_wrapping.queries import REFRESH, PageYield, Planner, QueryProgress, Vocabulary, general_sources

log = logging.getLogger(__name__)

ONLY_LINKED = "it returns only pages that links reach"

_MAX_FAILURES = 4  # in a row
_MAX_UNCONFIRMED = 8
_RECALLED_RECORDS = 3000
_RECORDS_TO_TELL = 20
_LINKED_SHARE = 0.9


class Harvester:
    """`fit` is None where there are no topics, and everything is wanted."""

    def __init__(
        self, portal: Portal, source: RecordSource, writer: RecordWriter, budget: Budget, fit: TopicFit | None
    ) -> None:
        self.portal, self.source = portal, source
        self.gained = 0
        self.expected_gain: float | None = float("inf")  # the gain of its next step; None when it is done
        self._project, self._writer, self._budget, self._fit = writer.project, writer, budget, fit
        self._vocabulary, self._planner = self._project.store.retry_transaction(self._recall)
        self._started = False
        self._failures = self._new = self._linked = 0
        self._is_working = False  # as this run has seen
        self._trouble: str | None = None  # why some query of this run came to nothing
        # Queries whose empty answers may be an outage's. They are saved once the portal is seen to work.
        self._unconfirmed: list[Sequence[QueryProgress]] = []

    @property
    def is_proven(self) -> bool:
        return bool(self.gained or self.portal.topics or self.portal.invited)

    async def step(self) -> None:
        try:
            await self._advance()
        except (BudgetSpentError, RejectedError):
            self.expected_gain = None
        except PortalDownError as error:
            self._end(problem=str(error))
        except FetchError as error:
            self._failures, self._trouble = self._failures + 1, str(error)
            if error.state is UrlState.REFUSED or self._failures >= _MAX_FAILURES:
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
                self._keep(page)

    async def _advance(self) -> None:
        if not self._started:
            is_working, self._started = await self.source.open(), True
            if is_working:
                self._note_working()
        elif progress := self._planner.take():
            await self._ask(progress)
        if self._budget.revisits_left <= 0:
            self._planner.end_refreshing()
        self._failures = 0
        self._add_sources()
        async for page in self.source.flush(is_last=self._planner.expected() is None):
            self._keep(page)
        self._add_sources()
        expected = self._planner.expected()
        is_overdue = self.source.has_seen_results and len(self._unconfirmed) >= _MAX_UNCONFIRMED
        if is_overdue or (expected is None and (self._unconfirmed or not self._is_working)):
            await self.source.confirm_working(after_empty=bool(self._unconfirmed))
            self._note_working()
        self.expected_gain = expected
        self._judge_portal()

    async def _ask(self, progress: QueryProgress) -> None:
        if progress.query.source == REFRESH:
            self._budget.count_revisit()
        try:
            page = await self.source.read(progress)
        except BudgetSpentError:
            raise
        except FetchError:
            self._planner.tell(progress, PageYield())  # not saved, so a later run tries again
            raise
        if page:
            self._keep(page)

    def _keep(self, page: RecordPage) -> None:
        outcome = self._keep_unwrapped(page, page.unwrapped) if page.unwrapped else self._keep_records(page)
        self.gained += outcome.gain
        self._new += outcome.new
        outcome = replace(outcome, total=page.total, following=page.following)
        self._unconfirmed.append(self._planner.tell(page.progress, outcome))
        self._trouble = page.problem or self._trouble
        if page.shows_working:
            self._note_working()

    def _keep_records(self, page: RecordPage) -> PageYield:
        query, fit = page.progress.query, self._fit
        listed_under = fit.listing(query, [each.stored for each in page.records]) if fit else []
        if not page.records:
            return PageYield()
        options = {"refresh": query.source == REFRESH, "follow_all": fit is None or bool(fit.served)}
        saved = self._writer.write(self.portal, page.records, page.wrapper_id, listed_under, **options)
        new = [each for each in saved if each.is_new]
        self._linked += sum(each.is_linked for each in new)
        wanted = [each for each in new if fit is None or each.verdict.filings]
        for each in wanted:
            self._vocabulary.add(f"{each.stored.title}\n{each.stored.text}")
        gain = len(wanted)
        if fit:  # what links reach is no gain, and neither is a stray hit of a portal that fits no topic
            fit.note(query, [each.verdict for each in saved])
            gain = sum(not each.is_linked for each in wanted) if fit.served else 0
        return PageYield(tuple(str(each.stored.id) for each in saved), len(new), gain)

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

    def _recall(self, db: Db) -> tuple[Vocabulary, Planner]:
        """Go on from where earlier runs ended."""
        portal, everything = self.portal, self._fit is None
        history = portal_queries.history(db, portal.id)
        known = portal_records.counts(db, portal.id).get(portal.id, 0)
        wanted = portal_records.counts(db, portal.id, filed_only=not everything).get(portal.id, 0)
        ids = portal_records.ids(db, portal.id, _RECALLED_RECORDS, filed_only=not everything)
        recalled = documents.load(db, ids)
        vocabulary = Vocabulary(f"{record.title}\n{record.text}" for record in recalled.values())
        unit = timedelta(seconds=seconds(self._project.settings.portals.refresh_after))
        stale = [one.query.values for one, at in history if one.pages and now() - at >= unit * one.patience]
        progress = [each for each, _ in history]
        return vocabulary, Planner(portal.service, vocabulary, progress, stale, known, wanted)
