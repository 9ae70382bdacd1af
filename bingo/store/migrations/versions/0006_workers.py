"""Several workers in one run."""

import sqlalchemy as sa
from alembic import op

from bingo.store.columns import KEY, TIME, table_options

revision = "0006"
down_revision = "0005"


def upgrade() -> None:
    op.create_table(
        "workers",
        sa.Column("id", sa.Integer, primary_key=True, autoincrement=False),
        sa.Column("run_id", sa.Integer, sa.ForeignKey("runs.id"), nullable=False),
        sa.Column("seen", sa.Double, nullable=False),
        sa.Column("idle_at", sa.Integer),
        **table_options(),
    )
    op.create_table(
        "tallies",
        sa.Column("run_id", sa.Integer, sa.ForeignKey("runs.id"), primary_key=True, autoincrement=False),
        sa.Column("budget", KEY, nullable=False),
        sa.Column("pool", KEY, nullable=False),
        sa.Column("deadline", TIME),
        sa.Column("pages", KEY, nullable=False),
        sa.Column("progress", sa.Integer, nullable=False),
        sa.Column("last_worker", sa.Integer, nullable=False),
        **table_options(),
    )
