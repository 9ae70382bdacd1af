"""Visiting pages again, each by how often it has changed, and reading sitemaps and feeds."""

import time
from collections import deque
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from datetime import UTC

from bingo.crawl.revisits.review import NOT_MODIFIED, is_outdated
from bingo.crawl.visits import Doubt, Visit
from bingo.extract.barriers import NEEDS_SCRIPTS
from bingo.extract.listings import LISTING
from bingo.fetch.budget import Budget
from bingo.model.dates import read_date
from bingo.model.document import Link, StoredDocument
from bingo.model.frontier_entry import FrontierEntry, UrlState
from bingo.model.urls import url_key
from bingo.project import Project
from bingo.settings import seconds
from bingo.store import Db, now
from bingo.store.content import documents
from bingo.store.crawl import frontier, schedules
from bingo.store.crawl.log import Result
from bingo.store.crawl.schedules import Schedule

LONGEST_INTERVAL = 128.0  # intervals are multiples of crawl.revisit_after
FILED, OFF_TOPIC, WORTHLESS = 1.0, 4.0, 32.0  # a page's first interval

_LONGEST_FAILING_INTERVAL = 8.0  # so that a page is given up only after several failures
_LONGEST_NOTICE = 500  # characters
_TRUSTED_SECONDS = 30 * 86400  # after so long a page is fetched in full, in case a longer notice is stored
_MAX_LOADED = 200_000
_AGE_DAYS = 10  # a page that has not changed for so long has its interval raised by one


class RevisitQueue:
    """What is due in one run, by host. It takes no more than its share of the budget."""

    def __init__(self, project: Project, budget: Budget) -> None:
        self._budget = budget
        self._waiting: dict[str, deque[FrontierEntry]] = {}
        self._schedules: dict[int, Schedule] = {}
        self._project = project

    def load(self, host_ids: Collection[int] | None) -> None:
        """What is due on some hosts, or on all."""
        unit, limit = (
            seconds(self._project.settings.crawl.revisit_after),
            min(self._budget.revisits_left, _MAX_LOADED),
        )
        with self._project.store.transaction() as db:
            self.add(db, schedules.due(db, unit, max(limit, 0), host_ids))

    def keep(self, holds: Callable[[str], bool]) -> None:
        """Leave the other hosts to other workers."""
        for host in [host for host in self._waiting if not holds(host)]:
            for entry in self._waiting.pop(host):
                del self._schedules[entry.id]

    def __bool__(self) -> bool:
        return bool(self._waiting) and self._budget.revisits_left > 0

    def includes(self, entry: FrontierEntry) -> bool:
        return entry.id in self._schedules

    def has_any_on(self, host: str) -> bool:
        return host in self._waiting and bool(self)

    def pop(self, busy: Collection[str]) -> FrontierEntry | None:
        host = next((host for host in self._waiting if host not in busy), None) if self else None
        if host is None:
            return None
        entry = self._waiting[host].popleft()
        if not self._waiting[host]:
            del self._waiting[host]
        return entry

    def defer(self, first: FrontierEntry) -> None:
        """Move a suspended host's pages to the end of the line, so that they keep no others out."""
        skipped = [self._schedules[entry.id] for entry in (first, *self._waiting.pop(first.host, ()))]
        later = [replace(schedule, checked=time.time()) for schedule in skipped]
        self._project.store.retry_transaction(lambda db: schedules.save(db, later))

    def conditions(self, entry: FrontierEntry) -> dict[str, str]:
        """The headers that let a server answer "not modified"."""
        schedule = self._schedules.get(entry.id)
        said = (
            {"If-None-Match": schedule.etag, "If-Modified-Since": schedule.last_modified}
            if schedule and time.time() - schedule.checked < _TRUSTED_SECONDS
            else {}
        )
        return {name: value for name, value in said.items() if value}

    def add(self, db: Db, due: Sequence[Schedule]) -> None:
        """Those that are known to have changed go first."""
        fresh = {schedule.id: schedule for schedule in due if schedule.id not in self._schedules}
        entries = frontier.load(db, fresh)
        for entry in (entries[id_] for id_ in fresh if id_ in entries and entries[id_].is_scheduled):
            queue = self._waiting.setdefault(entry.host, deque())
            (queue.appendleft if not fresh[entry.id].patience else queue.append)(entry)
        schedules.forget(db, [id_ for id_ in fresh if id_ not in entries or not entries[id_].is_scheduled])
        outdated = documents.of_older_readers(db, fresh)  # "not modified" would keep their old text
        self._schedules |= fresh | {
            id_: replace(fresh[id_], etag=None, last_modified=None) for id_ in outdated
        }


