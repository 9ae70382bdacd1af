"""What a revisit shows of a stored page: that it is the same, has changed, or is gone."""

from collections.abc import Sequence
from dataclasses import replace

from bingo.crawl.changes import is_news
from bingo.crawl.visits import Visit
from bingo.documents.barriers import NOT_FOUND
from bingo.filing import withdraw
from bingo.store import Db, documents, frontier, watches
from bingo.store.documents import Stored, Withheld
from bingo.store.frontier import State
from bingo.store.log import Result

NOT_MODIFIED = 304

_GONE = (404, 410)
_SIBLINGS = 6


def review(db: Db, visits: Sequence[Visit]) -> list[Visit]:
    """The visits, each revisit with its result. A page that is gone leaves the directory."""
    before = documents.load(db, [visit.place.id for visit in visits if visit.is_revisit])
    reviewed = [_review(db, one, before[one.place.id]) if one.place.id in before else one for one in visits]
    for visit in reviewed:
        if visit.result is Result.GONE:
            withdraw(db, visit.place.id, Withheld.GONE)
    departed = [one.place.id for one in reviewed if one.result in (Result.GONE, Result.CHANGED)]
    watches.hasten(db, documents.copies_of(db, departed))  # one of them may be the original now
    return reviewed


def _review(db: Db, visit: Visit, old: Stored) -> Visit:
    if visit.receipt.status == NOT_MODIFIED:
        return replace(visit, place=replace(visit.place, outcome=None), result=Result.UNCHANGED)
    if visit.receipt.status in _GONE or visit.place.state is State.REDIRECTED:
        return replace(visit, result=Result.GONE)
    if visit.document is None:
        return visit
    if (barrier := visit.document.barrier) and not old.barrier:
        # A login or a challenge may be there for a day, and says nothing of the page behind it.
        place = replace(visit.place, state=State.POSTPONED, outcome=f"it is {barrier}")
        return replace(
            visit, place=place, document=None, result=Result.GONE if barrier == NOT_FOUND else None
        )
    new = visit.stored()
    if (old.title, old.text) == (new.title, new.text):
        return replace(visit, result=Result.UNCHANGED)
    siblings = documents.load(db, set(frontier.fetched_on(db, visit.place.host, _SIBLINGS)) - {old.id})
    others = [page for page in siblings.values() if not page.withheld]
    return replace(visit, result=Result.CHANGED if is_news(old, new, others) else Result.UNCHANGED)
