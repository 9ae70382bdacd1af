"""The versions of the classifier."""

from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum

from sqlalchemy import Connection, func, select

from bingo.store.columns import now
from bingo.store.tables.core import models
from bingo.store.tables.models import model_parts

_KEPT = 5
_PART_BYTES = 2**18  # MySQL refuses a statement beyond its max_allowed_packet


class Phase(StrEnum):
    EXAMPLES = "examples"
    LEARNING = "learning"
    HARVESTING = "harvesting"


@dataclass(frozen=True)
class ModelVersion:
    id: int
    trained_at: datetime
    labels_digest: str
    phase: Phase
    pages: int
    first_id: int  # the first version that was trained on the same labels and settings


def add(db: Connection, labels_digest: str, phase: Phase, pages: int, data: bytes) -> ModelVersion:
    row = {"trained_at": now(), "teaching": labels_digest, "phase": phase, "pages": pages}
    model_id = db.execute(models.insert().values(**row, data=data[:_PART_BYTES])).lastrowid
    for number, start in enumerate(range(_PART_BYTES, len(data), _PART_BYTES), 1):
        part = data[start : start + _PART_BYTES]
        db.execute(model_parts.insert().values(model_id=model_id, number=number, data=part))
    _drop_data(db, up_to=model_id - _KEPT)
    version = latest(db)
    assert version
    return version


def _drop_data(db: Connection, up_to: int) -> None:
    db.execute(model_parts.delete().where(model_parts.c.model_id <= up_to))
    db.execute(models.update().where(models.c.id <= up_to, models.c.data.is_not(None)).values(data=None))


def latest(db: Connection) -> ModelVersion | None:
    columns = [column for column in models.c if column is not models.c.data]
    row = db.execute(select(*columns).order_by(models.c.id.desc()).limit(1)).first()
    if row is None:
        return None
    last_other = db.scalar(select(func.max(models.c.id)).where(models.c.teaching != row.teaching)) or 0
    first_id = db.execute(select(func.min(models.c.id)).where(models.c.id > last_other)).scalar_one()
    return ModelVersion(row.id, row.trained_at, row.teaching, Phase(row.phase), row.pages, first_id)


def latest_id(db: Connection) -> int:
    return db.scalar(select(func.max(models.c.id))) or 0


def first_beyond(db: Connection, version: ModelVersion, pages: int) -> int:
    """The id of the first model with the same labels that had seen this many pages, or else this one's."""
    query = select(func.min(models.c.id)).where(models.c.id >= version.first_id, models.c.pages >= pages)
    return db.scalar(query) or version.id


def data(db: Connection, version: ModelVersion) -> bytes:
    """The model's bytes, joined from its parts. Missing parts are skipped."""
    first = db.scalar(select(models.c.data).where(models.c.id == version.id))
    rest = db.execute(select(*model_parts.c["number", "data"]).where(model_parts.c.model_id == version.id))
    return b"".join([first or b"", *(part for _, part in sorted(rest))])
