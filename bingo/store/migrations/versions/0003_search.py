"""What readers and programs need."""

import sqlalchemy as sa
from alembic import op

from bingo.store.columns import KEY, TIME, table_options

revision = "0003"
down_revision = "0002"

_PAGE_OF_RECORD = """
    SELECT page.id FROM records r
    JOIN entries listed ON listed.document_id = r.page_id JOIN documents page ON page.id = r.page_id
    WHERE d.kind = 'record' AND r.document_id = d.id AND page.url = d.url"""

# These views are a public interface: a later migration may add columns to them, and nothing else.
_VIEWS = {
    "bingo_documents": f"""
        SELECT d.id, e.id AS entry, d.kind, d.url, e.title, e.text, d.media_type, d.source,
               d.first_seen_at, d.fetched_at, d.changed_at, d.modified_at, ({_PAGE_OF_RECORD}) AS page_id
        FROM entries e JOIN documents d ON d.id = e.document_id""",
    "bingo_topics": """
        SELECT t.id, t.path, (SELECT count(*) FROM filings f JOIN bingo_documents d ON d.id = f.document_id
                              WHERE f.topic_id = t.id AND d.page_id IS NULL) AS documents
        FROM topics t WHERE NOT t.retired""",
    "bingo_filings": """
        SELECT f.document_id, f.topic_id, t.path AS topic, f.confidence, f.authority
        FROM filings f JOIN topics t ON t.id = f.topic_id""",
    "bingo_links": """
        SELECT l.source_id, coalesce(u.redirect_id, u.id) AS target_id, u.url AS target_url, l.anchor
        FROM links l JOIN urls u ON u.id = l.target_id""",
    "bingo_records": """
        SELECT r.document_id, p.name AS portal, d.url, d.title, r.fields
        FROM records r JOIN portals p ON p.id = r.portal_id JOIN documents d ON d.id = r.document_id""",
    "bingo_changes": """
        SELECT c.id AS number, c.document_id, c.noted_at,
               NOT EXISTS (SELECT 1 FROM entries e WHERE e.document_id = c.document_id) AS removed
        FROM changes c""",
}

# MySQL's writers may commit out of turn. A young gap in the numbers may yet be filled, so what comes
# after it is held back, lest a follower step over it. SQLite has one writer, and no gaps.
_BEFORE_ANY_GAP = """
    WHERE c.id < (
        SELECT coalesce(min(young.id), ~0) FROM changes young
        WHERE young.noted_at > utc_timestamp() - INTERVAL 2 MINUTE AND young.id > 1
          AND NOT EXISTS (SELECT 1 FROM changes previous WHERE previous.id = young.id - 1))"""


def upgrade() -> None:
    op.create_table(
        "feedback",
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column("kind", sa.String(12), nullable=False),
        sa.Column("state", sa.String(12), nullable=False),
        sa.Column("given_at", TIME, nullable=False),
        sa.Column("document_id", KEY),
        sa.Column("url", sa.Text),
        sa.Column("topic", sa.Text),
        sa.Column("better_topic", sa.Text),
        sa.Column("comment", sa.Text, nullable=False),
        sa.Index("feedback_by_state", "state", "document_id"),
        **table_options(),
    )
    op.create_table(
        "changes",
        sa.Column("id", KEY, primary_key=True),
        sa.Column("document_id", KEY, nullable=False),
        sa.Column("noted_at", TIME, nullable=False),
        sa.Index("changes_by_time", "noted_at"),
        **table_options(),
    )
    op.create_index(
        "urls_by_redirect", "urls", ["redirect_id"], sqlite_where=sa.text("redirect_id IS NOT NULL")
    )
    op.create_index("documents_by_change", "documents", ["changed_at"])
    for name, query in _VIEWS.items():
        guarded = name == "bingo_changes" and op.get_bind().dialect.name != "sqlite"
        op.execute(f"CREATE VIEW {name} AS {query} {_BEFORE_ANY_GAP if guarded else ''}")
