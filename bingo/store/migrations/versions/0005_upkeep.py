"""What unattended crawls need."""

import sqlalchemy as sa
from alembic import op

from bingo.store.columns import KEY, TIME, table_options

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    op.create_table(
        "log",
        sa.Column("id", KEY, primary_key=True),
        sa.Column("at", TIME, nullable=False),
        sa.Column("url_id", KEY, nullable=False),
        sa.Column("url", sa.Text, nullable=False),
        sa.Column("way", sa.String(12), nullable=False),
        sa.Column("referrer_id", KEY),
        sa.Column("status", sa.Integer),
        sa.Column("bytes", sa.Integer, nullable=False),
        sa.Column("result", sa.String(12), nullable=False),
        sa.Column("detail", sa.Text),
        sa.Index("log_by_time", "at"),
        sa.Index("log_by_url", "url_id"),
        **table_options(),
    )
    op.create_table(
        "watches",
        sa.Column("id", KEY, primary_key=True, autoincrement=False),
        sa.Column("checked", sa.Double, nullable=False),
        sa.Column("patience", sa.Double, nullable=False),
        sa.Column("etag", sa.Text),
        sa.Column("last_modified", sa.Text),
        sa.Column("failing_since", sa.Double),
        **table_options(),
    )
    op.create_table(
        "fingerprints",
        sa.Column("id", KEY, primary_key=True, autoincrement=False),
        sa.Column("document_id", KEY, nullable=False),
        **table_options(),
    )
    op.create_table(
        "shapes",
        sa.Column("id", KEY, primary_key=True, autoincrement=False),
        sa.Column("streak", sa.Integer, nullable=False),
        **table_options(),
    )
