"""The workers of a run, and what they share: its budget, its progress and its deadline.

Callers take `lock_run` before they write, so all workers see events in the same order.
"""

import time
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import ColumnElement, Connection, column, func, literal, select, table, true

from bingo.store.crawl import leases
from bingo.store.sql.database import worker_lock_name
from bingo.store.tables.workers import tallies, workers

ABSENT_SECONDS = 25.0  # a worker without a connection is dead after this long without a heartbeat
SILENT_SECONDS = 120.0  # the same with a connection, which stays open if its machine loses power


@dataclass(frozen=True)
class RunTotals:
    run_id: int
    budget: int
    pool: int
    deadline: datetime | None
    pages: int
    progress: int
    last_worker: int


def lock_run(db: Connection) -> None:
    """Serialize the workers by locking Alembic's version row, which always exists."""
    db.execute(select(column("version_num")).select_from(table("alembic_version")).with_for_update())


def active_run(db: Connection) -> int | None:
    """The run of any connected worker. On SQLite, the project's lock shows that a run is active instead."""
    if db.dialect.name == "sqlite":
        return None
    query = select(workers.c.run_id).where(_is_present(db), _age(db) < SILENT_SECONDS)
    return next(iter(db.scalars(query).all()), None)


def open_run(db: Connection, run_id: int, budget: int, deadline: datetime | None) -> None:
    """Start a run's totals, and delete the workers and leases that earlier runs have left."""
    last_worker = db.scalar(select(func.max(tallies.c.last_worker))) or 0
    db.execute(workers.delete())
    leases.end(db)
    counts = {"budget": budget, "pool": budget, "pages": 0, "progress": 0, "last_worker": last_worker}
    db.execute(tallies.insert().values(run_id=run_id, deadline=deadline, **counts))


def register(db: Connection, run_id: int) -> int:
    count(db, run_id, last_worker=1, progress=1)
    worker_id = totals(db, run_id).last_worker
    db.execute(workers.insert().values(id=worker_id, run_id=run_id, seen=_clock(db)))
    return worker_id


def heartbeat(db: Connection, run_id: int, worker_id: int, idle_at: int | None) -> Mapping[int, int | None]:
    """Save a heartbeat, and deregister dead workers. Returns `idle_at` for each live one."""
    db.execute(workers.update().where(workers.c.id == worker_id).values(seen=_clock(db), idle_at=idle_at))
    is_dead = (_age(db) > SILENT_SECONDS) | ((_age(db) > ABSENT_SECONDS) & ~_is_present(db))
    for dead in db.scalars(select(workers.c.id).where(is_dead)).all():
        deregister(db, run_id, dead)
    return dict(db.execute(select(workers.c.id, workers.c.idle_at).order_by(workers.c.id)).all())


def deregister(db: Connection, run_id: int, worker_id: int) -> None:
    db.execute(workers.delete().where(workers.c.id == worker_id))
    leases.end(db, worker_id)
    count(db, run_id, progress=1)


def count(db: Connection, run_id: int, **more: int) -> None:
    sums = {name: tallies.c[name] + amount for name, amount in more.items()}
    db.execute(tallies.update().where(tallies.c.run_id == run_id).values(sums))


def totals(db: Connection, run_id: int) -> RunTotals:
    return RunTotals(*db.execute(select(tallies).where(tallies.c.run_id == run_id)).one())


def _clock(db: Connection) -> ColumnElement[float]:
    return literal(time.time()) if db.dialect.name == "sqlite" else func.unix_timestamp(func.now(6))


def _age(db: Connection) -> ColumnElement[float]:
    return _clock(db) - workers.c.seen


def _is_present(db: Connection) -> ColumnElement[bool]:
    if db.dialect.name == "sqlite":
        return true()
    return func.is_used_lock(worker_lock_name(workers.c.id)).is_not(None)
