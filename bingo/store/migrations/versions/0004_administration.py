"""Administrators, their logins, and tokens."""

import sqlalchemy as sa
from alembic import op

from bingo.store.columns import TIME, table_options

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    op.create_table(
        "administrators",
        sa.Column("name", sa.String(64), primary_key=True),
        sa.Column("password_hash", sa.String(200), nullable=False),
        sa.Column("made_at", TIME, nullable=False),
        **table_options(),
    )
    op.create_table(
        "logins",
        sa.Column("digest", sa.String(64), primary_key=True),
        sa.Column(
            "name", sa.String(64), sa.ForeignKey("administrators.name", ondelete="CASCADE"), nullable=False
        ),
        sa.Column("expires_at", TIME, nullable=False),
        **table_options(),
    )
    op.create_table(
        "tokens",
        sa.Column("name", sa.String(64), primary_key=True),
        sa.Column("digest", sa.String(64), nullable=False, unique=True),
        sa.Column("made_at", TIME, nullable=False),
        **table_options(),
    )
