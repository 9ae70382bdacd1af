"""The tables of the Deep Web. A portal is keyed by the hash of its form's identity."""

from sqlalchemy import JSON, Boolean, Column, Double, ForeignKey, Index, Integer, String, Table, Text

from bingo.store.columns import KEY, LONG_BYTES, LONG_TEXT, TIME, table_options
from bingo.store.tables.core import hashed_id, metadata, table


def _portal_id(*, primary_key: bool = True) -> Column[int]:
    return Column("portal_id", KEY, ForeignKey("portals.id"), primary_key=primary_key, nullable=False)


portals = table(
    "portals",
    hashed_id(),
    Column("name", String(100), nullable=False, unique=True),
    Column("found_at", TIME, nullable=False),
    Column("service", LONG_TEXT, nullable=False),
    Column("searchable", Boolean, nullable=False),
    Column("reason", Text, nullable=False),
    Column("page_id", KEY, nullable=False),
    Column("invited", Boolean, nullable=False),
    Column("decision", String(12)),
    Column("edits", JSON, nullable=False),
    Column("renames", JSON, nullable=False),
    Column("echoes", JSON, nullable=False),
    Column("mapped", String(32)),
    Column("off_topic_for", Integer),
    Column("suspended", Text),
    Column("problem", Text),
    Column("unwrapped", Text),
    Column("requests", Integer, nullable=False),
    Column("field_types", JSON),  # the name and type of each field's value
    Column("varying", JSON),  # the fields that differ with the query
)

portal_topics = table(
    "portal_topics",
    _portal_id(),
    Column("topic_id", Integer, ForeignKey("topics.id", ondelete="CASCADE"), primary_key=True),
)

portal_queries = table(
    "portal_queries",
    _portal_id(),
    Column("id", KEY, primary_key=True, autoincrement=False),
    Column("progress", JSON, nullable=False),
    Column("asked_at", TIME, nullable=False),
)

portal_samples = table(
    "portal_samples",
    _portal_id(),
    Column(
        "number", Integer, primary_key=True, autoincrement=False
    ),  # 0: the page without results; below: records' own
    Column("query", JSON, nullable=False),
    Column("compressed", LONG_BYTES, nullable=False),
)

wrappers = table(
    "wrappers",
    Column("id", Integer, primary_key=True),
    _portal_id(primary_key=False),
    Column("made_at", TIME, nullable=False),
    Column("labelled", Boolean, nullable=False),
    Column("cause", Text, nullable=False),
    Column("data", LONG_TEXT, nullable=False),
    Column("kind", String(12), nullable=False, server_default="results"),
    Index("wrappers_by_portal", "portal_id", "id"),
)

records = table(
    "records",
    Column("document_id", KEY, ForeignKey("documents.id"), primary_key=True, autoincrement=False),
    _portal_id(primary_key=False),
    Column("wrapper_id", Integer, nullable=False),  # 0: one that was induced for a single call
    Column("fields", JSON, nullable=False),
    Column("listed_under", JSON, nullable=False),  # ids of the topics whose menu options found it
    Column("page_id", KEY),  # of the URL that it points to
    Column("listed", JSON(none_as_null=True)),  # the fields of the result page, if there are details
    Column("details", JSON(none_as_null=True)),  # the fields of its own page
    Column("title_key", KEY),
    Column("checked_at", Double, nullable=False, server_default="0"),  # seconds since the epoch
    Column("misses", Integer, nullable=False, server_default="0"),
    Column("page_state", String(12)),
    Column("page_wrapper_id", Integer, nullable=False, server_default="0"),
    Column("page_read_at", Double, nullable=False, server_default="0"),
    Index("records_by_portal", "portal_id"),
    Index("records_by_page", "page_id"),
    Index("records_by_title", "title_key"),
)

# Which query gave which record.
record_hits = Table(
    "record_hits",
    metadata,
    Column("query_id", KEY, primary_key=True, autoincrement=False),  # of the portal and the query
    Column("document_id", KEY, ForeignKey("records.document_id", ondelete="CASCADE"), primary_key=True),
    Column("round", Integer, nullable=False),  # the last time that the query gave it
    Column("digest", KEY, nullable=False),  # of the fields that it had then
    Column("is_missed", Boolean, nullable=False),
    Index("record_hits_by_record", "document_id"),
    sqlite_with_rowid=False,
    **table_options(),
)

ontology_index = table(
    "ontology_index",
    _portal_id(primary_key=False),
    Column("id", Integer, primary_key=True),
    Column("word", Text, nullable=False),
    Column("kind", String(12), nullable=False),
    Column("other", Text, nullable=False),
    Column("weight", Double, nullable=False),
    Index("ontology_index_by_portal", "portal_id"),
)

portal_matches = table(
    "portal_matches",
    _portal_id(primary_key=False),
    Column("id", Integer, primary_key=True),
    Column("term", Text, nullable=False),
    Column("parameter", String(100), nullable=False),
    Column("value", Text),
    Column("weight", Double, nullable=False),
    Column("how", Text, nullable=False),
    Index("portal_matches_by_portal", "portal_id"),
)
