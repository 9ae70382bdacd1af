"""The tables of the link crawl and the directory.

Hosts, URLs and documents are keyed by `bingo.model.urls.key`, so a page has its URL's id. On MySQL,
the tables with a `HASH` key have that as a unique one, and an invisible primary key that counts up.
"""

from sqlalchemy import (
    JSON,
    BigInteger,
    Boolean,
    Column,
    Date,
    Double,
    ForeignKey,
    Index,
    Integer,
    String,
    Text,
)
from sqlalchemy.schema import MetaData, SchemaItem, Table

from bingo.store.columns import HASH, KEY, LONG_BYTES, LONG_TEXT, TIME, table_options

metadata = MetaData()


def table(name: str, *parts: SchemaItem, collation: str = "utf8mb4_bin") -> Table:
    return Table(name, metadata, *parts, **table_options(collation))


def hashed_id(kind: BigInteger = KEY) -> Column[int]:
    return Column("id", kind, primary_key=True, autoincrement=False)


runs = table(
    "runs",
    Column("id", Integer, primary_key=True),
    Column("started_at", TIME, nullable=False),
    Column("ended_at", TIME),
    Column("settings", JSON, nullable=False),
    Column("phase", String(20), nullable=False),
    Column("requests", Integer, nullable=False),
    Column("outcome", Text),
    Column("noted_at", TIME, nullable=False),  # a running crawl saves its progress every few seconds
    Column("wish", String(12), nullable=False),  # the administrator's RunCommand
    Column("warnings", JSON),  # those that cannot be derived from other tables
)

topics = table(
    "topics",
    Column("id", Integer, primary_key=True),
    Column("path", String(500), nullable=False, unique=True),
    Column("retired", Boolean, nullable=False),  # not in the settings; its corrections are kept for now
)

models = table(
    "models",
    Column("id", Integer, primary_key=True),
    Column("trained_at", TIME, nullable=False),
    Column("teaching", String(32), nullable=False),  # a digest of the labels and settings
    Column("phase", String(20), nullable=False),
    Column("pages", Integer, nullable=False),  # how many had been fetched
    Column("data", LONG_BYTES),  # kept for the latest few
)

hosts = table(
    "hosts",
    hashed_id(),
    Column("name", String(300), nullable=False),
    Column("rests_until", Double),  # when its delay ends, in seconds since the epoch
    Column("put_off_until", Double),  # suspended: its URLs wait in the frontier until then
    Column("put_off_reason", Text),
    Column("put_off_lasts", Boolean),  # beyond the run, since the host asked for it
    Column("leased_by", Integer),  # the only worker that may send it requests
    Index("hosts_by_worker", "leased_by"),
    Index("hosts_by_put_off", "put_off_until"),
)

urls = table(
    "urls",
    hashed_id(HASH),
    Column("url", Text, nullable=False),
    Column("host_id", KEY, ForeignKey("hosts.id"), nullable=False),
    Column("state", String(12), nullable=False),
    Column("source", String(12), nullable=False),
    Column("depth", Integer, nullable=False),
    Column("tunnel", Integer, nullable=False),
    Column("idle", Integer, nullable=False),
    Column("referrer_id", KEY),
    Column("found_at", TIME, nullable=False),
    Column("topic_id", Integer),
    Column("priority", Double, nullable=False),
    Column("attempts", Integer, nullable=False),
    Column("visited_at", TIME),
    Column("outcome", Text),
    Column("redirect_id", KEY),
    Column("retry_at", Double),  # seconds since the epoch; set if the obstacle may be temporary
    Index("urls_by_retry", "retry_at"),
    Index("urls_by_host", "host_id", "state"),
    Index("urls_by_topic", "state", "topic_id", "priority"),
)

# Each document with links has a number, in the order of arrival.
link_sources = table(
    "link_sources",
    Column("number", KEY, primary_key=True),
    Column("id", KEY, nullable=False, unique=True),
)

