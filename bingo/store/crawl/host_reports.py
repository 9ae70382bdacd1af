"""Crawl statistics by host, and the latest failures."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import Connection, case, func, select

from bingo.model.frontier_entry import UrlState
from bingo.store.content.topics import Origin
from bingo.store.crawl.log import PRESENT_RESULT, Result, during
from bingo.store.crawl.runs import Run
from bingo.store.tables.core import documents, examples, filings, hosts, urls
from bingo.store.tables.crawl_state import log

_ERRORS = (UrlState.POSTPONED, UrlState.FAILED)
_WITH_REASON = (Result.FETCHED, Result.REFUSED, Result.POSTPONED, Result.FAILED)  # else it is a topic or URL


@dataclass(frozen=True)
class HostReport:
    name: str
    fetched: int
    queued: int
    failed: int
    filed: int


@dataclass(frozen=True)
class HostInRun:
    """What became of a host's URLs in one run."""

    host: str
    urls: int
    filed: int
    failed: int
    refused: int
    problems: dict[str, int]  # why URLs gave no usable page, the commonest first


@dataclass(frozen=True)
class Failure:
    url: str
    reason: str
    visited_at: datetime


def busiest(db: Connection, count: int) -> list[HostReport]:
    """The hosts with the most visits, whether they succeeded or failed."""
    fetched, queued, failed = (
        func.count(case((urls.c.state.in_(states), 1)))
        for states in ([UrlState.FETCHED], [UrlState.QUEUED], _ERRORS)
    )
    query = select(urls.c.host_id, fetched, queued, failed).group_by(urls.c.host_id)
    query = query.having(fetched + failed > 0)
    rows = db.execute(query.order_by((fetched + failed).desc(), urls.c.host_id).limit(count)).all()
    ids = [row.host_id for row in rows]
    names = dict(db.execute(select(hosts.c.id, hosts.c.name).where(hosts.c.id.in_(ids))).all())
    counts = select(urls.c.host_id, func.count(filings.c.document_id.distinct())).group_by(urls.c.host_id)
    counts = counts.join_from(urls, filings, filings.c.document_id == urls.c.id)
    filed = dict(db.execute(counts.where(urls.c.host_id.in_(ids), urls.c.state == UrlState.FETCHED)).all())
    return [HostReport(names[id_], done, left, lost, filed.get(id_, 0)) for id_, done, left, lost in rows]


def in_run(db: Connection, run: Run, *, as_logged: bool = False) -> list[HostInRun]:
    """The hosts with the most URLs first. Pages count as they are filed now, unless `as_logged`."""
    outcome = log.c.result.label("logged_result") if as_logged else PRESENT_RESULT
    reason = case((log.c.result.in_(_WITH_REASON), log.c.detail)).label("reason")
    query = select(hosts.c.name, outcome, reason, func.count()).select_from(log)
    query = query.join(urls, urls.c.id == log.c.url_id).join(hosts, hosts.c.id == urls.c.host_id)
    query = query.where(*during(run)).group_by("name", outcome.name, "reason")
    results, problems = defaultdict[str, Counter[str]](Counter), defaultdict[str, Counter[str]](Counter)
    for host, result, why, count in db.execute(query):
        results[host][result] += count
        problems[host].update({why: count} if why else {})
    found = [_in_run(host, results[host], problems[host]) for host in sorted(results)]
    return sorted(found, key=lambda each: -each.urls)


def _in_run(host: str, results: Counter[str], problems: Counter[str]) -> HostInRun:
    failed = results[Result.FAILED] + results[Result.POSTPONED]
    commonest = dict(problems.most_common())
    return HostInRun(host, results.total(), results[Result.FILED], failed, results[Result.REFUSED], commonest)


def gone_examples(db: Connection, since: datetime) -> list[str]:
    is_example = (examples.c.origin == Origin.SETTINGS) & examples.c.positive
    query = select(documents.c.url).distinct().join_from(examples, documents)
    return sorted(db.scalars(query.where(is_example, documents.c.gone_at >= since)))


def latest_failures(db: Connection, count: int) -> list[Failure]:
    query = select(urls.c.url, urls.c.outcome, urls.c.visited_at)
    query = query.where(urls.c.state.in_(_ERRORS), urls.c.visited_at.is_not(None))
    return [Failure(*row) for row in db.execute(query.order_by(urls.c.visited_at.desc()).limit(count))]
