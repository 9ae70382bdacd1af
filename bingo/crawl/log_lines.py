"""The log's line for each URL: how it was reached, and what became of it."""

from collections.abc import Mapping
from dataclasses import replace

from bingo.crawl.visits import Visit
from bingo.learning.classifier import Verdict
from bingo.store.content.documents import Stored, Withheld
from bingo.store.crawl.frontier import Place, Source
from bingo.store.crawl.log import Line, Result, Way


def refused(place: Place) -> Line:
    return Line(place.url, _way(place), Result.REFUSED, place.outcome, referrer_id=place.referrer_id)


def visited(visit: Visit, pages: Mapping[int, Stored], verdicts: Mapping[int, Verdict]) -> list[Line]:
    """After a redirect, there is a line for each end."""
    place, receipt = visit.place, visit.receipt
    way = Way.REVISIT if visit.is_revisit else _way(place)
    own = Line(
        place.url, way, visit.result or Result(place.state), place.outcome, referrer_id=place.referrer_id
    )
    if visit.document is None:
        return [replace(own, status=receipt.status, bytes=receipt.size)]
    page = pages[visit.page_id]
    result, detail = _fate(page, verdicts[page.id])
    if page.id == place.id:
        return [
            Line(
                place.url,
                way,
                visit.result or result,
                detail,
                receipt.status,
                receipt.size,
                place.referrer_id,
            )
        ]
    return [own, Line(page.url or "", way, result, detail, receipt.status, receipt.size, place.id)]


def _fate(page: Stored, verdict: Verdict) -> tuple[Result, str | None]:
    if page.withheld is Withheld.COPY:
        return Result.COPY, None
    if verdict.filings:
        return Result.FILED, verdict.filings[0].topic
    return Result.FETCHED, page.barrier or page.withheld


def _way(place: Place) -> Way:
    if place.source is Source.LINK:
        return Way.LINK if place.depth else Way.START
    return Way.EXAMPLE if place.source is Source.EXAMPLE else Way.RECORD