def schedule_listed(
    db: Db, unit: float, found: Iterable[FrontierEntry], links: Iterable[Link]
) -> list[Schedule]:
    """What has become due: new sitemaps and feeds, and the pages that those say have changed."""
    new = [
        Schedule(entry.id, time.time() - unit, FILED) for entry in found if entry.state is UrlState.WATCHED
    ]
    dates = {url_key(link.url): link.modified.replace(tzinfo=UTC) for link in links if link.modified}
    known = schedules.load(db, dates).values()
    due = [*new, *(replace(one, patience=0) for one in known if one.checked < dates[one.id].timestamp())]
    schedules.save(db, due)
    return due


def reschedule(
    db: Db,
    visits: Sequence[Visit],
    before: Mapping[int, StoredDocument],
    intervals: Mapping[int, float],
    with_new_links: Collection[int],
) -> None:
    """`intervals` has the first interval of each new page."""
    known = schedules.load(db, [visit.entry.id for visit in visits if visit.is_revisit])
    scheduled = []
    for visit in visits:
        id_, page_id = visit.entry.id, visit.page_id
        if id_ in known:
            scheduled.append(_after_revisit(known[id_], visit, before.get(id_), id_ in with_new_links))
        if visit.document and page_id not in known:
            interval = FILED if visit.document.barrier == LISTING else intervals[page_id]
            scheduled.append(_first(visit, interval))
    schedules.save(db, scheduled)


def _first(visit: Visit, interval: float) -> Schedule:
    age = (now() - (read_date(visit.reply.validator("Last-Modified") or "") or now())).days / _AGE_DAYS
    awaits_browser = visit.stored.barrier == NEEDS_SCRIPTS  # one may be installed after the run's warning
    interval = FILED if awaits_browser else min(max(interval, age), LONGEST_INTERVAL)
    return Schedule(visit.page_id, time.time(), interval, *_validators(visit))


def _validators(visit: Visit) -> tuple[str | None, str | None]:
    """None for what may be a notice: with its date, the real page would come as 304 for ever.

    None either for a page that asks to stay out, since a 304 could not tell that it no longer does.
    """
    page = visit.stored
    may_be_notice = page.barrier != LISTING and len(page.text) < _LONGEST_NOTICE
    return (
        (None, None)
        if may_be_notice or page.withheld
        else (visit.reply.validator("ETag"), visit.reply.validator("Last-Modified"))
    )


def _after_revisit(
    schedule: Schedule, visit: Visit, old: StoredDocument | None, has_new_links: bool
) -> Schedule:
    """A failure waits longer too, or the pages of a dead host would come first every night."""
    factor = 0.25 if has_new_links or visit.result is Result.CHANGED else 2
    is_in_use = old is not None and not old.withheld
    most = _LONGEST_FAILING_INTERVAL if visit.has_failed and is_in_use else LONGEST_INTERVAL
    is_soon_due = visit.doubt is Doubt.UNCONFIRMED or (visit.result is Result.GONE and is_in_use)
    interval = 1 if is_soon_due else min(max(schedule.patience * factor, 1), most)
    failing_since = (schedule.failing_since or time.time()) if visit.has_failed else None
    later = replace(schedule, checked=time.time(), patience=interval, failing_since=failing_since)
    if visit.result is Result.GONE:  # if it comes back, "not modified" would leave it out
        return replace(later, etag=None, last_modified=None)
    if visit.document and visit.page_id == schedule.id:
        etag, last_modified = _validators(visit)
        return replace(later, etag=etag, last_modified=last_modified)
    if old and visit.status == NOT_MODIFIED and is_outdated(old, visit):
        return replace(later, patience=1, etag=None, last_modified=None)
    return later
