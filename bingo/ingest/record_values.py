"""Keeping a portal's field types fitted to its records, and the stored values true to the types."""

import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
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
        self._project, self._transact = project, project.store.retry_transaction
        self._written: set[int] = set()  # the portals with records that their types have not seen
        self._locks: dict[int, threading.RLock] = {}

    @contextmanager
    def writing(self, portal_id: int, coming: Sequence[Fields]) -> Iterator[FieldSchema]:
        """The schema for records that are being stored. It is revised if they have a new field."""
        with self._locks.setdefault(portal_id, threading.RLock()):
            schema = FieldSchema.from_json(self._transact(partial(portals.field_types, portal_id=portal_id)))
            yield schema if schema.covers(coming) else self._revise(portal_id, coming)

    def note_written(self, portal_id: int) -> None:
        self._written.add(portal_id)

    def settle(self, portal_id: int) -> None:
        """After a harvest. The first few records may have suggested a wrong type."""
        stored = self._transact(partial(portals.field_types, portal_id=portal_id))
        if portal_id in self._written or _UNFINISHED in stored:
            self._written.discard(portal_id)
            self.revise(portal_id)

    def revise(self, portal_id: int) -> None:
        """Infer the types again, and drop the fields that no record has any more."""
        with self._locks.setdefault(portal_id, threading.RLock()):
            self._revise(portal_id, ())

    def _revise(self, portal_id: int, coming: Sequence[Fields]) -> FieldSchema:
        """Where a type changes, all the portal's records get new values."""
        [portal] = self._transact(lambda db: portals.load(db, [portal_id]))
        rows = self._transact(lambda db: portal_records.sample(db, portal_id, SAMPLE))
        old = FieldSchema.from_json(portal.field_types)
        kept = old if coming else old.without(self._unused(portal_id, set(old.fields)))
        new = kept.revised([*coming, *_latest_readings(rows)], portal.service)
        has_changed = any(new.fields[path] != typed for path, typed in kept.fields.items())
        is_wider = any(new.values(row.fields) != old.values(row.fields) for row in rows)
        if has_changed or is_wider or _UNFINISHED in (portal.field_types or ()):
            unfinished = new.to_json() | {_UNFINISHED: True}
            self._transact(lambda db: portals.change(db, portal_id, field_types=unfinished))
            for ids in self._batches(portal_id):
                self._transact(partial(self._retype, ids=ids, schema=new))
        self._transact(lambda db: portals.change(db, portal_id, field_types=new.to_json()))
        return new

    def _batches(self, portal_id: int) -> Iterator[list[int]]:
        return chunks(self._transact(lambda db: portal_records.ids(db, portal_id)), _BATCH)

    def _unused(self, portal_id: int, paths: set[str]) -> set[str]:
        for ids in self._batches(portal_id):
            for row in self._transact(partial(portal_records.load, ids=ids)).values():
                paths -= flat(row.fields).keys()
            if not paths:
                break
        return paths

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
