"""One row for each run of the crawler."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from sqlalchemy import Connection, func, select

from bingo.store.columns import now
from bingo.store.models import Phase
from bingo.store.tables import runs


@dataclass(frozen=True)
class Run:
    id: int
    started_at: datetime
    ended_at: datetime | None
    settings: Mapping[str, Any]
    phase: str
    requests: int
    outcome: str | None


def start(db: Connection, settings: Mapping[str, Any]) -> int:
    db.execute(runs.insert().values(started_at=now(), settings=settings, phase=Phase.EXAMPLES, requests=0))
    return int(db.execute(select(func.max(runs.c.id))).scalar_one())


def note(db: Connection, run_id: int, phase: Phase, requests: int, outcome: str | None = None) -> None:
    """Save how far a run has come. An outcome ends it."""
    values = {
        "phase": phase,
        "requests": requests,
        "outcome": outcome,
        "ended_at": now() if outcome else None,
    }
    db.execute(runs.update().where(runs.c.id == run_id).values(values))


def latest(db: Connection, count: int) -> list[Run]:
    return [Run(**row._mapping) for row in db.execute(select(runs).order_by(runs.c.id.desc()).limit(count))]
