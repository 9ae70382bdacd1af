"""Hosts, with their delays and suspensions."""

import time
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from operator import itemgetter

from sqlalchemy import Connection, Select, select

from bingo.model.urls import key
from bingo.store.sql.statements import select_in, upsert
from bingo.store.tables.core import hosts


@dataclass(frozen=True)
class Suspension:
    until: float  # seconds since the epoch
    reason: str
    lasts: bool = False  # beyond this run


def add(db: Connection, names: Iterable[str]) -> None:
    """Only missing hosts are written, since writing a known row would lock it against other workers."""
    named = {key(name): name for name in set(names)}
    known = {id_ for (id_,) in select_in(db, select(hosts.c.id), hosts.c.id, named)}
    upsert(db, hosts, [{"id": id_, "name": named[id_][:300]} for id_ in sorted(named.keys() - known)])


def save_waits(db: Connection, until: Mapping[str, float]) -> None:
    rows = [{"id": key(name), "name": name[:300], "rests_until": end} for name, end in until.items()]
    upsert(db, hosts, sorted(rows, key=itemgetter("id")), ["rests_until"])


def availability(db: Connection, name: str) -> tuple[float, Suspension | None]:
    """When a host's delay ends, and its suspension if it has one."""
    row = db.execute(select(hosts).where(hosts.c.id == key(name))).first()
    if row is None:
        return 0.0, None
    suspension = Suspension(row.put_off_until, row.put_off_reason, row.put_off_lasts)
    return row.rests_until or 0.0, suspension if (row.put_off_until or 0) > time.time() else None


def suspend(db: Connection, name: str, how: Suspension) -> None:
    values = {f"put_off_{field}": value for field, value in vars(how).items()}
    upsert(db, hosts, [{"id": key(name), "name": name[:300], **values}], values)


def lift_suspensions(db: Connection) -> None:
    """As a run starts, lift all suspensions except those that the host itself asked for."""
    for_one_run = hosts.c.put_off_lasts.is_(False)
    db.execute(hosts.update().where(for_one_run).values(put_off_until=None, put_off_lasts=None))


def suspended_ids() -> Select[int]:
    return select(hosts.c.id).where(hosts.c.put_off_until > time.time())


def reasons(db: Connection, limit: int) -> dict[str, str]:
    """Why each suspended host is suspended."""
    query = select(hosts.c.name, hosts.c.put_off_reason).where(hosts.c.put_off_until > time.time())
    return dict(db.execute(query.order_by(hosts.c.name).limit(limit)).all())
