"""Every URL that the crawl knows of, by host. Those still queued are the frontier."""

import random
import time
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from itertools import islice
from typing import Any

from sqlalchemy import ColumnElement, Connection, Row, Select, bindparam, case, func, select

from bingo.model.frontier_entry import FrontierEntry, Source, UrlState
from bingo.model.urls import host_key, host_of, key
from bingo.store.columns import now
from bingo.store.content import topics
from bingo.store.crawl import hosts, leases
from bingo.store.sql.statements import insert_plain, plain_time, select_in, update_by_id, update_in
from bingo.store.tables.core import hosts as hosts_table
from bingo.store.tables.core import topics as topics_table
from bingo.store.tables.core import urls

MAX_ATTEMPTS = 3
_RETRY_PERIOD = timedelta(days=30)
_MICROSECOND = timedelta(microseconds=1)
_CONSIDERED = 20  # URLs of a host, for each that is taken
_ENOUGH_HOSTS = 600  # to keep a polite crawl busy


@dataclass(frozen=True)
class FrontierFilter:
    """The part of the frontier that a phase may visit."""

    hosts: frozenset[str] | None = None
    depth: int | None = None
    tunnel: int | None = None
    worker: int | None = None  # only the hosts that it has leased

    def covers(self, entry: FrontierEntry) -> bool:
        return (
            (self.hosts is None or entry.host in self.hosts)
            and (self.depth is None or entry.depth <= self.depth)
            and (self.tunnel is None or entry.tunnel <= self.tunnel)
        )

    def conditions(self) -> list[ColumnElement[bool]]:
        limits = ((urls.c.depth, self.depth), (urls.c.tunnel, self.tunnel))
        near = [] if self.hosts is None else [urls.c.host_id.in_(map(key, self.hosts))]
        near += [] if self.worker is None else [urls.c.host_id.in_(leases.held_by(self.worker))]
        waiting = [urls.c.state == UrlState.QUEUED, urls.c.host_id.not_in(hosts.suspended_ids())]
        return [*waiting, *near, *(column <= n for column, n in limits if n is not None)]


@dataclass(frozen=True)
class UrlHistory:
    entry: FrontierEntry
    found_at: datetime
    visited_at: datetime | None
    priority: float


_STATES = {state.value: state for state in UrlState}  # quicker than calling the class
_SOURCES = {source.value: source for source in Source}
_FIELDS = ("url", "source", "depth", "tunnel", "referrer_id", "state", "outcome", "redirect_id", "idle")
_ENTRIES = select(urls.c.id, *urls.c[_FIELDS])


def _entry(row: Row[*tuple[Any, ...]]) -> FrontierEntry:
    url, source, depth, tunnel, referrer_id, state, outcome, redirect_id, idle = row[1:10]
    return FrontierEntry(
        url, _SOURCES[source], depth, tunnel, referrer_id, _STATES[state], outcome, redirect_id, idle
    )


def load(db: Connection, ids: Collection[int]) -> dict[int, FrontierEntry]:
    return {row[0]: _entry(row) for row in select_in(db, _ENTRIES, urls.c.id, ids)}


def redirects(db: Connection, ids: Collection[int]) -> dict[int, int]:
    """The id of the target of each URL that redirects."""
    return {id_: entry.redirect_id for id_, entry in load(db, ids).items() if entry.redirect_id}


def history(db: Connection, id_: int) -> UrlHistory | None:
    query = _ENTRIES.add_columns(urls.c.found_at, urls.c.visited_at, urls.c.priority).where(urls.c.id == id_)
    row = db.execute(query).first()
    return UrlHistory(_entry(row), row.found_at, row.visited_at, row.priority) if row else None


def add(
    db: Connection, found: Sequence[FrontierEntry], priorities: Mapping[int, float] | None = None
) -> None:
    """Add URLs in the order given, each with its referrer's priority. Known ones are left unchanged."""
    hosts.add(db, (entry.host for entry in found))
    start, known = now(), priorities or {}
    rows = [
        (
            *(entry.id, entry.url, host_key(entry.host), str(entry.state), str(entry.source)),
            *(entry.depth, entry.tunnel, entry.idle, entry.referrer_id),
            plain_time(start + order * _MICROSECOND),
            *(None, known.get(entry.referrer_id or 0, 1.0), 0, None, entry.outcome, None, None),
        )
        for order, entry in enumerate(found)
    ]
    insert_plain(db, urls, rows)


def shorten(db: Connection, closer: Iterable[FrontierEntry]) -> None:
    """Save a shorter path to known URLs."""
    update_by_id(db, urls, {p.id: {"depth": p.depth, "tunnel": p.tunnel, "idle": p.idle} for p in closer})


def save_outcomes(db: Connection, visited: Sequence[FrontierEntry], excused: Collection[int] = ()) -> None:
    """Save how visits ended. Each counts as an attempt, unless its id is in `excused`."""
    known = {id_ for (id_,) in select_in(db, select(urls.c.id), urls.c.id, [one.id for one in visited])}
    add(db, [one for one in visited if one.id not in known])  # a duplicate would lock its neighbours
    if visited:
        statement = urls.update().where(urls.c.id == bindparam("_id"))
        rows = [
            {
                "_id": entry.id,
                "state": entry.state,
                "outcome": entry.outcome,
                "redirect_id": entry.redirect_id,
                "_used": int(entry.id not in excused),
            }
            for entry in visited
        ]
        attempts = urls.c.attempts + bindparam("_used")
        db.execute(statement.values(visited_at=now(), attempts=attempts, retry_at=None), rows)


def retry_later(db: Connection, ids: Collection[int], seconds: float) -> None:
    """Retry after `seconds` times the square of the attempts so far."""
    wait = case((urls.c.attempts > 1, urls.c.attempts * urls.c.attempts), else_=1) * seconds
    update_in(db, urls.c.id, ids, retry_at=time.time() + wait)


