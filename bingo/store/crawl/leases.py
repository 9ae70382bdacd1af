"""Host leases: only the worker that holds one may send requests to that host."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from sqlalchemy import Connection, Select, func, select

from bingo.store.sql.statements import chunks, update_in
from bingo.store.tables.core import hosts


@dataclass(frozen=True)
class Lease:
    host_id: int
    host: str
    rests_until: float | None


def take(db: Connection, worker_id: int, part: int, parts: int) -> Sequence[Lease]:
    """Lease the free hosts of one partition. Rows that another transaction has locked are skipped."""
    free = select(hosts.c.id, hosts.c.name, hosts.c.rests_until).where(hosts.c.leased_by.is_(None))
    rows = db.execute(free.where(func.abs(hosts.c.id % parts) == part).with_for_update(skip_locked=True))
    taken = [Lease(*row) for row in rows]
    update_in(db, hosts.c.id, [lease.host_id for lease in taken], leased_by=worker_id)
    return taken


def give_back(db: Connection, worker_id: int, host_ids: Collection[int]) -> None:
    release = hosts.update().where(hosts.c.leased_by == worker_id).values(leased_by=None)
    for chunk in chunks(host_ids):
        db.execute(release.where(hosts.c.id.in_(chunk)))


def end(db: Connection, worker_id: int | None = None) -> None:
    """End all leases of one worker, or of every worker."""
    whose = hosts.c.leased_by.is_not(None) if worker_id is None else hosts.c.leased_by == worker_id
    db.execute(hosts.update().where(whose).values(leased_by=None))


def held_by(worker_id: int) -> Select[int]:
    return select(hosts.c.id).where(hosts.c.leased_by == worker_id)
