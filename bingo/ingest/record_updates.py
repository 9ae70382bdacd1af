"""What a new reading of a record changes about the stored one."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

from bingo.extract.markup import LONGEST_TITLE, one_line, paragraphs
from bingo.ingest.record_values import with_values
from bingo.model.document import StoredDocument, Withheld
from bingo.model.field_schema import FieldSchema
from bingo.model.records import PortalRecord, field_text, record_text
from bingo.model.urls import url_key
from bingo.store import Db
from bingo.store.content import documents
from bingo.store.portals import portal_records, portals
from bingo.store.portals.portal_records import PageState, RecordRow
from classifiers.languages import language_of


@dataclass(frozen=True)
class RecordUpdate:
    stored: StoredDocument
    row: RecordRow
    before: StoredDocument | None
    is_due: bool  # if not, what is stored stays as it is
    is_news: bool = False  # it is edited, or back


def plan(
    db: Db,
    portal_id: int,
    records: Sequence[PortalRecord],
    wrapper_id: int,
    listed_under: Collection[int],
    edited: Collection[int],
    schema: FieldSchema,
) -> list[RecordUpdate]:
    ids = [each.stored.id for each in records]
    known, stored = portal_records.load(db, ids), documents.load(db, ids)
    updates = []
    for record in records:
        new, old = record.stored, known.get(record.stored.id)
        before = stored[new.id] if old else None
        new = replace(new, url=new.url or (before.url if before else None))
        page_id = url_key(new.url) if new.url else None
        row = RecordRow(new.id, portal_id, wrapper_id, record.fields, sorted(listed_under), page_id)
        if old is None or before is None or (before.private_scope and not new.private_scope):
            updates.append(RecordUpdate(document(new, row, schema), row, before, is_due=True))
        else:
            updates.append(_update(db, new, row, before, old, new.id in edited, schema))
    return _with_opt_outs(db, updates)


def finish(db: Db, updates: Sequence[RecordUpdate]) -> None:
    """After their documents are saved."""
    portal_records.save(db, [one.row for one in updates])
    documents.save_urls(
        db, [one.stored for one in updates if one.before and one.before.url != one.stored.url]
    )
    documents.save_values(db, [one.stored for one in updates if one.before and one.stored.modified_at])
    documents.note_changes(db, [one.stored for one in updates if one.is_news])


def document(record: StoredDocument, row: RecordRow, schema: FieldSchema) -> StoredDocument:
    """With the title, the text and the values of the row's fields."""
    title, text = (
        one_line(field_text(row.listed.get("title")))[:LONGEST_TITLE],
        paragraphs(record_text(row.fields)),
    )
    if (title, text) != (record.title, record.text):
        record = replace(record, title=title, text=text, language=language_of(title, text))
    return with_values(record, row.fields, schema)


def _update(
    db: Db,
    new: StoredDocument,
    read: RecordRow,
    before: StoredDocument,
    old: RecordRow,
    is_edited: bool,
    schema: FieldSchema,
) -> RecordUpdate:
    """Fields differ with the query, which alone is no reason to store a record again."""
    listings, is_back = sorted({*old.listed_under, *read.listed_under}), before.withheld is Withheld.GONE
    is_own = old.portal_id == read.portal_id
    row = replace(old, listed=read.listed, listed_under=listings, misses=0)
    if is_own and (is_edited or is_back or read.wrapper_id > old.wrapper_id):
        row = replace(row, wrapper_id=max(read.wrapper_id, old.wrapper_id), page_id=read.page_id)
        if is_edited or read.page_id != old.page_id:
            row = _with_page_due(row, old)
        return RecordUpdate(document(new, row, schema), row, before, True, is_edited or is_back)
    if not (is_back or listings != old.listed_under):
        return RecordUpdate(document(new, row, schema), row, before, is_due=False)
    row = replace(row, listed=old.listed)
    schema = schema if is_own else FieldSchema.from_json(portals.field_types(db, old.portal_id))
    return RecordUpdate(document(replace(before, withheld=None), row, schema), row, before, True, is_back)


def _with_page_due(row: RecordRow, old: RecordRow) -> RecordRow:
    """Its own page is to be read again. Until then, it must not hide what the result page now says."""
    details = (old.details or {}) if row.page_id == old.page_id else {}
    kept = {name: value for name, value in details.items() if row.listed.get(name) == old.listed.get(name)}
    return replace(row, details=kept, page_read_at=0)


def _with_opt_outs(db: Db, updates: Sequence[RecordUpdate]) -> list[RecordUpdate]:
    """A record is withheld if its page says noindex."""
    opted_out = portal_records.opted_out(db, {one.row.page_id for one in updates if one.row.page_id})
    return [
        replace(one, stored=replace(one.stored, withheld=Withheld.NOINDEX))
        if one.row.page_id in opted_out or one.row.page_state == PageState.NOINDEX
        else one
        for one in updates
    ]
