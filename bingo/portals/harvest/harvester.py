"""The harvest of one portal, a request at a time."""

import logging
from collections.abc import Sequence
from datetime import timedelta
from itertools import chain

from bingo.fetch.errors import BudgetSpentError, FetchError
from bingo.fetch.http import Web
from bingo.ingest.records import RecordWriter
from bingo.model.frontier_entry import UrlState
from bingo.portals import registry
from bingo.portals.harvest.topics import TopicFit
from bingo.portals.html.controls import PortalDownError
from bingo.portals.html.identity import RecordIdentifier
from bingo.portals.html.maintenance import SAMPLES, UNREADABLE, DriftError, WrapperMaintainer
from bingo.portals.html.session import FormSession, RejectedError, ResultPage
from bingo.portals.html.source import PageReader
from bingo.settings import seconds
from bingo.store import Db, now
from bingo.store.content import documents
from bingo.store.portals import portal_queries, portal_records
from bingo.store.portals.portals import Portal
from portal_wrapping.queries import REFRESH, PageYield, Planner, QueryProgress, Vocabulary, general_sources
from portal_wrapping.results import say_the_same

log = logging.getLogger(__name__)

ONLY_LINKED = "it returns only pages that links reach"

_MOST_FAILURES = 4  # in a row
_MOST_UNCONFIRMED = 8
_RECALLED_RECORDS = 3000
_RECORDS_TO_TELL = 20
_LINKED_SHARE = 0.9


