"""Bulk statements in both dialects."""

import json
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from datetime import datetime
from functools import cache
from itertools import chain
from operator import itemgetter
from typing import Any, TypeVar

from sqlalchemy import (
    ColumnElement,
    Connection,
    Insert,
    Integer,
    Row,
    Select,
    Table,
    bindparam,
    false,
    func,
    literal,
    select,
)
from sqlalchemy.dialects import mysql, sqlite
from sqlalchemy.types import NullType

Values = Mapping[str, Any]
Plain = tuple[float | str | None, ...]
T = TypeVar("T")

_JOINED_ROWS = 200
_LISTED_IDS = 5000
_LISTED = select(func.json_each(bindparam("_values")).table_valued("value").c.value)


def upsert(db: Connection, table: Table, rows: Sequence[Values], replace: Collection[str] = ()) -> None:
    """Insert rows. Where one exists, only the columns in `replace` change."""
    if rows:
        db.execute(_upsert(db.dialect.name, table, tuple(replace)), rows)


def insert_plain(db: Connection, table: Table, rows: Sequence[Plain]) -> None:
    """Insert whole rows, and skip those that exist. It bypasses SQLAlchemy, so values are not converted."""
    if rows:
        ordered = list(rows) if db.dialect.name == "sqlite" else sorted(rows, key=_first)  # against deadlocks
        db.exec_driver_sql(_insertion(db.dialect.name, table, 1), ordered)


def _first(row: Plain) -> float | str:
    return row[0] or 0


def plain_time(time: datetime) -> str:
    """As SQLAlchemy writes it."""
    return time.isoformat(" ", "microseconds")


def insert_joined(db: Connection, table: Table, rows: Sequence[Plain]) -> None:
    """Like `insert_plain`, with many rows per statement, since FTS5 flushes its buffer after each one.

    Other tables get slower, since SQLite journals such a statement. PyMySQL joins the rows by itself.
    """
    if db.dialect.name != "sqlite":
        insert_plain(db, table, rows)
        return
    for chunk in chunks(rows, _JOINED_ROWS):
        db.exec_driver_sql(_insertion("sqlite", table, len(chunk)), tuple(chain.from_iterable(chunk)))


def _insertion(dialect: str, table: Table, rows: int) -> str:
    key = next(iter(table.primary_key)).name
    mark = "?" if dialect == "sqlite" else "%s"
    skip = "CONFLICT DO NOTHING" if dialect == "sqlite" else f"DUPLICATE KEY UPDATE {key} = {key}"
    row = f"({', '.join([mark] * len(table.c))})"
    return f"INSERT INTO {table.name} VALUES {', '.join([row] * rows)} ON {skip}"


@cache
def _upsert(dialect: str, table: Table, replace: tuple[str, ...]) -> Insert:
    if dialect == "sqlite":
        lite = sqlite.insert(table)
        changes = {name: lite.excluded[name] for name in replace}
        return lite.on_conflict_do_update(set_=changes) if changes else lite.on_conflict_do_nothing()
    my = mysql.insert(table)
    unchanged = {column.name: column for column in table.primary_key}
    return my.on_duplicate_key_update({name: my.inserted[name] for name in replace} or unchanged)


def update_by_id(db: Connection, table: Table, rows: Mapping[int, Values]) -> None:
    """All rows name the same columns."""
    if db.dialect.name != "sqlite":
        for chunk in chunks(sorted(rows.items()), _JOINED_ROWS):
            _update_joined(db, table, chunk)
    elif rows:
        names = list(next(iter(rows.values())))
        changes = ", ".join(f"`{name}` = ?" for name in names)
        plain = zip(*_encoded(db, table, names, rows.values()), rows, strict=True)
        db.exec_driver_sql(f"UPDATE {table.name} SET {changes} WHERE id = ?", list(plain))


def _encoded(
    db: Connection, table: Table, names: Sequence[str], rows: Collection[Values]
) -> Iterator[Iterable[Any]]:
    """Each column's values as the driver takes them. SQLAlchemy takes far longer, row by row."""
    for name in names:
        values = map(itemgetter(name), rows)
        encode = table.c[name].type.dialect_impl(db.dialect).bind_processor(db.dialect)
        yield map(encode, values) if encode else values


def _update_joined(db: Connection, table: Table, rows: Sequence[tuple[int, Values]]) -> None:
    """Update all rows in one statement. PyMySQL would make a round trip for each."""
    names = list(rows[0][1])
    first = ", ".join(f"%s AS `{name}`" for name in ("id", *names))
    given = f"SELECT {first}" + f" UNION ALL SELECT %s{', %s' * len(names)}" * (len(rows) - 1)
    changes = ", ".join(f"kept.`{name}` = given.`{name}`" for name in names)
    by_id = dict(rows)
    values = zip(by_id, *_encoded(db, table, names, by_id.values()), strict=True)
    joined = f"({given}) AS given STRAIGHT_JOIN {table.name} AS kept ON kept.id = given.id"
    db.exec_driver_sql(f"UPDATE {joined} SET {changes}", tuple(chain.from_iterable(values)))


def update_in(db: Connection, column: ColumnElement[T], values: Collection[T], /, **changes: object) -> None:
    """Update the rows whose `column` is one of any number of values."""
    for chunk in chunks(values):
        db.execute(column.table.update().where(column.in_(chunk)).values(changes))


def delete_in(db: Connection, column: ColumnElement[T], values: Collection[T]) -> None:
    for chunk in chunks(values):
        db.execute(column.table.delete().where(column.in_(chunk)))


def chunks(values: Collection[T], size: int = 900) -> Iterator[list[T]]:
    items = list(values)
    return (items[start : start + size] for start in range(0, len(items), size))


def select_in(
    db: Connection, query: Select[*tuple[Any, ...]], column: ColumnElement[T], values: Collection[T]
) -> Iterator[Row[*tuple[Any, ...]]]:
    """The rows whose `column` is one of any number of values."""
    if not values:
        return
    if db.dialect.name == "sqlite" and isinstance(column.type, Integer):
        query, listed = query.where(column.in_(_LISTED)), list(values)
        for chunk in chunks(listed, _LISTED_IDS):
            yield from db.execute(query, {"_values": json.dumps(chunk)}).all()
        return
    query = query.where(column.in_(bindparam("_values", expanding=True)))
    for chunk in chunks(values):
        yield from db.execute(query, {"_values": chunk}).all()


def among(db: Connection, column: ColumnElement[int], ids: Collection[int]) -> ColumnElement[bool]:
    """Like `in_`, with one parameter for any number of ids. SQLAlchemy takes milliseconds for a thousand."""
    if db.dialect.name == "sqlite":
        return column.in_(select(func.json_each(json.dumps(sorted(ids))).table_valued("value").c.value))
    return column.bool_op("IN")(literal(tuple(ids), NullType())) if ids else false()
