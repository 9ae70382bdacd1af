"""Asking for records' own pages. A page that is missing counts only while others answer."""

import asyncio
from collections import deque
from collections.abc import Collection
from itertools import islice

from bingo.extract import may_be_readable
from bingo.extract.barriers import NOT_FOUND
from bingo.fetch.errors import BudgetSpentError, FetchError
from bingo.fetch.reading import read_reply
from bingo.ingest.records import RecordWriter
from bingo.model.document import ParsedDocument, Withheld
from bingo.model.frontier_entry import UrlState
from bingo.model.urls import without_anchor
from bingo.portals.client import PortalClient
from bingo.portals.details.reader import DetailReader, note_state, shows_record
from bingo.portals.source import PortalDownError, RejectedError
from bingo.project.publishing import withdraw
from bingo.store import Db
from bingo.store.content import documents
from bingo.store.portals import portal_records
from bingo.store.portals.portal_records import PageState, RecordRow

_MAX_UNCONFIRMED = 10
_CONTROLS = 3
_FAILING = "its records' own pages fail"


class OwnPages:
    """`seen` grows by the records that this harvest sees. The constructor reads the database."""

    def __init__(
        self,
        writer: RecordWriter,
        portal_id: int,
        client: PortalClient,
        seen: Collection[int],
        *,
        are_wanted: bool,
    ) -> None:
        """Unless their fields `are_wanted`, they are read only if the portal has a wrapper for them."""
        self._portal_id, self._client, self._seen, self._are_wanted = portal_id, client, seen, are_wanted
        self._transact = writer.project.store.retry_transaction
        self._reader = DetailReader(writer, portal_id)
        self._queue: deque[int] = deque()
        self._asked: set[int] = set()
        self._unconfirmed: list[tuple[RecordRow, PageState]] = []
        self._working: RecordRow | None = None  # the last whose page has answered
        self._is_down = False

    @property
    def waiting(self) -> int:
        return len(self._queue)

    def plan(self, before: float) -> None:
        """Queue the pages that were never read, not since `before`, or not with the present wrapper."""
        own = (self._portal_id, self._reader.wrapper_id, before)
        ids = self._transact(lambda db: portal_records.with_unread_pages(db, *own))
        self._queue = deque(id_ for id_ in ids if id_ not in self._asked)

    async def visit_next(self) -> None:
        id_ = self._queue.popleft()
        for row in self._transact(lambda db: portal_records.load(db, [id_])).values():
            await self.visit(row)

    async def visit(self, row: RecordRow) -> None:
        if self._is_down or row.document_id in self._asked:
            return
        self._asked.add(row.document_id)
        found = await self._fetch(row)
        if isinstance(found, ParsedDocument):
            self._note_working(row)
            if self._are_wanted or self._reader.wrapper_id:
                await asyncio.to_thread(self._reader.add, [(row, found)])
        elif found:
            self._unconfirmed.append((row, found))
            if len(self._unconfirmed) >= _MAX_UNCONFIRMED:
                await self.confirm()

    async def confirm(self) -> None:
        """Settle the pages that have failed. Raises `PortalDownError` if all fail that are wanted."""
        if not self._unconfirmed:
            return
        for row in [self._working] if self._working else self._transact(self._controls):
            if isinstance(await self._fetch(row), ParsedDocument):
                self._note_working(row)
                return
        self._unconfirmed, self._is_down = [], True
        if self._are_wanted:
            raise PortalDownError(_FAILING)

    async def close(self) -> None:
        await asyncio.to_thread(self._reader.flush)

    def _controls(self, db: Db) -> list[RecordRow]:
        """Records whose pages should answer."""
        ids = list(islice(self._seen, 100)) or portal_records.ids(db, self._portal_id, 100)
        failed = {row.document_id for row, _ in self._unconfirmed}
        rows = (row for id_, row in portal_records.load(db, ids).items() if row.page_id and id_ not in failed)
        return sorted(rows, key=lambda row: row.page_state != PageState.READ)[:_CONTROLS]

    async def _fetch(self, row: RecordRow) -> ParsedDocument | PageState | None:
        """None if it has no page of its own, or one that may not be asked for."""
        if not (url := self._transact(lambda db: own_url(db, row))):
            return None
        try:
            reply = await self._client.get(url)
            if reply.status in (404, 410):
                return PageState.MISSING
            document = await read_reply(reply)
        except (BudgetSpentError, RejectedError):
            raise
        except FetchError as error:
            return None if error.state is UrlState.REFUSED else PageState.FAILED
        if document.barrier == NOT_FOUND:
            return PageState.MISSING
        return document if shows_record(document, row) else PageState.FAILED

    def _note_working(self, working: RecordRow) -> None:
        failed, self._unconfirmed, self._working = self._unconfirmed, [], working

        def settle(db: Db) -> None:
            for row, state in failed:
                # The portal may well list a record whose link is dead.
                is_listed = row.document_id in self._seen or (row.page_state == state and not row.misses)
                if state is PageState.MISSING and not is_listed:
                    withdraw(db, row.document_id, Withheld.GONE)
                note_state(db, [row], state)

        if failed:
            self._transact(settle)


def own_url(db: Db, row: RecordRow) -> str | None:
    """None if it has no link, links to a format that is not read, or shares its page with other records."""
    if row.page_id is None or len(portal_records.with_pages(db, [row.page_id])) > 1:
        return None
    stored = documents.load(db, [row.document_id]).get(row.document_id)
    url = without_anchor(stored.url) if stored and stored.url else None
    return url if url and may_be_readable(url) else None
