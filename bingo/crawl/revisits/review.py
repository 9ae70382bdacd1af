"""What a revisit shows of a stored page: that it is the same, has changed, or is gone."""

import time
from collections.abc import Mapping, Sequence
from dataclasses import replace

from bingo.crawl.revisits.changes import is_news
from bingo.crawl.revisits.rereading import really_differs
from bingo.crawl.visits import Visit
from bingo.extract.barriers import NOT_FOUND
from bingo.fetch.errors import CUT_OFF
from bingo.ingest.incoming import restricted
from bingo.model.document import StoredDocument, Withheld
from bingo.model.frontier_entry import UrlState
from bingo.model.urls import host_of
from bingo.project import Project
from bingo.project.publishing import withdraw, withdraw_records_of
from bingo.store import Db
from bingo.store.content import documents
from bingo.store.content.pruning import PRUNED
from bingo.store.crawl import frontier, outages, schedules
from bingo.store.crawl.log import Result
from bingo.store.crawl.schedules import Schedule
from bingo.store.search import index

NOT_MODIFIED = 304

_SIBLINGS = 6


def review(
    db: Db, project: Project, visits: Sequence[Visit], before: Mapping[int, StoredDocument]
) -> list[Visit]:
    """The visits, each revisit with its result. A page that is gone leaves the directory."""
    known = schedules.load(db, before)
    reviewed = [
        _give_up(_review(db, one, before[id_]), known.get(id_)) if (id_ := one.entry.id) in before else one
        for one in visits
    ]
    departed = []
    for visit in reviewed:
        if visit.result is Result.GONE:
            withdraw(db, visit.entry.id, Withheld.GONE)
            if visit.is_missing or NOT_FOUND in (visit.entry.outcome or ""):
                withdraw_records_of(db, visit.entry.id)
        elif visit.result and visit.status == NOT_MODIFIED:
            departed += _apply_headers(db, project, visit, before[visit.entry.id])
        is_hidden = visit.result and visit.document and visit.stored.withheld
        is_newly_hidden = is_hidden and not before[visit.entry.id].withheld
        if visit.result in (Result.GONE, Result.CHANGED) or is_newly_hidden:
            departed.append(visit.entry.id)
    schedules.make_due(db, documents.copies_of(db, departed))  # one of them may be the original now
    return reviewed


def _review(db: Db, visit: Visit, old: StoredDocument) -> Visit:
    """It has no result where nothing was learned of the page."""
    if visit.doubt:
        return visit
    if visit.has_led_elsewhere:
        return replace(visit, result=Result.GONE if visit.has_moved else None)
    if visit.status == NOT_MODIFIED:
        return replace(visit, entry=replace(visit.entry, outcome=None), result=Result.UNCHANGED)
    if visit.document is None:
        return replace(visit, result=Result.GONE if visit.is_missing or visit.is_denied else None)
    if visit.reply.is_cut_off and len(visit.document.text) < len(old.text) and not old.withheld:
        return replace(
            visit, entry=replace(visit.entry, state=UrlState.POSTPONED, outcome=CUT_OFF), document=None
        )
    if (barrier := visit.document.barrier) and not old.barrier:
        # A login or a challenge may be there for a day, and says nothing of the page behind it.
        entry = replace(visit.entry, state=UrlState.POSTPONED, outcome=f"it is {barrier}")
        result = Result.GONE if barrier == NOT_FOUND else None
        return replace(visit, entry=entry, document=None, result=result)
    return replace(visit, result=Result.CHANGED if has_changed(db, old, visit.stored) else Result.UNCHANGED)


def _apply_headers(db: Db, project: Project, visit: Visit, old: StoredDocument) -> list[int]:
    """A 304 may bring new limits. Returns the page's id if it has to leave."""
    new = restricted(old, visit.reply.directives)
    if new == old:
        return []
    documents.save_limits(db, new)
    if new.withheld and new.withheld is not old.withheld:
        withdraw(db, new.id, new.withheld)
        return [new.id]
    project.indexer.add(db, [new] if index.indexed(db, [new.id]) else [])
    return []


def is_outdated(old: StoredDocument, visit: Visit) -> bool:
    """Whether a 304 has other directives or credentials than the stored page, which is then refetched."""
    return restricted(old, visit.reply.directives) != old or old.private_scope != visit.reply.private_scope


def has_changed(db: Db, old: StoredDocument, new: StoredDocument) -> bool:
    if (old.title, old.text) == (new.title, new.text) or old.barrier == PRUNED:
        return False
    if old.reader_version < new.reader_version:
        return really_differs(old, new)
    ids = set(frontier.fetched_on(db, host_of(old.url or ""), _SIBLINGS)) - {old.id, new.id}
    siblings = documents.load(db, ids)
    return is_news(old, new, [page for page in siblings.values() if not page.withheld])


def _give_up(visit: Visit, schedule: Schedule | None) -> Visit:
    """What has not answered for a month is gone."""
    since = schedule.failing_since if schedule else None
    has_failed_long = since and time.time() - since > outages.LONGEST_FAILURE
    return replace(visit, result=Result.GONE) if visit.has_failed and has_failed_long else visit
