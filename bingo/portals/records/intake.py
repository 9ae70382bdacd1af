"""Taking in a page of records: matched with the stored ones, checked against them, and written."""

import asyncio
import json
import time
from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace

from bingo.ingest.records import RecordWriter, SavedRecord
from bingo.model.document import Withheld
from bingo.model.records import Fields, field_text
from bingo.model.urls import key
from bingo.portals import registry
from bingo.portals.records.drift import MIN_RECORDS, Disagreement, Pair, disagreements
from bingo.portals.records.matching import RecordMatcher
from bingo.portals.source import DriftError, RecordPage, RecordSource
from bingo.project.publishing import withdraw
from bingo.store import Db
from bingo.store.portals import portal_records, record_hits
from bingo.store.portals.portal_records import RecordRow
from bingo.store.portals.portals import Portal
from portal_wrapping.field_names import is_passing

_VARYING_SHARE = 0.3


@dataclass(frozen=True)
class CheckedPage:
    page: RecordPage  # its records have their ids in the store
    known: Mapping[int, RecordRow]
    digests: Mapping[int, int]  # of those that the same query has given before


class RecordIntake:
    """For one harvest, or for one call. A call stores no hits, and blames the wrapper only on proof."""

    def __init__(
        self, writer: RecordWriter, portal: Portal, source: RecordSource, *, is_harvest: bool
    ) -> None:
        self.seen: set[int] = set()
        self._writer, self._portal, self._source, self._is_harvest = writer, portal, source, is_harvest
        self._transact = writer.project.store.retry_transaction
        self._matcher = RecordMatcher(portal.id, self.seen, is_thorough=is_harvest)
        self._varying = set(portal.varying or ())
        self._cleared: set[str] = set()  # fields that differ, and not since they have moved
        self._first_wrapper_id = max(source.wrapper_id, 1)

    async def check(self, page: RecordPage) -> CheckedPage:
        """For the source's last page. Raises `DriftError` if it is misread and cannot be repaired."""
        checked = await asyncio.to_thread(self._transact, lambda db: self._match(db, page))
        pairs = self._pairs(checked)
        wrapped = list(pairs.values()) if page.is_wrapped else []
        found = [one for one in disagreements(wrapped, self._varying) if self._is_suspect(one)]
        if untried := {one.name for one in found} - self._cleared:
            if repaired := await self._source.repair([old for old, _ in pairs.values()], untried):
                return await asyncio.to_thread(self._transact, lambda db: self._match(db, repaired))
            self._cleared |= untried
        repeated = [pair for id_, pair in pairs.items() if id_ in self.seen]
        varying = {
            one.name for one in disagreements(repeated, self._varying, _VARYING_SHARE) if not one.has_moved
        }
        for one in found:
            if one.has_moved or (self._is_harvest and not (one.name in varying or one.looks_edited)):
                await self._source.note_drift(str(one))
                raise DriftError(str(one))
        if varying := varying - {"title"}:
            self._varying |= varying
            await asyncio.to_thread(
                registry.mark, self._writer.project, self._portal, varying=sorted(self._varying)
            )
        return checked

    def store(
        self, checked: CheckedPage, listed_under: Collection[int] = (), *, follow_all: bool = True
    ) -> list[SavedRecord]:
        page, edited = checked.page, self._edited(checked)
        saved = self._writer.write(
            self._portal, page.records, page.wrapper_id, listed_under, edited=edited, follow_all=follow_all
        )
        found = {each.stored.id: _digest(each.fields) for each in page.records}

        def note(db: Db) -> None:
            if self._is_harvest:
                record_hits.add(db, self._query_id(page), page.progress.round, found)
            unchanged = (
                () if self._is_harvest else (id_ for id_, row in checked.known.items() if not row.misses)
            )
            record_hits.note_seen(db, found.keys() - unchanged, time.time())
            for id_ in portal_records.load(db, page.deleted):
                withdraw(db, id_, Withheld.GONE)

        self._transact(note)
        self.seen.update(found)
        return saved

    def _query_id(self, page: RecordPage) -> int:
        return record_hits.query_id(self._portal.id, page.progress.query.values)

    def _match(self, db: Db, page: RecordPage) -> CheckedPage:
        query_id = self._query_id(page)
        records = self._matcher.match(db, page.records, page.wrapper_id, query_id, self._varying)
        known = portal_records.load(db, [each.stored.id for each in records])
        return CheckedPage(replace(page, records=records), known, record_hits.digests(db, query_id, known))

    def _pairs(self, checked: CheckedPage) -> dict[int, Pair]:
        """A wrapper that a person has given since may read a record otherwise, and so may another portal."""
        return {
            row.document_id: (row.listed, each.fields)
            for each in checked.page.records
            if (row := checked.known.get(each.stored.id))
            and row.portal_id == self._portal.id
            and row.wrapper_id >= self._first_wrapper_id
        }

    def _is_suspect(self, one: Disagreement) -> bool:
        return one.name != "snippet" or one.has_moved

    def _edited(self, checked: CheckedPage) -> set[int]:
        """Those that differ in a field that is the same for all queries, or in any for the same query."""
        pairs = self._pairs(checked)
        if not self._is_harvest and len(pairs) < MIN_RECORDS:
            return set()
        ignored = {"url", *self._varying, *(() if self._is_harvest else ("snippet", *self._cleared))}
        return {
            id_
            for id_, (old, new) in pairs.items()
            if id_ not in self.seen
            and checked.known[id_].wrapper_id == checked.page.wrapper_id
            and _differ(
                old, new, ignored if checked.digests.get(id_, _digest(new)) == _digest(new) else ["url"]
            )
        }


def _differ(old: Fields, new: Fields, ignored: Collection[str]) -> bool:
    names = (name for name in {*old, *new} if name not in ignored)
    return any(_steady(old, name) != _steady(new, name) for name in names)


def _steady(fields: Fields, name: str) -> str:
    return "" if is_passing(name, text := field_text(fields.get(name))) else text


def _digest(fields: Fields) -> int:
    return key(json.dumps(sorted(_steady(fields, name) for name in fields if name != "url")))