def requeue(db: Connection, *, is_reconfigured: bool = False) -> None:
    """Queue retries as a run starts. New settings may also allow refused URLs, or add a missing login."""
    is_young = (urls.c.attempts < MAX_ATTEMPTS) & (urls.c.found_at > now() - _RETRY_PERIOD)
    which = [urls.c.retry_at <= time.time(), (urls.c.state == UrlState.POSTPONED) & is_young]
    if is_reconfigured:
        which += [urls.c.state == UrlState.REFUSED, urls.c.retry_at > time.time()]
    queue = urls.update().values(state=UrlState.QUEUED, retry_at=None, redirect_id=None)
    for condition in which:
        db.execute(queue.where(condition))


def queue_again(db: Connection, ids: Collection[int]) -> None:
    update_by_id(db, urls, {id_: {"state": UrlState.QUEUED, "outcome": None} for id_ in ids})


def rank(db: Connection, priorities: Mapping[int, tuple[str, float]]) -> None:
    """Save each URL's most promising topic, and its priority."""
    topic_ids = topics.ids(db)
    rows = {id_: {"topic_id": topic_ids.get(topic), "priority": p} for id_, (topic, p) in priorities.items()}
    update_by_id(db, urls, rows)


def best(db: Connection, allowed: FrontierFilter, count: int) -> list[FrontierEntry]:
    """About `count` queued URLs, in the order found: the best of each topic, and of many hosts.

    Each query reads only the start of an index, so its cost does not depend on the size of the frontier.
    """
    queued = _ENTRIES.add_columns(urls.c.found_at).where(*allowed.conditions())
    by_topic = _through(queued, "urls_by_topic").order_by(urls.c.priority.desc())
    rows, has_more = _best_of_topics(db, by_topic, count)
    if others := _other_hosts(db, allowed, {key(host_of(row.url)) for row in rows}) if has_more else []:
        rows += _best_of_hosts(db, queued, others, max(count // 4 // len(others), 1))
    return [_entry(row) for row in sorted(rows, key=lambda row: row.found_at)]


def _best_of_hosts(
    db: Connection, queued: Select[*tuple[Any, ...]], ids: Sequence[int], count: int
) -> list[Any]:
    """For each host, the best among the URLs that have waited longest."""
    own = _through(queued.add_columns(urls.c.priority), "urls_by_host").where(
        urls.c.host_id == bindparam("host")
    )
    oldest = own.limit(_CONSIDERED * count).subquery()
    query = select(oldest).order_by(oldest.c.priority.desc()).limit(count)
    return [row for id_ in ids for row in db.execute(query, {"host": id_})]


def _through(query: Select[*tuple[Any, ...]], index: str) -> Select[*tuple[Any, ...]]:
    """Left to itself, MariaDB may read all queued URLs for each query."""
    return query.with_hint(urls, f"FORCE INDEX ({index})", "mysql")


def _best_of_topics(db: Connection, queued: Select[*tuple[Any, ...]], count: int) -> tuple[list[Any], bool]:
    """Unranked URLs get a third of `count`. A topic's unused share goes to the others."""
    rows = list(db.execute(queued.where(urls.c.topic_id.is_(None)).limit(count // 3)))
    taken: dict[int | None, int] = {None: len(rows)}
    taken |= dict.fromkeys(db.scalars(select(topics_table.c.id)), 0)
    while taken and (share := (count - len(rows)) // len(taken)):
        for topic_id, offset in list(taken.items()):
            found = db.execute(queued.where(urls.c.topic_id == topic_id).offset(offset).limit(share)).all()
            rows += found
            taken[topic_id] += share
            if len(found) < share:
                del taken[topic_id]
    return rows, bool(taken)


def _other_hosts(db: Connection, allowed: FrontierFilter, present: Collection[int]) -> list[int]:
    """Hosts with queued URLs, from a random id on."""
    own = select(urls.c.host_id).where(urls.c.host_id == hosts_table.c.id, *allowed.conditions())
    waiting = _through(own, "urls_by_host").limit(1).scalar_subquery().is_not(None)
    query = select(hosts_table.c.id).where(waiting).order_by(hosts_table.c.id).limit(_ENOUGH_HOSTS)
    start, wanted = random.randrange(-(2**63), 2**63), _ENOUGH_HOSTS - len(present)
    halves = (hosts_table.c.id >= start, hosts_table.c.id < start) if wanted > 0 else ()
    found = (id_ for half in halves for id_ in db.scalars(query.where(half)).all() if id_ not in present)
    return list(islice(found, max(wanted, 0)))


def count_visited(db: Connection, host: str) -> int:
    ended = urls.c.state.in_([UrlState.FETCHED, UrlState.REDIRECTED, UrlState.FAILED]) & (urls.c.attempts > 0)
    return db.execute(select(func.count()).where(urls.c.host_id == key(host), ended)).scalar_one()


def fetched_on(db: Connection, host: str, limit: int) -> list[int]:
    query = select(urls.c.id).where(urls.c.host_id == key(host), urls.c.state == UrlState.FETCHED)
    return list(db.scalars(query.limit(limit)))


def count_by_state(db: Connection) -> dict[UrlState, int]:
    rows = db.execute(select(urls.c.state, func.count()).group_by(urls.c.state))
    return {UrlState(state): count for state, count in rows}


def commonest_outcomes(db: Connection, states: Collection[UrlState], count: int) -> dict[str, int]:
    query = select(urls.c.outcome, func.count()).where(urls.c.state.in_(states)).group_by(urls.c.outcome)
    return dict(db.execute(query.order_by(func.count().desc()).limit(count)).all())
