"""Counting the documents that pass some filters, or that have some ids, by their properties."""

from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

from sqlalchemy import ColumnElement, Connection, Select, case, func, select, union_all

from bingo.model.document import DocumentKind
from bingo.store.search import fields
from bingo.store.search.filters import HOST, Filters, year_of
from bingo.store.search.queries import filtered
from bingo.store.sql import statements
from bingo.store.tables.core import documents, entries, filings, topics
from bingo.store.tables.values import field_values

MAX_VALUES = 5000  # the commonest, of all fields together

Among = Filters | Collection[int]

_ROWS = 5000
_ID = entries.c.document_id


@dataclass(frozen=True)
class PropertyCounts:
    """None stands for what is not known."""

    hosts: Counter[str | None]
    media_types: Counter[str | None]  # of pages; None for records
    languages: Counter[str | None]
    years: Counter[float | None]


def by_topic(db: Connection, among: Among) -> dict[str, int]:
    """How many are filed right under each topic."""
    query = select(filings.c.topic_id, func.count()).group_by(filings.c.topic_id)
    query = _restricted(db, query, filings.c.document_id, among)
    paths = dict(db.execute(select(topics.c.id, topics.c.path)).all())
    return {paths[id_]: number for id_, number in db.execute(query) if id_ in paths}


def by_properties(db: Connection, among: Among) -> PropertyCounts:
    """Counted here: the engines are slower at grouping, and would need a pass for each property."""
    host = case((documents.c.url.startswith("http"), HOST))
    media_type = case((documents.c.kind == DocumentKind.PAGE, documents.c.media_type))
    query = _restricted(
        db, select(host, media_type, documents.c.language, year_of(db)), documents.c.id, among
    )
    counts = [Counter[Any]() for _ in query.selected_columns]
    for rows in db.execute(query).partitions(_ROWS):
        for counter, column in zip(counts, zip(*rows, strict=True), strict=True):
            counter.update(column)
    return PropertyCounts(*counts)


def by_value(db: Connection, among: Among) -> list[tuple[str, str, int]]:
    """Names and values with their counts, the commonest first. Days are left to the count by year."""
    parts = [
        _restricted(db, rows, rows.selected_columns.owner, among)
        .add_columns(field_values.c.name, field_values.c.folded, fields.SHORT_TEXT.label("text"))
        .where(field_values.c.day.is_(None))
        for rows in fields.owned(db)
    ]
    value = union_all(*parts).subquery().c
    count = func.count(value.owner.distinct() if len(parts) > 1 else value.owner).label("documents")
    query = select(value.name, func.min(value.text), count).group_by(value.name, value.folded)
    rows = db.execute(query.order_by(count.desc(), value.name, value.folded).limit(MAX_VALUES)).all()
    return [(name, text, number) for name, text, number in rows]


def _restricted(
    db: Connection, query: Select[*tuple[Any, ...]], id_: ColumnElement[int], among: Among
) -> Select[*tuple[Any, ...]]:
    if isinstance(among, Filters):
        return filtered(db, query.join(entries, id_ == _ID), among)
    return query.where(statements.among(db, id_, among))
