"""The link crawl and the directory."""

import sqlalchemy as sa
from alembic import op

from bingo.store.columns import KEY, LONG_BYTES, LONG_TEXT, TIME, table_options

revision = "0001"
down_revision = None


def upgrade() -> None:
    op.create_table(
        "runs",
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column("started_at", TIME, nullable=False),
        sa.Column("ended_at", TIME),
        sa.Column("settings", sa.JSON, nullable=False),
        sa.Column("phase", sa.String(20), nullable=False),
        sa.Column("requests", sa.Integer, nullable=False),
        sa.Column("outcome", sa.Text),
        sa.Column("noted_at", TIME, nullable=False),
        sa.Column("wish", sa.String(12), nullable=False),
        **table_options(),
    )
    op.create_table(
        "topics",
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column("path", sa.String(500), nullable=False, unique=True),
        sa.Column("retired", sa.Boolean, nullable=False),
        **table_options(),
    )
    op.create_table(
        "models",
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column("trained_at", TIME, nullable=False),
        sa.Column("teaching", sa.String(32), nullable=False),
        sa.Column("phase", sa.String(20), nullable=False),
        sa.Column("pages", sa.Integer, nullable=False),
        sa.Column("data", LONG_BYTES),
        **table_options(),
    )
    op.create_table(
        "hosts",
        sa.Column("id", KEY, primary_key=True, autoincrement=False),
        sa.Column("name", sa.String(300), nullable=False),
        sa.Column("rests_until", sa.Double),
        sa.Column("put_off_until", sa.Double),
        sa.Column("put_off_reason", sa.Text),
        sa.Column("put_off_lasts", sa.Boolean),
        sa.Column("leased_by", sa.Integer),
        sa.Index("hosts_by_worker", "leased_by"),
        sa.Index("hosts_by_put_off", "put_off_until"),
        **table_options(),
    )
    op.create_table(
        "urls",
        sa.Column("id", KEY, primary_key=True, autoincrement=False),
        sa.Column("url", sa.Text, nullable=False),
        sa.Column("host_id", KEY, sa.ForeignKey("hosts.id"), nullable=False),
        sa.Column("state", sa.String(12), nullable=False),
        sa.Column("source", sa.String(12), nullable=False),
        sa.Column("depth", sa.Integer, nullable=False),
        sa.Column("tunnel", sa.Integer, nullable=False),
        sa.Column("idle", sa.Integer, nullable=False),
        sa.Column("referrer_id", KEY),
        sa.Column("found_at", TIME, nullable=False),
        sa.Column("topic_id", sa.Integer),
        sa.Column("priority", sa.Double, nullable=False),
        sa.Column("attempts", sa.Integer, nullable=False),
        sa.Column("visited_at", TIME),
        sa.Column("outcome", sa.Text),
        sa.Column("redirect_id", KEY),
        sa.Column("retry_at", sa.Double),
        sa.Index("urls_by_retry", "retry_at", sqlite_where=sa.text("retry_at IS NOT NULL")),
        sa.Index("urls_by_host", "host_id", "state", "priority"),
        sa.Index("urls_by_topic", "state", "topic_id", "priority"),
        **table_options(),
    )
    op.create_table(
        "links",
        sa.Column("source_id", KEY, primary_key=True, autoincrement=False),
        sa.Column("target_id", KEY, primary_key=True, autoincrement=False),
        sa.Column("anchor", sa.Text, nullable=False),
        sa.Column("context", sa.Text, nullable=False),
        sa.Column("volume", sa.Integer, nullable=False),
        sa.Index("links_by_target", "volume", "target_id"),
        sqlite_with_rowid=False,
        **table_options(),
    )
    op.create_table(
        "volumes", sa.Column("id", sa.Integer, primary_key=True, autoincrement=False), **table_options()
    )
    op.create_table(
        "documents",
        sa.Column("id", KEY, primary_key=True, autoincrement=False),
        sa.Column("kind", sa.String(12), nullable=False),
        sa.Column("url", sa.Text),
        sa.Column("source", sa.String(12), nullable=False),
        sa.Column("media_type", sa.String(100), nullable=False),
        sa.Column("title", sa.Text, nullable=False),
        sa.Column("barrier", sa.String(100)),
        sa.Column("withheld", sa.String(12)),
        sa.Column("original_id", KEY),
        sa.Column("canonical_id", KEY),
        sa.Column("gone_at", TIME),
        sa.Column("first_seen_at", TIME, nullable=False),
        sa.Column("fetched_at", TIME, nullable=False),
        sa.Column("changed_at", TIME, nullable=False),
        sa.Column("modified_at", TIME, nullable=False),
        sa.Column("run_id", sa.Integer, sa.ForeignKey("runs.id")),
        sa.Column("request", sa.Integer, nullable=False),
        sa.Column("model_id", sa.Integer, nullable=False),
        sa.Column("relevance", sa.JSON),
        sa.Index("documents_by_model", "kind", "model_id"),
        sa.Index("documents_by_original", "original_id", sqlite_where=sa.text("original_id IS NOT NULL")),
        sa.Index("documents_by_run", "run_id", "request"),
        sa.Index("documents_by_time", "kind", "fetched_at"),
        **table_options(),
    )
    op.create_table(
        "texts",
        sa.Column("document_id", KEY, sa.ForeignKey("documents.id"), primary_key=True, autoincrement=False),
        sa.Column("compressed", LONG_BYTES, nullable=False),
        **table_options(),
    )
    op.create_table(
        "examples",
        sa.Column("topic_id", sa.Integer, sa.ForeignKey("topics.id"), primary_key=True),
        sa.Column("document_id", KEY, sa.ForeignKey("documents.id"), primary_key=True),
        sa.Column("origin", sa.String(12), primary_key=True),
        sa.Column("positive", sa.Boolean, nullable=False),
        sa.Column("value", sa.Double),
        sa.Index("examples_by_document", "document_id"),
        **table_options(),
    )
    op.create_table(
        "filings",
        sa.Column("document_id", KEY, sa.ForeignKey("documents.id"), primary_key=True),
        sa.Column("hierarchy_id", sa.Integer, primary_key=True),
        sa.Column("topic_id", sa.Integer, sa.ForeignKey("topics.id"), nullable=False),
        sa.Column("confidence", sa.Double, nullable=False),
        sa.Column("authority", sa.Double, nullable=False),
        sa.Index("filings_by_topic", "topic_id", "confidence"),
        **table_options(),
    )
    op.create_table(
        "entries",
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column("document_id", KEY, sa.ForeignKey("documents.id"), nullable=False, unique=True),
        sa.Column("title", sa.Text, nullable=False),
        sa.Column("text", LONG_TEXT, nullable=False),
        sa.Column("terms", LONG_TEXT, nullable=False),
        **table_options("utf8mb4_unicode_ci"),
    )
    _index_text("entry_terms", ["terms"])
    _index_text("entry_words", ["title", "text"])


def _index_text(name: str, columns: list[str]) -> None:
    listed = ", ".join(columns)
    if op.get_bind().dialect.name != "sqlite":
        op.execute(f"CREATE FULLTEXT INDEX {name} ON entries ({listed})")
        return
    new, old = (", ".join(f"{row}.{column}" for column in ["id", *columns]) for row in ("new", "old"))
    op.execute(f"CREATE VIRTUAL TABLE {name} USING fts5({listed}, content=entries, content_rowid=id)")
    op.execute(f"INSERT INTO {name} ({name}, rank) VALUES ('automerge', 8)")  # fewer rounds of rewriting
    op.execute(
        f"CREATE TRIGGER {name}_add AFTER INSERT ON entries "
        f"BEGIN INSERT INTO {name} (rowid, {listed}) VALUES ({new}); END"
    )
    op.execute(
        f"CREATE TRIGGER {name}_remove AFTER DELETE ON entries "
        f"BEGIN INSERT INTO {name} ({name}, rowid, {listed}) VALUES ('delete', {old}); END"
    )
