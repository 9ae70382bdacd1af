"""The table for models that are too large for one statement to MySQL."""

from sqlalchemy import Column, ForeignKey, Integer

from bingo.store.columns import LONG_BYTES
from bingo.store.tables.core import table

model_parts = table(
    "model_parts",
    Column("model_id", Integer, ForeignKey("models.id", ondelete="CASCADE"), primary_key=True),
    Column("number", Integer, primary_key=True, autoincrement=False),  # from 1; part 0 is models.data
    Column("data", LONG_BYTES, nullable=False),
)
