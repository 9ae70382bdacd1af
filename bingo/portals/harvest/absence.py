"""Records that their queries no longer give. One run proves nothing, and two make a record gone."""

import time
from collections.abc import Collection

from bingo.model.document import Withheld
from bingo.project.publishing import withdraw
from bingo.store import Db
from bingo.store.portals import portal_records, record_hits
from portal_wrapping.queries import QueryProgress

MAX_MISSES = 2

_MIN_DISTINCT = 0.98  # of its hits. Where the order is unstable, pages repeat some records and skip others.


def note_absent(
    db: Db, portal_id: int, whole: QueryProgress, seen: Collection[int], counted: Collection[int]
) -> list[int]:
    """After a query has shown all its hits. Returns the records that are missed for the first time.

    This run has `seen` some records, and `counted` a miss for others.
    """
    query = record_hits.query_id(portal_id, whole.query.values)
    absent = record_hits.missing(db, query, whole.round)
    if not absent or record_hits.count(db, query, whole.round) < _MIN_DISTINCT * whole.found:
        return []
    record_hits.remove(db, query, [id_ for id_ in absent if id_ in seen])
    missed = [id_ for id_ in absent if id_ not in seen]
    record_hits.note_missed(db, query, missed)
    return count_miss(db, [id_ for id_ in missed if id_ not in counted])


def count_miss(db: Db, missed: Collection[int]) -> list[int]:
    """Returns those that are not gone yet."""
    rows = portal_records.load(db, missed).values()
    for misses in {row.misses for row in rows}:
        ids = [row.document_id for row in rows if row.misses == misses]
        portal_records.change(db, ids, misses=misses + 1, checked_at=time.time())
    for row in rows:
        if row.misses + 1 >= MAX_MISSES:
            withdraw(db, row.document_id, Withheld.GONE)
    return [row.document_id for row in rows if row.misses + 1 < MAX_MISSES]
