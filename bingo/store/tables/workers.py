"""The tables that coordinate the workers of a run."""

from sqlalchemy import Column, Double, ForeignKey, Integer

from bingo.store.columns import KEY, TIME
from bingo.store.tables.core import table

workers = table(
    "workers",
    Column("id", Integer, primary_key=True, autoincrement=False),
    Column("run_id", Integer, ForeignKey("runs.id"), nullable=False),
    Column("seen", Double, nullable=False),  # seconds since the epoch, by the database's clock
    Column("idle_at", Integer),  # the progress at which it last found nothing to do
)

tallies = table(
    "tallies",
    Column("run_id", Integer, ForeignKey("runs.id"), primary_key=True, autoincrement=False),
    Column("budget", KEY, nullable=False),
    Column("pool", KEY, nullable=False),  # requests that no worker has drawn yet
    Column("deadline", TIME),
    Column("pages", KEY, nullable=False),
    Column("progress", Integer, nullable=False),  # grows whenever an idle worker may have got work
    Column("last_worker", Integer, nullable=False),
)
