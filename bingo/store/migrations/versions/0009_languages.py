"""A document's language, what it says of itself, and the version of the reader that read it."""

import sqlalchemy as sa
from alembic import op

revision = "0009"
down_revision = "0008"

_OFFICE = "doc docx xls xlsx ppt pptx odt ods odp".split()
# VALUES is a keyword. SQLite takes MySQL's backticks too.
_DOCUMENTS = """
    SELECT d.id, e.id AS entry, d.kind, d.url, e.title, e.text, d.media_type, d.source,
           d.first_seen_at, d.fetched_at, d.changed_at, d.modified_at,
           (SELECT page.id FROM records r
            JOIN entries listed ON listed.document_id = r.page_id JOIN documents page ON page.id = r.page_id
            WHERE d.kind = 'record' AND r.document_id = d.id AND page.url = d.url) AS page_id,
           d.language, d.published, coalesce(d.`values`, '{}') AS `values`
    FROM entries e JOIN documents d ON d.id = e.document_id"""


def upgrade() -> None:
    """The languages are detected when the index is rebuilt."""
    op.add_column("documents", sa.Column("language", sa.String(2)))
    op.add_column("documents", sa.Column("published", sa.Date))
    op.add_column("documents", sa.Column("values", sa.JSON))
    op.add_column("documents", sa.Column("reader_version", sa.Integer, nullable=False, server_default="0"))
    op.execute("DROP VIEW IF EXISTS bingo_documents")
    op.execute(f"CREATE VIEW bingo_documents AS {_DOCUMENTS}")
    _queue_office_files()


def _queue_office_files() -> None:
    urls = sa.table("urls", sa.column("url", sa.Text), sa.column("state"), sa.column("outcome"))
    url = sa.func.lower(urls.c.url)
    named = sa.or_(*(url.like(f"%.{extension}{end}") for extension in _OFFICE for end in ("", "?%")))
    skipped = urls.c.outcome == "its name shows a format that bingo does not read"
    op.execute(
        urls.update().where(urls.c.state == "failed", skipped, named).values(state="queued", outcome=None)
    )