citations = Table(
    "citations",
    metadata,
    Column("source_number", KEY, primary_key=True, autoincrement=False),
    Column("target_id", KEY, primary_key=True, autoincrement=False),
    Column("anchor", Text, nullable=False),
    Column("context", Text, nullable=False),
    Column("volume", Integer, nullable=False),
    Index("citations_by_target", "volume", "target_id"),
    sqlite_with_rowid=False,
    **table_options(),
)

documents = table(
    "documents",
    hashed_id(HASH),
    Column("kind", String(12), nullable=False),
    Column("url", Text),
    Column("source", String(12), nullable=False),
    Column("media_type", String(100), nullable=False),
    Column("title", Text, nullable=False),
    Column("barrier", String(100)),
    Column("withheld", String(12)),  # why it is kept out of the directory, whatever its topic
    Column("original_id", KEY),  # of a copy
    Column("canonical_id", KEY),
    Column("gone_at", TIME),
    Column("first_seen_at", TIME, nullable=False),
    Column("fetched_at", TIME, nullable=False),
    Column("changed_at", TIME, nullable=False),  # when its content was first seen, or seen to have changed
    Column("modified_at", TIME, nullable=False),  # the server's date for that content, or else the same
    Column("run_id", Integer, ForeignKey("runs.id")),
    Column("request", Integer, nullable=False),  # its number in the run
    Column("model_id", Integer, nullable=False),  # that filed it last; 0: none yet
    Column("relevance", JSON),  # confidences by topic id, less the negligible ones
    Column("private_scope", String(300)),  # the host whose credentials it took, or FILES; null: public
    Column("noarchive", Boolean),
    Column("max_snippet", Integer),
    Column("unavailable_after", TIME),
    Column("language", String(2)),
    Column("published", Date),
    Column("values", JSON(none_as_null=True)),  # what it says of itself; `c.values` would be a method
    Column("reader_version", Integer, nullable=False, server_default="0"),
    Column("corrected_title", Text),  # the administrator's, which the directory shows
    Index("documents_by_scope", "private_scope"),
    Index("documents_by_expiry", "unavailable_after"),
    Index("documents_by_time", "kind", "fetched_at"),
    Index("documents_by_model", "kind", "model_id"),
    Index("documents_by_original", "original_id"),
    Index("documents_by_run", "run_id", "request"),
)

texts = table(
    "texts",
    Column("document_id", HASH, ForeignKey("documents.id"), primary_key=True, autoincrement=False),
    Column("compressed", LONG_BYTES, nullable=False),
    Column("sections", JSON(none_as_null=True)),  # pairs of a position in the text and its anchor
)

examples = table(
    "examples",
    Column("topic_id", Integer, ForeignKey("topics.id"), primary_key=True),
    Column("document_id", KEY, ForeignKey("documents.id"), primary_key=True),
    Column("origin", String(12), primary_key=True),
    Column("positive", Boolean, nullable=False),
    Column("value", Double),  # an archetype's confidence or authority when it was chosen
    Index("examples_by_document", "document_id"),
)

filings = table(
    "filings",
    Column("document_id", KEY, ForeignKey("documents.id"), primary_key=True),
    Column("hierarchy_id", Integer, primary_key=True),  # its top topic's id; 0: the main one
    Column("topic_id", Integer, ForeignKey("topics.id"), nullable=False),
    Column("confidence", Double, nullable=False),
    Column("authority", Double, nullable=False),
    Index("filings_by_topic", "topic_id", "confidence"),
)

# The directory's text. Its full-text indexes differ by engine, and are defined only in the migration.
entries = table(
    "entries",
    Column("id", Integer, primary_key=True),  # full-text indexes want ids that grow
    Column("document_id", KEY, ForeignKey("documents.id"), nullable=False, unique=True),
    Column("title", Text, nullable=False),
    Column("text", LONG_TEXT, nullable=False),
    Column("terms", LONG_TEXT, nullable=False),
    collation="utf8mb4_unicode_ci",
)
