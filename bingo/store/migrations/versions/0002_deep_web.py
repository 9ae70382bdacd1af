"""Portals, their queries, wrappers and records, and the ontology index."""

import sqlalchemy as sa
from alembic import op

from bingo.store.columns import KEY, LONG_BYTES, LONG_TEXT, TIME, table_options

revision = "0002"
down_revision = "0001"


def _portal_id(*, primary_key: bool = True) -> sa.Column[int]:
    return sa.Column("portal_id", KEY, sa.ForeignKey("portals.id"), primary_key=primary_key, nullable=False)


def upgrade() -> None:
    op.create_table(
        "portals",
        sa.Column("id", KEY, primary_key=True, autoincrement=False),
        sa.Column("name", sa.String(100), nullable=False, unique=True),
        sa.Column("found_at", TIME, nullable=False),
        sa.Column("service", LONG_TEXT, nullable=False),
        sa.Column("searchable", sa.Boolean, nullable=False),
        sa.Column("reason", sa.Text, nullable=False),
        sa.Column("page_id", KEY, nullable=False),
        sa.Column("invited", sa.Boolean, nullable=False),
        sa.Column("decision", sa.String(12)),
        sa.Column("edits", sa.JSON, nullable=False),
        sa.Column("renames", sa.JSON, nullable=False),
        sa.Column("echoes", sa.JSON, nullable=False),
        sa.Column("mapped", sa.String(32)),
        sa.Column("off_topic_for", sa.Integer),
        sa.Column("suspended", sa.Text),
        sa.Column("problem", sa.Text),
        sa.Column("unwrapped", sa.Text),
        sa.Column("requests", sa.Integer, nullable=False),
        **table_options(),
    )
    op.create_table(
        "portal_topics",
        _portal_id(),
        sa.Column("topic_id", sa.Integer, sa.ForeignKey("topics.id", ondelete="CASCADE"), primary_key=True),
        **table_options(),
    )
    op.create_table(
        "portal_queries",
        _portal_id(),
        sa.Column("id", KEY, primary_key=True, autoincrement=False),
        sa.Column("progress", sa.JSON, nullable=False),
        sa.Column("asked_at", TIME, nullable=False),
        **table_options(),
    )
    op.create_table(
        "portal_samples",
        _portal_id(),
        sa.Column("number", sa.Integer, primary_key=True, autoincrement=False),
        sa.Column("query", sa.JSON, nullable=False),
        sa.Column("compressed", LONG_BYTES, nullable=False),
        **table_options(),
    )
    op.create_table(
        "wrappers",
        sa.Column("id", sa.Integer, primary_key=True),
        _portal_id(primary_key=False),
        sa.Column("made_at", TIME, nullable=False),
        sa.Column("labelled", sa.Boolean, nullable=False),
        sa.Column("cause", sa.Text, nullable=False),
        sa.Column("data", LONG_TEXT, nullable=False),
        sa.Index("wrappers_by_portal", "portal_id", "id"),
        **table_options(),
    )
    op.create_table(
        "records",
        sa.Column("document_id", KEY, sa.ForeignKey("documents.id"), primary_key=True, autoincrement=False),
        _portal_id(primary_key=False),
        sa.Column("wrapper_id", sa.Integer, nullable=False),
        sa.Column("fields", sa.JSON, nullable=False),
        sa.Column("listed_under", sa.JSON, nullable=False),
        sa.Column("page_id", KEY),
        sa.Index("records_by_portal", "portal_id"),
        sa.Index("records_by_page", "page_id"),
        **table_options(),
    )
    op.create_table(
        "ontology_index",
        _portal_id(primary_key=False),
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column("word", sa.Text, nullable=False),
        sa.Column("kind", sa.String(12), nullable=False),
        sa.Column("other", sa.Text, nullable=False),
        sa.Column("weight", sa.Double, nullable=False),
        sa.Index("ontology_index_by_portal", "portal_id"),
        **table_options(),
    )
    op.create_table(
        "portal_matches",
        _portal_id(primary_key=False),
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column("term", sa.Text, nullable=False),
        sa.Column("parameter", sa.String(100), nullable=False),
        sa.Column("value", sa.Text),
        sa.Column("weight", sa.Double, nullable=False),
        sa.Column("how", sa.Text, nullable=False),
        sa.Index("portal_matches_by_portal", "portal_id"),
        **table_options(),
    )
