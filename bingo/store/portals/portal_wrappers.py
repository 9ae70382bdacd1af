"""Every version of each portal's wrapper, and the sample pages that it was induced from."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum

from sqlalchemy import Connection, select

from bingo.store.columns import now, packed, unpacked
from bingo.store.tables.portals import portal_samples, wrappers
from portal_wrapping.service import Values, as_values

_IS_RESULT = portal_samples.c.number >= 0


class PageKind(StrEnum):
    """What a wrapper reads."""

    RESULTS = "results"
    DETAILS = "details"  # a record's own page
    JSON = "json"  # an endpoint's answer


@dataclass(frozen=True)
class WrapperVersion:
    id: int
    made_at: datetime
    labelled: bool  # it derives from a wrapper that a person supplied
    cause: str
    data: str


@dataclass(frozen=True)
class SamplePage:
    query: Values
    html: str


@dataclass(frozen=True)
class DetailPage:
    url: str
    html: str


def add(
    db: Connection,
    portal_id: int,
    data: str,
    cause: str,
    *,
    labelled: bool,
    kind: PageKind = PageKind.RESULTS,
) -> WrapperVersion:
    row = {"portal_id": portal_id, "made_at": now(), "labelled": labelled, "cause": cause, "data": data}
    db.execute(wrappers.insert().values(**row, kind=kind))
    return versions(db, portal_id, 1, kind)[0]


def versions(
    db: Connection, portal_id: int, count: int | None = None, kind: PageKind = PageKind.RESULTS
) -> list[WrapperVersion]:
    """The latest first."""
    query = select(*wrappers.c["id", "made_at", "labelled", "cause", "data"]).order_by(wrappers.c.id.desc())
    query = query.where(wrappers.c.portal_id == portal_id, wrappers.c.kind == kind)
    return [WrapperVersion(*row) for row in db.execute(query.limit(count))]


def latest(db: Connection, portal_id: int, kind: PageKind = PageKind.RESULTS) -> WrapperVersion | None:
    return next(iter(versions(db, portal_id, 1, kind)), None)


def save_samples(
    db: Connection, portal_id: int, empty: SamplePage | None, full: Sequence[SamplePage]
) -> None:
    db.execute(portal_samples.delete().where(portal_samples.c.portal_id == portal_id, _IS_RESULT))
    for number, sample in enumerate([empty, *full]):
        if sample:
            row = {"number": number, "query": sample.query, "compressed": packed(sample.html)}
            db.execute(portal_samples.insert().values(portal_id=portal_id, **row))


def samples(db: Connection, portal_id: int) -> tuple[SamplePage | None, list[SamplePage]]:
    """The page without results, and those with some."""
    query = select(portal_samples).where(portal_samples.c.portal_id == portal_id, _IS_RESULT)
    rows = db.execute(query.order_by(portal_samples.c.number))
    found = {row.number: SamplePage(as_values(row.query), unpacked(row.compressed)) for row in rows}
    return found.pop(0, None), list(found.values())


def save_detail_pages(db: Connection, portal_id: int, pages: Sequence[DetailPage]) -> None:
    db.execute(portal_samples.delete().where(portal_samples.c.portal_id == portal_id, ~_IS_RESULT))
    for number, page in enumerate(pages, 1):
        row = {"number": -number, "query": page.url, "compressed": packed(page.html)}
        db.execute(portal_samples.insert().values(portal_id=portal_id, **row))


def detail_pages(db: Connection, portal_id: int) -> list[DetailPage]:
    """The records' own pages that are kept as samples."""
    query = select(portal_samples).where(portal_samples.c.portal_id == portal_id, ~_IS_RESULT)
    rows = db.execute(query.order_by(portal_samples.c.number.desc()))
    return [DetailPage(row.query, unpacked(row.compressed)) for row in rows]
