"""The tables that say what the directory may hold, and what its index was made with."""

from sqlalchemy import Boolean, Column, ForeignKey, String

from bingo.store.columns import KEY, LONG_TEXT
from bingo.store.tables.core import table

# The private scopes that bingo.toml publishes.
published_scopes = table(
    "published_scopes",
    Column("name", String(300), primary_key=True),
    Column("is_indexed", Boolean, nullable=False),  # all of its documents are indexed
)

# Pages that an administrator has taken out of all topics, present and future.
rejections = table(
    "rejections",
    Column("document_id", KEY, ForeignKey("documents.id"), primary_key=True, autoincrement=False),
)

properties = table(
    "properties", Column("name", String(64), primary_key=True), Column("value", LONG_TEXT, nullable=False)
)
