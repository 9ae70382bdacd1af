"""Keeping a portal's records true: repeating its queries, and looking for single records that they lack."""

import re
import string
import time
from collections import deque
from collections.abc import Awaitable, Callable, Collection, Sequence
from functools import partial
from itertools import islice

from bingo.model.records import field_text
from bingo.portals.details.pages import OwnPages, own_url
from bingo.portals.harvest.absence import count_miss, note_absent
from bingo.portals.harvest.repetition import Repetition
from bingo.portals.source import RecordPage
from bingo.project import Project
from bingo.store.portals import portal_records, record_hits
from bingo.store.portals.portal_records import RecordRow
from bingo.store.portals.portals import Portal
from bingo.store.portals.record_hits import DueRecords
from portal_wrapping.queries import REFRESH, Planner, PortalQuery, QueryProgress
from portal_wrapping.queries.sources import text_fields
from portal_wrapping.service import Values

_BATCH = 200
_MAX_FRUITLESS = 8  # look-ups by title, before any has worked
_MAX_WORDS = 8
_MIN_LETTERS = 4

Ask = Callable[[QueryProgress], Awaitable[None]]


class Refresh:
    """`seen` grows by the records that this harvest sees."""

    def __init__(
        self,
        project: Project,
        portal: Portal,
        planner: Planner,
        due: DueRecords,
        history: Sequence[QueryProgress],
        pages: OwnPages,
        seen: Collection[int],
    ) -> None:
        self._transact, self._portal = project.store.retry_transaction, portal
        self._planner, self._due, self._pages, self._seen = planner, due, pages, seen
        self._repetition = Repetition(project.store, planner, due, history)
        self._missed: set[int] = set()
        self._sought: deque[int] = deque()
        self._has_more = bool(self._transact(lambda db: record_hits.due_ids(db, due, 1)))
        self._whole: set[Values] = set()  # the queries that have shown all their hits in this run
        self._finds_titles = False  # as some look-up has shown
        self._fruitless = 0

    @property
    def is_done(self) -> bool:
        return self._repetition.is_done and not (self._sought or self._has_more)

    @property
    def has_queries(self) -> bool:
        return not self._repetition.is_done

    def is_due(self, row: RecordRow) -> bool:
        is_old = row.wrapper_id < self._due.wrapper_id or row.checked_at < self._due.checked_before
        return is_old and row.document_id not in self._seen

    def note_page(self, page: RecordPage, progress: QueryProgress) -> None:
        """A page that shows the portal to work has brought its query to this `progress`."""
        is_plain_end = page.following is None and (page.records or not page.progress.pages)
        has_ended = progress.is_finished and (is_plain_end or progress.total) and not page.unwrapped
        if not (has_ended and self._planner.is_whole(progress)):
            return
        self._whole.add(progress.query.values)
        if progress.round <= 1:
            return
        missed = self._transact(
            partial(
                note_absent, portal_id=self._portal.id, whole=progress, seen=self._seen, counted=self._missed
            )
        )
        self._missed.update(missed)
        self._sought.extendleft(missed)

    async def step(self, ask: Ask) -> None:
        """`ask` requests a query's page, and keeps it."""
        if progress := self._repetition.take():
            await ask(progress)
        elif row := self._next_sought():
            await self._seek(row, ask)
        if self.is_done:
            await self._pages.confirm()

    def _next_sought(self) -> RecordRow | None:
        if not self._sought and self._has_more:
            self._sought.extend(self._transact(lambda db: record_hits.due_ids(db, self._due, _BATCH)))
            self._has_more = len(self._sought) == _BATCH
        while self._sought:
            if (id_ := self._sought.popleft()) not in self._seen:
                return self._transact(partial(portal_records.load, ids=[id_])).get(id_)
        return None

    async def _seek(self, row: RecordRow, ask: Ask) -> None:
        """By its title, since an edit may have taken it out of its queries. Then by its own page."""
        id_ = row.document_id
        if await self._look_up(row, ask) or id_ in self._seen:
            return
        if self._transact(partial(own_url, row=row)):
            await self._pages.visit(row)
        elif id_ not in self._missed and await self._is_ruled_out(row, ask):
            self._missed.update(self._transact(partial(count_miss, missed=[id_])))
        self._transact(lambda db: portal_records.change(db, [id_], checked_at=time.time()))

    async def _look_up(self, row: RecordRow, ask: Ask) -> bool:
        """Whether a search for its title gives it."""
        values = self._title_query(row)
        if not values or (self._fruitless >= _MAX_FRUITLESS and not self._finds_titles):
            return False
        earlier = self._planner.progress(values)
        progress = earlier.again() if earlier else QueryProgress(PortalQuery(values, REFRESH))
        await ask(self._planner.claim(progress))
        query = record_hits.query_id(self._portal.id, values)
        is_found = row.document_id in self._seen and bool(
            self._transact(lambda db: record_hits.digests(db, query, [row.document_id]))
        )
        self._finds_titles |= is_found
        self._fruitless += not is_found
        return is_found

    async def _is_ruled_out(self, row: RecordRow, ask: Ask) -> bool:
        """Whether its title's hits lack it, where a record that is there is found by its title."""
        if self._title_query(row) not in self._whole or not _is_searchable(_title(row)):
            return False
        if not self._finds_titles:
            controls = list(islice(self._seen, self._fruitless, self._fruitless + 1))
            for control in self._transact(partial(portal_records.load, ids=controls)).values():
                await self._look_up(control, ask)
        return self._finds_titles and row.document_id not in self._seen

    def _title_query(self, row: RecordRow) -> Values:
        boxes = sorted(text_fields(self._portal.service), key=lambda box: "tit" not in box.name)
        words = _longest_part(_title(row))
        return ((boxes[0].name, " ".join(words)[:200]),) if boxes and words else ()


def _title(row: RecordRow) -> str:
    return field_text(row.listed.get("title")).lower()


def _longest_part(title: str) -> list[str]:
    """Without signs that a query language might read."""
    return max(re.split(r"[^\w ]", title), key=len).split()[:_MAX_WORDS]


def _is_searchable(title: str) -> bool:
    """A search may well ignore short words, and not know a piece such as the "t" of "don't"."""
    words, whole = _longest_part(title), {word.strip(string.punctuation) for word in title.split()}
    return whole.issuperset(words) and any(len(word) >= _MIN_LETTERS for word in words)
