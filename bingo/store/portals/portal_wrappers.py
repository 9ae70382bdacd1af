"""Every version of each portal's wrapper, and the sample pages that it was induced from."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import Connection, select

from bingo.store.columns import now, packed, unpacked
from bingo.store.tables.portals import portal_samples, wrappers
from portal_wrapping.service import Values, as_values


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


def add(db: Connection, portal_id: int, data: str, cause: str, *, labelled: bool) -> WrapperVersion:
    row = {"portal_id": portal_id, "made_at": now(), "labelled": labelled, "cause": cause, "data": data}
    db.execute(wrappers.insert().values(row))
    return versions(db, portal_id, 1)[0]


def versions(db: Connection, portal_id: int, count: int | None = None) -> list[WrapperVersion]:
    """The latest first."""
    query = select(*wrappers.c["id", "made_at", "labelled", "cause", "data"])
    query = query.where(wrappers.c.portal_id == portal_id).order_by(wrappers.c.id.desc())
    return [WrapperVersion(*row) for row in db.execute(query.limit(count))]


def latest(db: Connection, portal_id: int) -> WrapperVersion | None:
    return next(iter(versions(db, portal_id, 1)), None)


def save_samples(
    db: Connection, portal_id: int, empty: SamplePage | None, full: Sequence[SamplePage]
) -> None:
    db.execute(portal_samples.delete().where(portal_samples.c.portal_id == portal_id))
    for number, sample in enumerate([empty, *full]):
        if sample:
            row = {"number": number, "query": sample.query, "compressed": packed(sample.html)}
            db.execute(portal_samples.insert().values(portal_id=portal_id, **row))


def samples(db: Connection, portal_id: int) -> tuple[SamplePage | None, list[SamplePage]]:
    """The page without results, and those with some."""
    query = select(portal_samples).where(portal_samples.c.portal_id == portal_id)
    rows = db.execute(query.order_by(portal_samples.c.number))
    found = {row.number: SamplePage(as_values(row.query), unpacked(row.compressed)) for row in rows}
    return found.pop(0, None), list(found.values())
