"""Key-value facts about the database, such as which analyzer built its index."""

import json
from typing import Any

from sqlalchemy import Connection, select

from bingo.store.sql.statements import upsert
from bingo.store.tables.publishing import properties


def get(db: Connection, name: str) -> Any:
    return json.loads(db.scalar(select(properties.c.value).where(properties.c.name == name)) or "null")


def names(db: Connection, prefix: str) -> list[str]:
    """Those that begin with the prefix, without it."""
    query = select(properties.c.name).where(properties.c.name.startswith(prefix))
    return sorted(name.removeprefix(prefix) for name in db.scalars(query))


def put(db: Connection, name: str, value: object) -> None:
    upsert(db, properties, [{"name": name, "value": json.dumps(value)}], ["value"])
