"""Records with values and details, and the queries that gave them."""

from collections.abc import Sequence
from datetime import UTC, datetime, time
from typing import Any

import sqlalchemy as sa
from alembic import op

from bingo.model.field_schema import FieldSchema
from bingo.model.values import own_day
from bingo.store.columns import KEY, TIME, table_options
from bingo.store.portals.portal_records import title_key
from bingo.store.search import value_index
from portal_wrapping.service import Service

revision = "0011"
down_revision = "0010"

_BATCH = 500
_SAMPLE = 1000
_RECORDS = """
    SELECT r.document_id, p.name AS portal, d.url, d.title, r.fields,
           coalesce(d.`values`, '{}') AS `values`, d.published
    FROM records r JOIN portals p ON p.id = r.portal_id JOIN documents d ON d.id = r.document_id
    WHERE d.withheld IS NULL
      AND (d.private_scope IS NULL OR d.private_scope IN (SELECT name FROM published_scopes))"""
_VALUES = "SELECT document_id, name, text, folded, number, day FROM field_values"

_portals = sa.table("portals", sa.column("id"), sa.column("service"), sa.column("field_types", sa.JSON))
_records = sa.table(
    "records",
    *map(sa.column, ("document_id", "portal_id", "title_key", "checked_at")),
    sa.column("fields", sa.JSON),
)
_documents = sa.table(
    "documents",
    sa.column("id"),
    sa.column("values", sa.JSON),
    sa.column("published", sa.Date),
    sa.column("fetched_at", TIME),
    sa.column("modified_at", TIME),
)
_entries = sa.table("entries", sa.column("document_id"))


def upgrade() -> None:
    _add_tables()
    for name, query in {"bingo_records": _RECORDS, "bingo_values": _VALUES}.items():
        op.execute(f"DROP VIEW IF EXISTS {name}")
        op.execute(f"CREATE VIEW {name} AS {query}")
    for portal_id, service in op.get_bind().execute(sa.select(_portals.c.id, _portals.c.service)).all():
        _type_records(portal_id, Service.from_json(service))


def _add_tables() -> None:
    op.add_column("portals", sa.Column("field_types", sa.JSON))
    op.add_column("portals", sa.Column("varying", sa.JSON))
    op.add_column("wrappers", sa.Column("kind", sa.String(12), nullable=False, server_default="results"))
    columns: list[sa.Column[Any]] = [
        sa.Column("listed", sa.JSON),
        sa.Column("details", sa.JSON),
        sa.Column("title_key", KEY),
        sa.Column("checked_at", sa.Double, nullable=False, server_default="0"),
        sa.Column("misses", sa.Integer, nullable=False, server_default="0"),
        sa.Column("page_state", sa.String(12)),
        sa.Column("page_wrapper_id", sa.Integer, nullable=False, server_default="0"),
        sa.Column("page_read_at", sa.Double, nullable=False, server_default="0"),
    ]
    for column in columns:
        op.add_column("records", column)
    op.create_index("records_by_title", "records", ["title_key"])
    op.create_table(
        "record_hits",
        sa.Column("query_id", KEY, primary_key=True, autoincrement=False),
        sa.Column(
            "document_id", KEY, sa.ForeignKey("records.document_id", ondelete="CASCADE"), primary_key=True
        ),
        sa.Column("round", sa.Integer, nullable=False),
        sa.Column("digest", KEY, nullable=False),
        sa.Column("is_missed", sa.Boolean, nullable=False),
        sa.Index("record_hits_by_record", "document_id"),
        sqlite_with_rowid=False,
        **table_options(),
    )


def _type_records(portal_id: int, service: Service) -> None:
    db, id_ = op.get_bind(), _records.c.document_id
    ids = db.scalars(sa.select(id_).where(_records.c.portal_id == portal_id).order_by(id_)).all()
    if ids:
        sample = db.scalars(sa.select(_records.c.fields).where(id_.in_(ids[:_SAMPLE]))).all()
        schema = FieldSchema().revised(sample, service)
        db.execute(_portals.update().where(_portals.c.id == portal_id).values(field_types=schema.to_json()))
        for start in range(0, len(ids), _BATCH):
            _type_some(portal_id, ids[start : start + _BATCH], schema)


def _type_some(portal_id: int, ids: Sequence[int], schema: FieldSchema) -> None:
    db, given = op.get_bind(), sa.bindparam("_id", type_=KEY)
    query = sa.select(_documents.c.id, _records.c.fields, _documents.c.fetched_at, _documents.c.modified_at)
    rows = db.execute(query.where(_documents.c.id == _records.c.document_id, _documents.c.id.in_(ids))).all()
    values = {row.id: schema.values(row.fields) for row in rows}
    documents, records = [], []
    for id_, fields, fetched_at, modified_at in rows:
        day = own_day(values[id_])
        own = datetime.combine(day, time.min) if day and day.year >= 1990 else modified_at
        documents.append(
            {"_id": id_, "values": values[id_], "published": day, "modified_at": min(own, modified_at)}
        )
        checked_at = fetched_at.replace(tzinfo=UTC).timestamp()
        records.append({"_id": id_, "title_key": title_key(portal_id, fields), "checked_at": checked_at})
    db.execute(_documents.update().where(_documents.c.id == given), documents)
    db.execute(_records.update().where(_records.c.document_id == given), records)
    listed = db.scalars(sa.select(_entries.c.document_id).where(_entries.c.document_id.in_(ids))).all()
    value_index.replace(db, {id_: values[id_] for id_ in listed}, listed)
