"""Large models in parts."""

import sqlalchemy as sa
from alembic import op

from bingo.store.columns import LONG_BYTES, table_options

revision = "0007"
down_revision = "0006"

_PART_BYTES = 2**18


def upgrade() -> None:
    parts = op.create_table(
        "model_parts",
        sa.Column("model_id", sa.Integer, sa.ForeignKey("models.id", ondelete="CASCADE"), primary_key=True),
        sa.Column("number", sa.Integer, primary_key=True, autoincrement=False),
        sa.Column("data", LONG_BYTES, nullable=False),
        **table_options(),
    )
    _split_large_models(op.get_bind(), parts)


def _split_large_models(db: sa.Connection, parts: sa.Table) -> None:
    """Unsplit, they would be too large to move from SQLite to MySQL."""
    models = sa.table("models", sa.column("id"), sa.column("data", LONG_BYTES))
    for id_ in db.scalars(sa.select(models.c.id).where(sa.func.length(models.c.data) > _PART_BYTES)).all():
        data = db.execute(sa.select(models.c.data).where(models.c.id == id_)).scalar_one()
        first, *rest = (data[start : start + _PART_BYTES] for start in range(0, len(data), _PART_BYTES))
        for number, part in enumerate(rest, 1):
            db.execute(parts.insert().values(model_id=id_, number=number, data=part))
        db.execute(models.update().where(models.c.id == id_).values(data=first))
