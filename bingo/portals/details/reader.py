"""Adding the fields of records' own pages, with a wrapper that is induced from the first few."""

import time
from collections.abc import Sequence
from dataclasses import dataclass

from bingo.extract.barriers import NO_TEXT
from bingo.ingest.records import RecordWriter
from bingo.model.document import ParsedDocument, Withheld
from bingo.model.records import HEAD, Fields, field_text
from bingo.model.values import folded
from bingo.project.publishing import withdraw
from bingo.store import Db
from bingo.store.content import documents, privacy
from bingo.store.portals import portal_records, portal_wrappers
from bingo.store.portals.portal_records import PageState, RecordRow
from bingo.store.portals.portal_wrappers import DetailPage, PageKind
from classifiers.terms import words
from portal_wrapping.details import DetailWrapper, induce_details, load_details, read_details

SAMPLES = 8

_HARMLESS = (None, NO_TEXT)
_MIN_CHANGED = 3  # pages that show a change of template


@dataclass(frozen=True)
class _OwnPage:
    row: RecordRow
    document: ParsedDocument
    html: str


class DetailReader:
    """It reads the database and parses pages, so use it in a thread."""

    def __init__(self, writer: RecordWriter, portal_id: int) -> None:
        self._writer, self._portal_id = writer, portal_id
        self._transact = writer.project.store.retry_transaction
        self._version = self._transact(lambda db: portal_wrappers.latest(db, portal_id, PageKind.DETAILS))
        self._wrapper: DetailWrapper | None = load_details(self._version.data) if self._version else None
        self._samples = self._transact(lambda db: portal_wrappers.detail_pages(db, portal_id))
        self._held: list[_OwnPage] = []  # to induce the wrapper from
        self._unreadable: list[_OwnPage] = []

    @property
    def wrapper_id(self) -> int:
        return self._version.id if self._version else 0

    def add(self, pages: Sequence[tuple[RecordRow, ParsedDocument]]) -> None:
        own = [_OwnPage(row, page, page.markup or "") for row, page in pages]
        usable = self._transact(lambda db: [one for one in own if self._may_read(db, one)])
        room = SAMPLES - len(self._samples)
        self._held += [one for one in usable if one.html and room > 0]
        self._read([one for one in usable if not (one.html and room > 0)])
        if len(self._held) >= max(room, 1) or len(self._unreadable) >= SAMPLES:
            self.flush()

    def flush(self) -> None:
        """Read the pages that were held back."""
        held, self._held = self._held, []
        if held:
            urls = {one.document.url for one in held}
            self._learn([sample for sample in self._samples if sample.url not in urls], held, "induced from")
            self._read(held)
        changed, self._unreadable = self._unreadable, []
        if len(changed) >= _MIN_CHANGED:
            self._learn([], changed, "induced again, after its pages changed, from")
            self._read(changed)
            changed, self._unreadable = self._unreadable, []
        rows = [one.row for one in changed]
        self._transact(lambda db: note_state(db, rows, PageState.UNREADABLE, page_wrapper_id=self.wrapper_id))

    def _may_read(self, db: Db, page: _OwnPage) -> bool:
        """Its fields would be shown with the record, so the page must allow that. Notes it if not."""
        row, document = page.row, page.document
        rules, id_ = document.directives, row.document_id
        if rules.noindex and documents.withholdings(db, [id_]).get(id_) is None:
            withdraw(db, id_, Withheld.NOINDEX)
        is_more_private = document.private_scope not in (None, privacy.scopes(db, [id_]).get(id_))
        if rules.noindex or is_more_private:
            note_state(db, [row], PageState.NOINDEX if rules.noindex else PageState.FAILED)
        return not (rules.noindex or is_more_private)

    def _learn(self, kept: Sequence[DetailPage], pages: Sequence[_OwnPage], cause: str) -> None:
        """A labelled wrapper stays, and only its samples are renewed."""
        shown = [DetailPage(one.document.url, one.html) for one in pages]
        self._samples = samples = [*kept, *shown][:SAMPLES]
        self._transact(lambda db: portal_wrappers.save_detail_pages(db, self._portal_id, samples))
        if self._version and self._version.labelled:
            return
        empty = self._transact(lambda db: portal_wrappers.samples(db, self._portal_id))[0]
        wrapper = induce_details([sample.html for sample in samples], empty.html if empty else None)
        if wrapper != self._wrapper and (wrapper.fields or not self._wrapper):
            version = (self._portal_id, wrapper.to_json(), f"{cause} {len(samples)} pages of records")
            self._wrapper = wrapper
            self._version = self._transact(
                lambda db: portal_wrappers.add(db, *version, labelled=False, kind=PageKind.DETAILS)
            )

    def _read(self, pages: Sequence[_OwnPage]) -> None:
        details = {}
        for page in pages:
            found = self._fields(page)
            if found is None:
                self._unreadable.append(page)
            else:
                details[page.row.document_id] = _shown(found, page.document)
        if details:
            marks = {
                "page_state": PageState.READ,
                "page_wrapper_id": self.wrapper_id,
                "page_read_at": time.time(),
            }
            self._writer.write_details(self._portal_id, details, **marks)

    def _fields(self, page: _OwnPage) -> Fields | None:
        """None if the wrapper no longer fits. What is stored then stays."""
        if not (page.html and self._wrapper):
            return page.document.metadata.values
        found = read_details(self._wrapper, page.html)
        earlier = (page.row.details or {}) if page.row.page_wrapper_id == self.wrapper_id else {}
        has_lost = 2 * len(earlier.keys() - (found or {}).keys()) > len(earlier)
        return None if has_lost else found


def shows_record(document: ParsedDocument, row: RecordRow) -> bool:
    """Whether it is the record's page, and not a notice or the home page. A file is taken at its word."""
    if document.markup is None:
        return True
    title, shown = words(folded(field_text(row.listed.get("title")))), folded(document.markup[:500_000])
    return (
        2 * sum(word in shown for word in title) >= len(title) + bool(title) and document.barrier in _HARMLESS
    )


def note_state(db: Db, rows: Sequence[RecordRow], state: PageState, **marks: object) -> None:
    ids = [row.document_id for row in rows]
    portal_records.change(db, ids, page_state=state, page_read_at=time.time(), **marks)


def _shown(fields: Fields, document: ParsedDocument) -> Fields:
    """As much as the page lets others show."""
    limit = 0 if document.directives.noarchive else document.directives.max_snippet
    allowed = (name for name, value in fields.items() if limit is None or len(field_text(value)) <= limit)
    return {name: fields[name] for name in allowed if name not in HEAD}
