"""Vectors, the sections of long pages, and corrected titles."""

import sqlalchemy as sa
from alembic import op

from bingo.store.columns import KEY, table_options

revision = "0012"
down_revision = "0011"


def upgrade() -> None:
    op.create_table(
        "vectors",
        sa.Column("id", KEY, primary_key=True),
        sa.Column("document_id", KEY, sa.ForeignKey("documents.id"), nullable=False, unique=True),
        sa.Column("vector", sa.LargeBinary, nullable=False),
        sqlite_autoincrement=True,
        **table_options(),
    )
    op.add_column("texts", sa.Column("sections", sa.JSON))
    op.add_column("documents", sa.Column("corrected_title", sa.Text))
