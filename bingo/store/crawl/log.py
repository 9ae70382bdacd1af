"""One line for every URL that was requested or refused."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum

from sqlalchemy import ColumnElement, Connection, case, exists, func, select

from bingo.model.urls import url_key
from bingo.store.columns import now
from bingo.store.crawl.runs import Run
from bingo.store.sql.statements import Plain, insert_plain, plain_time
from bingo.store.tables.core import filings, urls
from bingo.store.tables.crawl_state import log

_PAGE = 2000
_LONGEST = 4000


class ReachedBy(StrEnum):
    EXAMPLE = "example"
    START = "start"
    LINK = "link"
    RECORD = "record"  # the link of a portal's record
    QUERY = "query"  # to a portal
    REVISIT = "revisit"
    PROBE = "probe"  # tests whether a whole host is down, or only one page is gone


class Result(StrEnum):
    FILED = "filed"
    FETCHED = "fetched"
    ANSWERED = "answered"  # a portal's query
    COPY = "copy"
    UNCHANGED = "unchanged"
    CHANGED = "changed"
    GONE = "gone"
    REDIRECTED = "redirected"
    REFUSED = "refused"
    POSTPONED = "postponed"
    FAILED = "failed"


@dataclass(frozen=True)
class LogLine:
    url: str
    way: ReachedBy
    result: Result
    detail: str | None = None  # the topic, or the reason
    status: int | None = None
    bytes: int = 0
    referrer_id: int | None = None
    at: datetime = field(default_factory=now)


# A page may have been filed otherwise since its line was written, as at the end of a run.
PRESENT_RESULT = case(
    (log.c.result.not_in((Result.FILED, Result.FETCHED)), log.c.result),
    (exists().where(filings.c.document_id == log.c.url_id), Result.FILED),
    else_=Result.FETCHED,
).label("present_result")


def add(db: Connection, lines: Iterable[LogLine]) -> None:
    insert_plain(db, log, list(map(_row, lines)))


def _row(line: LogLine) -> Plain:
    """A portal's link to its next page may be longer than MySQL's column."""
    return (
        None,
        plain_time(line.at),
        url_key(line.url),
        line.url[:_LONGEST],
        str(line.way),
        line.referrer_id,
        line.status,
        line.bytes,
        str(line.result),
        line.detail and line.detail[:_LONGEST],
    )


def read(
    db: Connection, run: Run | None = None, url: str | None = None
) -> Iterator[tuple[LogLine, str | None]]:
    """In the order written, each with its referrer's URL."""
    query = select(log, urls.c.url.label("referrer")).outerjoin(urls, urls.c.id == log.c.referrer_id)
    query = query.where(*during(run) if run else (), *[log.c.url_id == url_key(url)] if url else ())
    last = 0
    while rows := db.execute(query.where(log.c.id > last).order_by(log.c.id).limit(_PAGE)).all():
        last = rows[-1].id
        for row in rows:
            way, result = ReachedBy(row.way), Result(row.result)
            line = LogLine(row.url, way, result, row.detail, row.status, row.bytes, row.referrer_id, row.at)
            yield line, row.referrer


def results(db: Connection, run: Run) -> dict[Result, int]:
    query = select(PRESENT_RESULT, func.count()).where(*during(run)).group_by(PRESENT_RESULT.name)
    return dict.fromkeys(Result, 0) | {Result(result): count for result, count in db.execute(query)}


def details(db: Connection, run: Run, way: ReachedBy) -> list[str]:
    query = select(log.c.detail).distinct().where(*during(run), log.c.way == way, log.c.detail.is_not(None))
    return list(db.scalars(query))


def volume(db: Connection, run: Run) -> int:
    return int(db.scalar(select(func.sum(log.c.bytes)).where(*during(run))) or 0)


def during(run: Run) -> list[ColumnElement[bool]]:
    return [log.c.at >= run.started_at, *([log.c.at <= run.ended_at] if run.ended_at else [])]
