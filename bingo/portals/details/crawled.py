"""The fields of records' own pages that a crawl has fetched anyway."""

import asyncio
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping

from bingo.ingest.records import RecordWriter
from bingo.model.document import ParsedDocument
from bingo.model.urls import url_key
from bingo.portals.details.reader import DetailReader, shows_record
from bingo.store import Db
from bingo.store.crawl import frontier
from bingo.store.portals import portal_records
from bingo.store.portals.portal_records import RecordRow


class CrawledPages:
    def __init__(self, writer: RecordWriter) -> None:
        self._writer, self._transact = writer, writer.project.store.retry_transaction
        self._readers: dict[int, DetailReader] = {}
        self._pages: list[ParsedDocument] = []
        self._reading: asyncio.Task[None] | None = None
        self._had_records = self._transact(portal_records.has_any)

    def add(self, pages: Iterable[ParsedDocument]) -> None:
        """Until a project has records, its pages cost nothing here."""
        if self._had_records or self._writer.has_written:
            self._pages += pages

    def step(self) -> None:
        """Start reading the pages that are committed, and with them the redirects that led there."""
        if self._reading and self._reading.done():
            self._reading.result()
            self._reading = None
        if self._pages and not self._reading:
            pages, self._pages = self._pages, []
            self._reading = asyncio.create_task(asyncio.to_thread(self._read, pages))

    async def close(self) -> None:
        if self._reading:
            await self._reading
        await asyncio.to_thread(self._finish)

    def _read(self, pages: Iterable[ParsedDocument]) -> None:
        by_id, by_portal = {url_key(page.url): page for page in pages}, defaultdict(list)
        for row, page in self._transact(lambda db: _owners(db, by_id)):
            if shows_record(page, row):
                by_portal[row.portal_id].append((row, page))
        for portal_id, own in by_portal.items():
            if portal_id not in self._readers:
                self._readers[portal_id] = DetailReader(self._writer, portal_id)
            self._readers[portal_id].add(own)

    def _finish(self) -> None:
        self._read(self._pages)
        for portal_id, reader in self._readers.items():
            reader.flush()
            self._writer.typer.settle(portal_id)


def _owners(db: Db, pages: Mapping[int, ParsedDocument]) -> list[tuple[RecordRow, ParsedDocument]]:
    """The pages to which just one record points, each with that record."""
    url_ids = portal_records.pointing_to(db, pages)
    redirects = frontier.redirects(db, set(url_ids.values()))
    page_ids = {id_: url_id if url_id in pages else redirects[url_id] for id_, url_id in url_ids.items()}
    users = Counter(page_ids.values())
    rows = portal_records.load(db, [id_ for id_, page_id in page_ids.items() if users[page_id] == 1])
    return [(row, pages[page_ids[id_]]) for id_, row in rows.items()]
