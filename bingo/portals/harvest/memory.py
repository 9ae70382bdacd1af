"""What earlier runs have learned of a portal, so that a harvest goes on from there."""

from dataclasses import dataclass
from datetime import timedelta

from bingo.store import Db, now
from bingo.store.content import documents
from bingo.store.portals import portal_queries, portal_records
from bingo.store.portals.portals import Portal
from portal_wrapping.queries import Planner, QueryProgress, Vocabulary

_RECALLED_RECORDS = 3000


@dataclass(frozen=True)
class Recalled:
    vocabulary: Vocabulary
    planner: Planner
    history: list[QueryProgress]


def recall(db: Db, portal: Portal, wrapper_id: int, refresh_after: float, *, filed_only: bool) -> Recalled:
    """`refresh_after` is in seconds."""
    history = portal_queries.history(db, portal.id)
    # Without the queries that gave them, waiting records have to be found like new ones.
    waiting = 0 if history else portal_records.count_waiting(db, portal.id, wrapper_id)
    known = portal_records.counts(db, portal.id).get(portal.id, 0) - waiting
    wanted = min(portal_records.counts(db, portal.id, filed_only=filed_only).get(portal.id, 0), known)
    recalled = documents.load(db, portal_records.ids(db, portal.id, _RECALLED_RECORDS, filed_only=filed_only))
    vocabulary = Vocabulary(f"{record.title}\n{record.text}" for record in recalled.values())
    unit = timedelta(seconds=refresh_after)
    stale = [one.query.values for one, at in history if one.pages and now() - at >= unit * one.patience]
    progress = [each for each, _ in history]
    return Recalled(vocabulary, Planner(portal.service, vocabulary, progress, stale, known, wanted), progress)
