"""The index of the directory's values."""

from sqlalchemy import Column, Date, Double, ForeignKey, Index, String, Table, Text, text

from bingo.store.columns import KEY, table_options
from bingo.store.tables.core import metadata

MAX_NAME = 60
MAX_TEXT = 200

# A row for each value, and for each item of a list. Only documents with an entry have rows.
field_values = Table(
    "field_values",
    metadata,
    Column("document_id", KEY, ForeignKey("documents.id"), primary_key=True, autoincrement=False),
    Column("name", String(MAX_NAME), primary_key=True),
    Column("folded", String(MAX_TEXT), primary_key=True),  # by `bingo.model.values.folded`
    Column("text", Text, nullable=False),  # as it is shown
    Column("number", Double),  # of a number or a price
    Column("day", Date),
    Index("field_values_by_text", "name", "folded"),
    Index("field_values_by_number", "name", "number", sqlite_where=text("number IS NOT NULL")),
    Index("field_values_by_day", "name", "day", sqlite_where=text("day IS NOT NULL")),
    sqlite_with_rowid=False,  # so that each index also holds the document's id
    **table_options(),
)
