"""Hosts, and when each may be asked again."""

from collections.abc import Iterable, Mapping

from sqlalchemy import Connection, select

from bingo.store.statements import upsert
from bingo.store.tables import hosts
from bingo.urls import key


def add(db: Connection, names: Iterable[str]) -> None:
    upsert(db, hosts, [{"id": key(name), "name": name[:300]} for name in set(names)])


def let_rest(db: Connection, until: Mapping[str, float]) -> None:
    rows = [{"id": key(name), "name": name[:300], "rests_until": time} for name, time in until.items()]
    upsert(db, hosts, rows, ["rests_until"])


def rests_until(db: Connection, name: str) -> float:
    return db.scalar(select(hosts.c.rests_until).where(hosts.c.id == key(name))) or 0.0