class Harvester:
    """`focus` is None where there are no topics, and everything is wanted."""

    def __init__(self, web: Web, shelf: RecordWriter, portal: Portal, focus: TopicFit | None) -> None:
        self.portal = portal
        self.session = FormSession(web, portal)
        self.gained = 0
        self.expected: float | None = float("inf")  # the gain of its next step; None when it is done
        self._project, self._focus = web.project, focus
        self._budget = web.budget
        self._upkeep = WrapperMaintainer(web.project, portal, self.session)
        self._vocabulary, self._planner = web.project.store.retry_transaction(self._recall)
        identifier = RecordIdentifier(web.project, portal)
        self._reader = PageReader(
            portal, self.session, self._upkeep, identifier, shelf, focus, self._vocabulary
        )
        self._held: list[
            tuple[QueryProgress, ResultPage]
        ] = []  # until there are enough to induce a wrapper from
        self._started = False
        self._failures = self._new = self._linked = 0
        self._is_working = False  # as this run has seen
        self._trouble: str | None = None  # why some query of this run came to nothing
        self._last: ResultPage | None = None
        # Queries whose empty answers may be an outage's. They are saved once the portal is seen to work.
        self._unconfirmed: list[Sequence[QueryProgress]] = []

    @property
    def is_proven(self) -> bool:
        return bool(self.gained or self.portal.topics or self.portal.invited)

    async def step(self) -> None:
        try:
            await self._advance()
        except (BudgetSpentError, RejectedError):
            self.expected = None
        except PortalDownError as error:
            self._end(problem=str(error))
        except FetchError as error:
            self._failures, self._trouble = self._failures + 1, str(error)
            if error.state is UrlState.REFUSED or self._failures >= _MOST_FAILURES:
                self._end(problem=str(error))
        except DriftError:
            self._end(problem=None)  # it answers, and is flagged as needing labels
        except ValueError as error:  # no portal may cost more than itself
            log.debug("Harvesting %s failed", self.portal.name, exc_info=True)
            self._end(problem=f"its form or its answer could not be used ({error})")

    async def close(self) -> None:
        """Keep what the last pages brought."""
        try:
            await self._release()
        except (FetchError, DriftError):
            self._held.clear()  # their queries are not saved, so a later run asks them again

    async def _advance(self) -> None:
        if not self._started:
            await self._upkeep.start()
            self._started = True
            if self._upkeep.has_answered:
                self._note_working()
        elif progress := self._planner.take():
            self._budget.revisits += progress.query.source == REFRESH
            await self._ask(progress)
        if self._budget.revisits_left <= 0:
            self._planner.end_refreshing()
        self._failures = 0
        self._add_sources()
        if len(self._held) >= SAMPLES or self._planner.expected() is None:
            await self._release()
            self._add_sources()
        expected = self._planner.expected()
        is_overdue = self._upkeep.has_seen_results and len(self._unconfirmed) >= _MOST_UNCONFIRMED
        if is_overdue or (expected is None and (self._unconfirmed or not self._is_working)):
            await self._upkeep.confirm_working(self._last if self._unconfirmed else None)
            self._note_working()
        self.expected = expected
        self._judge_portal()

    async def _ask(self, progress: QueryProgress) -> None:
        try:
            page = await self.session.ask(progress.query.values, progress.following)
        except BudgetSpentError:
            raise
        except FetchError:
            self._planner.tell(progress, PageYield())  # not saved, so a later run tries again
            raise
        if self._upkeep.wants_samples and self._upkeep.shows_results(page):
            self._held.append((progress, page))
            self._upkeep.note_results(page)
        else:
            await self._read(progress, page)

    async def _release(self) -> None:
        held, self._held = self._held, []
        if held:
            await self._upkeep.learn([page for _, page in held])
        for progress, page in held:
            await self._read(progress, page)

    async def _read(self, progress: QueryProgress, page: ResultPage) -> None:
        reading = await self._reader.read(progress, page)
        self.gained += reading.outcome.gain
        self._new += reading.outcome.new
        self._linked += reading.linked
        self._unconfirmed.append(self._planner.tell(progress, reading.outcome))
        if self._shows_working(page, has_results=bool(reading.outcome.keys)):
            self._note_working()
        elif self._upkeep.wrapper and self._upkeep.is_unreadable(page):
            self._trouble = UNREADABLE
        self._last = page

    def _shows_working(self, page: ResultPage, *, has_results: bool) -> bool:
        """Without a wrapper or an empty page to go by, any page seems to have results, so two must differ."""
        upkeep, last = self._upkeep, self._last
        if not has_results:
            return upkeep.is_plainly_empty(page)
        if upkeep.wrapper or upkeep.empty_page is not None:
            return True
        return last is not None and not say_the_same(page.html, last.html, (*page.values, *last.values))

    def _note_working(self) -> None:
        changed, self._unconfirmed = list(chain.from_iterable(self._unconfirmed)), []
        self._project.store.retry_transaction(lambda db: portal_queries.save(db, self.portal.id, changed))
        if not self._is_working:
            self._is_working = True
            registry.mark(self._project, self.portal, problem=None)

    def _add_sources(self) -> None:
        if self._focus:
            self._planner.add(self._focus.sources())
        if self._focus is None or self._focus.is_broad:
            self._planner.add(
                general_sources(self.portal.service, self._vocabulary, self._project.settings.language)
            )

    def _judge_portal(self) -> None:
        if self._focus is None:
            return
        if (
            not self.portal.invited
            and self._new >= _RECORDS_TO_TELL
            and self._linked >= _LINKED_SHARE * self._new
        ):
            self._end(suspended=ONLY_LINKED)
        elif self.expected is None and not self._focus.served:
            # A query that failed might have been the one that fits.
            self._end(
                **{"problem": self._trouble} if self._trouble else {"off_topic_for": self._focus.teaching}
            )

    def _end(self, **marks: object) -> None:
        self.expected = None
        registry.mark(self._project, self.portal, **marks)

    def _recall(self, db: Db) -> tuple[Vocabulary, Planner]:
        """Go on from where earlier runs ended."""
        portal, everything = self.portal, self._focus is None
        history = portal_queries.history(db, portal.id)
        known = portal_records.counts(db, portal.id).get(portal.id, 0)
        wanted = portal_records.counts(db, portal.id, filed_only=not everything).get(portal.id, 0)
        recalled = documents.load(
            db, portal_records.ids(db, portal.id, _RECALLED_RECORDS, filed_only=not everything)
        )
        vocabulary = Vocabulary(f"{record.title}\n{record.text}" for record in recalled.values())
        unit = timedelta(seconds=seconds(self._project.settings.portals.refresh_after))
        stale = [one.query.values for one, at in history if one.pages and now() - at >= unit * one.patience]
        progress = [each for each, _ in history]
        return vocabulary, Planner(portal.service, vocabulary, progress, stale, known, wanted)
