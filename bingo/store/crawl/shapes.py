"""For each URL shape, how many visits in a row found no new content."""

from collections.abc import Collection, Mapping

from sqlalchemy import Connection, select

from bingo.store.sql.statements import select_in, upsert
from bingo.store.tables.crawl_state import shapes


def streaks(db: Connection, ids: Collection[int]) -> dict[int, int]:
    rows = select_in(db, select(shapes), shapes.c.id, ids)
    return dict.fromkeys(ids, 0) | {row.id: row.streak for row in rows}


def save(db: Connection, changed: Mapping[int, int]) -> None:
    upsert(db, shapes, [{"id": id_, "streak": streak} for id_, streak in changed.items()], ["streak"])
