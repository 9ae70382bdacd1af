"""One row for each run of the crawler."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum
from typing import Any

from sqlalchemy import Connection, func, select

from bingo.store.columns import now
from bingo.store.content.models import Phase
from bingo.store.tables.core import runs

KILLED = "killed"


class RunCommand(StrEnum):
    RUN = "run"
    PAUSE = "pause"
    STOP = "stop"


@dataclass(frozen=True)
class Run:
    id: int
    started_at: datetime
    ended_at: datetime | None
    settings: Mapping[str, Any]
    phase: str
    requests: int
    outcome: str | None
    noted_at: datetime
    command: RunCommand
    warnings: Sequence[str] | None = None

    @property
    def seconds(self) -> float:
        return ((self.ended_at or self.noted_at) - self.started_at).total_seconds()


def start(db: Connection, settings: Mapping[str, Any]) -> int:
    dead = runs.update().where(runs.c.outcome.is_(None))  # a live run would still hold the lock
    db.execute(dead.values(outcome=KILLED, ended_at=runs.c.noted_at))
    row = {"started_at": now(), "noted_at": now(), "phase": Phase.EXAMPLES, "wish": RunCommand.RUN}
    db.execute(runs.insert().values(settings=settings, requests=0, **row))
    return int(db.execute(select(func.max(runs.c.id))).scalar_one())


def note(db: Connection, run_id: int, phase: Phase | None, more_requests: int) -> None:
    """Save a run's progress. Of several workers, only one passes the phase."""
    statement = runs.update().where(runs.c.id == run_id).values({"phase": phase} if phase else {})
    db.execute(statement.values(requests=runs.c.requests + more_requests, noted_at=now()))


def warn(db: Connection, run_id: int, warnings: Sequence[str]) -> None:
    earlier = db.scalar(select(runs.c.warnings).where(runs.c.id == run_id)) or []
    db.execute(runs.update().where(runs.c.id == run_id).values(warnings=[*earlier, *warnings]))


def end(db: Connection, run_id: int, outcome: str) -> None:
    db.execute(runs.update().where(runs.c.id == run_id).values(outcome=outcome, ended_at=now()))


def send_command(db: Connection, run_id: int, command: RunCommand) -> None:
    """The run obeys within seconds, whichever process it is in."""
    db.execute(runs.update().where(runs.c.id == run_id).values(wish=command))


def find(db: Connection, run_id: int) -> Run | None:
    return next((run for run in latest(db, 1, run_id) if run.id == run_id), None)


def last(db: Connection) -> Run | None:
    return next(iter(latest(db, 1)), None)


def latest(db: Connection, count: int, up_to: int | None = None) -> list[Run]:
    query = select(runs) if up_to is None else select(runs).where(runs.c.id <= up_to)
    rows = db.execute(query.order_by(runs.c.id.desc()).limit(count))
    found = [dict(row._mapping) for row in rows]
    return [Run(command=RunCommand(row.pop("wish")), **row) for row in found]
