"""The tables of readers' feedback, of the log of changes and of vectors."""

from sqlalchemy import Column, ForeignKey, Index, Integer, LargeBinary, String, Table, Text

from bingo.store.columns import KEY, TIME, table_options
from bingo.store.tables.core import documents, metadata, table, urls

Index("documents_by_change", documents.c.changed_at)  # for what is new
# For a page's predecessors, whose links may lead there through a redirect.
Index("urls_by_redirect", urls.c.redirect_id, sqlite_where=urls.c.redirect_id.is_not(None))

feedback = table(
    "feedback",
    Column("id", Integer, primary_key=True),
    Column("kind", String(12), nullable=False),
    Column("state", String(12), nullable=False),
    Column("given_at", TIME, nullable=False),
    Column("document_id", KEY),  # no foreign key: the document may be pruned
    Column("url", Text),
    Column("topic", Text),
    Column("better_topic", Text),
    Column("comment", Text, nullable=False),
    Index("feedback_by_state", "state", "document_id"),
)

# A line for each time that a document entered the directory, left it, or got another text or topic.
changes = table(
    "changes",
    Column("id", KEY, primary_key=True),
    Column("document_id", KEY, nullable=False),  # it outlives the document
    Column("noted_at", TIME, nullable=False),
    Index("changes_by_time", "noted_at"),
)

vectors = Table(
    "vectors",
    metadata,
    Column("id", KEY, primary_key=True),  # never used again, so that an index in memory can follow
    Column("document_id", KEY, ForeignKey("documents.id"), nullable=False, unique=True),
    Column("vector", LargeBinary, nullable=False),  # little-endian floats of 16 bits
    sqlite_autoincrement=True,
    **table_options(),
)
