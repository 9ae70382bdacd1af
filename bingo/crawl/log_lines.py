"""The log's line for each URL: how it was reached, and what became of it."""

from collections.abc import Mapping
from dataclasses import replace

from bingo.crawl.visits import Visit
from bingo.learning.classifier import Verdict
from bingo.model.document import StoredDocument, Withheld
from bingo.model.frontier_entry import FrontierEntry, Source
from bingo.store.crawl.log import LogLine, Result, Way


def refused(entry: FrontierEntry) -> LogLine:
    return LogLine(entry.url, _way(entry), Result.REFUSED, entry.outcome, referrer_id=entry.referrer_id)


def visited(
    visit: Visit, pages: Mapping[int, StoredDocument], verdicts: Mapping[int, Verdict]
) -> list[LogLine]:
    """After a redirect, there is a line for each end."""
    entry, receipt = visit.entry, visit.receipt
    way = Way.REVISIT if visit.is_revisit else _way(entry)
    own = LogLine(
        entry.url, way, visit.result or Result(entry.state), entry.outcome, referrer_id=entry.referrer_id
    )
    if visit.document is None:
        return [replace(own, status=receipt.status, bytes=receipt.size)]
    page = pages[visit.page_id]
    result, detail = _fate(page, verdicts[page.id])
    if page.id == entry.id:
        return [
            LogLine(
                entry.url,
                way,
                visit.result or result,
                detail,
                receipt.status,
                receipt.size,
                entry.referrer_id,
            )
        ]
    return [own, LogLine(page.url or "", way, result, detail, receipt.status, receipt.size, entry.id)]


def _fate(page: StoredDocument, verdict: Verdict) -> tuple[Result, str | None]:
    if page.withheld is Withheld.COPY:
        return Result.COPY, None
    if verdict.filings:
        return Result.FILED, verdict.filings[0].topic
    return Result.FETCHED, page.barrier or page.withheld


def _way(entry: FrontierEntry) -> Way:
    if entry.source is Source.LINK:
        return Way.LINK if entry.depth else Way.START
    return Way.EXAMPLE if entry.source is Source.EXAMPLE else Way.RECORD
