"""Keeping a portal's field types fitted to its records, and the stored values true to the types."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime, time
from functools import partial

from bingo.model.document import StoredDocument
from bingo.model.field_schema import FieldSchema
from bingo.model.records import Fields, flat
from bingo.project import Project
from bingo.store import Db
from bingo.store.content import documents
from bingo.store.portals import portal_records, portals
from bingo.store.portals.portal_records import RecordRow
from bingo.store.search import index
from bingo.store.sql.statements import chunks

SAMPLE = 1000  # records

_BATCH = 200
_UNFINISHED = "unfinished"  # in the stored types, until all values follow them


class RecordTyper:
    def __init__(self, project: Project) -> None:
        self._project = project
        self._written: Counter[int] = Counter()  # by portal, since its types were last revised

    def schema(self, portal_id: int, coming: Sequence[Fields]) -> FieldSchema:
        """For records that are about to be stored. It is revised if they have a new field."""
        stored = self._project.store.retry_transaction(partial(portals.field_types, portal_id=portal_id))
        schema = FieldSchema.from_json(stored)
        return schema if schema.covers(coming) else self.revise(portal_id, coming)

    def note_written(self, portal_id: int, count: int) -> None:
        self._written[portal_id] += count

    def settle(self, portal_id: int) -> None:
        """After a harvest. The first few records may have suggested a wrong type."""
        stored = self._project.store.retry_transaction(partial(portals.field_types, portal_id=portal_id))
        if self._written.pop(portal_id, 0) or _UNFINISHED in stored:
            self.revise(portal_id)

    def revise(self, portal_id: int, coming: Sequence[Fields] = ()) -> FieldSchema:
        """Infer the types again. Where that changes one, all the portal's records get new values."""
        transact = self._project.store.retry_transaction
        [portal] = transact(lambda db: portals.load(db, [portal_id]))
        rows = transact(lambda db: portal_records.sample(db, portal_id, SAMPLE))
        old, is_whole = FieldSchema.from_json(portal.field_types), len(rows) < SAMPLE
        records = [*coming, *_latest_readings(rows)]
        unused = old.fields.keys() - {path for record in records for path in flat(record)}
        kept = old.without(unused) if is_whole else old
        new = kept.revised(records, portal.service)
        is_stale = any(new.values(row.fields) != old.values(row.fields) for row in rows) or any(
            new.fields.get(path, typed) != typed for path, typed in old.fields.items()
        )
        if is_stale or _UNFINISHED in (portal.field_types or ()):
            transact(
                lambda db: portals.change(db, portal_id, field_types=new.to_json() | {_UNFINISHED: True})
            )
            for ids in chunks(transact(lambda db: portal_records.ids(db, portal_id)), _BATCH):
                transact(partial(self._retype, ids=ids, schema=new))
        transact(lambda db: portals.change(db, portal_id, field_types=new.to_json()))
        return new

    def _retype(self, db: Db, ids: Sequence[int], schema: FieldSchema) -> None:
        rows, stored = portal_records.load(db, ids), documents.load(db, ids)
        typed = (with_values(stored[id_], row.fields, schema) for id_, row in rows.items())
        changed = [one for one in typed if one.values != stored[one.id].values]
        documents.save_values(db, changed)
        listed = index.indexed(db, [one.id for one in changed])
        self._project.indexer.add(db, (one for one in changed if one.id in listed))


def with_values(record: StoredDocument, fields: Fields, schema: FieldSchema) -> StoredDocument:
    """A record's own day is its date."""
    typed = replace(record, values=schema.values(fields))
    return replace(typed, modified_at=datetime.combine(day, time.min) if (day := typed.published) else None)


def _latest_readings(rows: Sequence[RecordRow]) -> list[Fields]:
    """Each field as the latest wrapper that has it reads it. An earlier one may have read it wrongly."""
    latest: dict[str, int] = {}
    return [
        {
            name: value
            for name, value in row.fields.items()
            if latest.setdefault(name, row.wrapper_id) == row.wrapper_id
        }
        for row in rows
    ]
