"""Filtering and sorting by values. A page also has the values of the record that it is listed for."""

from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass
from datetime import date
from typing import Any

from sqlalchemy import ColumnElement, Connection, Select, exists, func, select, union_all

from bingo.store.search.details import RECORD_PAGES, has_records
from bingo.store.sql.statements import select_in
from bingo.store.tables.core import entries
from bingo.store.tables.portals import records
from bingo.store.tables.values import MAX_TEXT, field_values

SHORT_TEXT = func.substr(field_values.c.text, 1, MAX_TEXT)  # as TEXT, MySQL would group it on disk

_ID = entries.c.document_id


@dataclass(frozen=True)
class WantedValue:
    """A value fits if it has this text, or lies in one of the ranges."""

    folded: str
    numbers: tuple[float, float] | None = None
    days: tuple[date, date] | None = None

    def tests(self) -> Iterator[ColumnElement[bool]]:
        yield field_values.c.folded == self.folded
        if self.numbers:
            yield field_values.c.number.between(*self.numbers)
        if self.days:
            yield field_values.c.day.between(*self.days)


@dataclass(frozen=True)
class FieldFilter:
    names: tuple[str, ...]
    values: tuple[WantedValue, ...]
    excludes: bool = False

    def documents(self, db: Connection) -> Select[Any]:
        """Those with one of the values in one of the fields. Each test has an index, and so a query."""
        tests = [test for value in self.values for test in value.tests()]
        is_named = field_values.c.name.in_(self.names)
        fitting = (rows.where(is_named, test) for rows in owned(db) for test in tests)
        return select(union_all(*fitting).subquery().c.owner)


@dataclass(frozen=True)
class FieldOrder:
    """By a field's least value, or descending by its greatest. Documents without one come last."""

    names: tuple[str, ...]
    descending: bool = False

    def order(self, db: Connection) -> list[ColumnElement[Any]]:
        keys = self._keys(db)
        parts = ((key.is_(None), key.desc() if self.descending else key) for key in keys)
        return [each for part in parts for each in part]

    def sorted(self, db: Connection, ids: Collection[int]) -> list[int]:
        """Equal ones keep their order."""
        rows = {row[0]: row[1:] for row in select_in(db, select(_ID, *self._keys(db)), _ID, ids)}
        ordered = [id_ for id_ in ids if id_ in rows]
        for at in (1, 0):
            keys = {id_: rows[id_][at] for id_ in ordered if rows[id_][at] is not None}
            without = [id_ for id_ in ordered if id_ not in keys]
            ordered = sorted(keys, key=keys.__getitem__, reverse=self.descending) + without
        return ordered

    def _keys(self, db: Connection) -> list[ColumnElement[Any]]:
        extreme = func.max if self.descending else func.min
        return [value_of(db, _ID, self.names, extreme, each) for each in field_values.c["number", "folded"]]


def owned(db: Connection) -> list[Select[Any]]:
    """Queries on `field_values` for the `owner` of each row: its own document, and a record's page."""
    own = select(field_values.c.document_id.label("owner"))
    of_record = RECORD_PAGES.join(field_values, field_values.c.document_id == records.c.document_id)
    return [own, of_record.with_only_columns(records.c.page_id.label("owner"))] if has_records(db) else [own]


def value_of(
    db: Connection,
    id_: ColumnElement[int],
    names: Collection[str],
    extreme: Callable[..., ColumnElement[Any]],
    column: ColumnElement[Any],
) -> ColumnElement[Any]:
    """A document's least or greatest value of a field."""
    # The empty suffix keeps the engine from going through the index by name.
    is_named = field_values.c.name.concat("").in_(names)
    own = (rows.where(rows.selected_columns.owner == id_, is_named) for rows in owned(db))
    found = (rows.with_only_columns(extreme(column)).correlate(id_.table).scalar_subquery() for rows in own)
    return func.coalesce(*found, None)


def known_names(db: Connection, names: Iterable[str]) -> tuple[str, ...]:
    """Those that are a field of some document."""
    return tuple(name for name in names if db.scalar(select(exists().where(field_values.c.name == name))))


def completions(db: Connection, names: Collection[str], folded: str, limit: int) -> list[str]:
    """The commonest values of these fields that begin so."""
    value = field_values.c
    query = select(func.min(SHORT_TEXT)).where(
        value.name.in_(names), value.folded.startswith(folded, autoescape=True)
    )
    return list(
        db.scalars(query.group_by(value.folded).order_by(func.count().desc(), value.folded).limit(limit))
    )
