"""The log's lines for a visit: how its URL was reached, and what became of it."""

from collections.abc import Mapping
from dataclasses import replace

from bingo.crawl.visits import Visit
from bingo.ingest.links import way_of
from bingo.learning.classifier import Verdict
from bingo.model.document import StoredDocument, Withheld
from bingo.store.crawl.log import LogLine, ReachedBy, Result


def log_lines(
    visit: Visit, pages: Mapping[int, StoredDocument], verdicts: Mapping[int, Verdict]
) -> list[LogLine]:
    """After a redirect, there is a line for each end."""
    entry = visit.entry
    way = ReachedBy.REVISIT if visit.is_revisit else way_of(entry)
    ended = visit.result or Result(entry.state)
    line = LogLine(entry.url, way, ended, entry.outcome, visit.status, visit.size, entry.referrer_id)
    if visit.document is None:
        return [line]
    page = pages[visit.page_id]
    result, detail = _result(page, verdicts[page.id])
    if page.id == entry.id:
        return [replace(line, result=visit.result or result, detail=detail)]
    target = replace(line, url=page.url or "", result=result, detail=detail, referrer_id=entry.id)
    return [LogLine(entry.url, way, ended, entry.outcome, referrer_id=entry.referrer_id), target]


def _result(page: StoredDocument, verdict: Verdict) -> tuple[Result, str | None]:
    if page.withheld is Withheld.COPY:
        return Result.COPY, None
    if verdict.filings:
        return Result.FILED, verdict.filings[0].topic
    return Result.FETCHED, page.barrier or page.withheld
