"""The index of values."""

import sqlalchemy as sa
from alembic import op

from bingo.store.columns import KEY, table_options
from bingo.store.search import value_index

revision = "0010"
down_revision = "0009"

_BATCH = 500
_DOCUMENTS = sa.table("documents", sa.column("id"), sa.column("values", sa.JSON))
_ENTRIES = sa.table("entries", sa.column("id"), sa.column("document_id"))


def upgrade() -> None:
    op.create_table(
        "field_values",
        sa.Column("document_id", KEY, sa.ForeignKey("documents.id"), primary_key=True, autoincrement=False),
        sa.Column("name", sa.String(60), primary_key=True),
        sa.Column("folded", sa.String(200), primary_key=True),
        sa.Column("text", sa.Text, nullable=False),
        sa.Column("number", sa.Double),
        sa.Column("day", sa.Date),
        sa.Index("field_values_by_text", "name", "folded"),
        sa.Index("field_values_by_number", "name", "number", sqlite_where=sa.text("number IS NOT NULL")),
        sa.Index("field_values_by_day", "name", "day", sqlite_where=sa.text("day IS NOT NULL")),
        sqlite_with_rowid=False,
        **table_options(),
    )
    _index_values()


def _index_values() -> None:
    db, values, last = op.get_bind(), _DOCUMENTS.c["values"], 0
    query = sa.select(_ENTRIES.c.id, _ENTRIES.c.document_id, values).order_by(_ENTRIES.c.id).limit(_BATCH)
    query = query.join_from(_ENTRIES, _DOCUMENTS, _DOCUMENTS.c.id == _ENTRIES.c.document_id)
    while rows := db.execute(query.where(_ENTRIES.c.id > last, values.is_not(None))).all():
        value_index.replace(db, {id_: found for _, id_, found in rows}, indexed=())
        last = rows[-1][0]
