"""How the crawl has fared on each host, and what has gone wrong lately."""

from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import Connection, case, func, select

from bingo.store.frontier import State
from bingo.store.tables import filings, hosts, urls

_ERRORS = (State.POSTPONED, State.FAILED)


@dataclass(frozen=True)
class HostReport:
    name: str
    fetched: int
    queued: int
    failed: int
    filed: int


@dataclass(frozen=True)
class Failure:
    url: str
    reason: str
    visited_at: datetime


def busiest(db: Connection, count: int) -> list[HostReport]:
    """By the visits that were made, whatever came of them."""
    fetched, queued, failed = (
        func.count(case((urls.c.state.in_(states), 1)))
        for states in ([State.FETCHED], [State.QUEUED], _ERRORS)
    )
    query = (
        select(urls.c.host_id, fetched, queued, failed).group_by(urls.c.host_id).having(fetched + failed > 0)
    )
    rows = db.execute(query.order_by((fetched + failed).desc(), urls.c.host_id).limit(count)).all()
    ids = [row.host_id for row in rows]
    names = dict(db.execute(select(hosts.c.id, hosts.c.name).where(hosts.c.id.in_(ids))).all())
    filed = dict(
        db.execute(
            select(urls.c.host_id, func.count(filings.c.document_id.distinct()))
            .join_from(urls, filings, filings.c.document_id == urls.c.id)
            .where(urls.c.host_id.in_(ids), urls.c.state == State.FETCHED)
            .group_by(urls.c.host_id)
        ).all()
    )
    return [
        HostReport(names[id_], done, waiting, lost, filed.get(id_, 0)) for id_, done, waiting, lost in rows
    ]


def latest_failures(db: Connection, count: int) -> list[Failure]:
    query = select(urls.c.url, urls.c.outcome, urls.c.visited_at)
    query = query.where(urls.c.state.in_(_ERRORS), urls.c.visited_at.is_not(None))
    return [Failure(*row) for row in db.execute(query.order_by(urls.c.visited_at.desc()).limit(count))]
