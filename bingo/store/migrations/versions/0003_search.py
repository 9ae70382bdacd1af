"""What readers and programs need."""

import sqlalchemy as sa
from alembic import op

from bingo.store.columns import KEY, TIME, table_options

revision = "0003"
down_revision = "0002"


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
