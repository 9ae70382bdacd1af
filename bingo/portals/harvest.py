"""A run that only queries portals."""

import asyncio
import contextlib
from collections.abc import Sequence

from bingo.crawl import seeds
from bingo.crawl.progress import Outcome
from bingo.crawl.web import Web
from bingo.errors import BingoError, InputError
from bingo.portals.deep import DeepWeb
from bingo.portals.judging import Judge
from bingo.portals.records import Shelf
from bingo.store import portals, runs
from bingo.store.models import Phase
from bingo.store.portals import Portal


async def harvest(web: Web, only: Portal | None = None) -> list[Portal]:
    """With topics it takes what fits them, and without it takes everything. Returns the portals asked."""
    project = web.project
    with project.lock():
        with project.store.transaction() as db:
            run_id = runs.start(db, project.settings.model_dump(exclude={"database"}))
        outcome, heartbeat = "failed", asyncio.create_task(_keep_in_touch(web, run_id))
        try:
            asked = await _harvest(web, run_id, only)
            outcome = (
                Outcome.STOPPED
                if web.budget.closed
                else Outcome.EXHAUSTED
                if web.budget.left
                else Outcome.BUDGET
            )
        finally:
            heartbeat.cancel()
            with project.store.transaction() as db:
                runs.note(db, run_id, Phase.HARVESTING, web.budget.total, outcome)
    with project.store.transaction() as db:
        return portals.load(db, asked)


def check(asked: Sequence[Portal]) -> None:
    """A harvest has failed if no portal answered."""
    if not asked:
        raise InputError("No approved portal is there to harvest. `bingo portal list` shows their states.")
    if all(portal.problem for portal in asked):
        raise BingoError(f"No portal answered. {asked[0].name}: {asked[0].problem}.")


async def _keep_in_touch(web: Web, run_id: int) -> None:
    while True:
        await asyncio.sleep(1)
        with web.project.store.transaction() as db:
            runs.note(db, run_id, Phase.HARVESTING, web.budget.total)
            wish = runs.wish(db, run_id)
        web.budget.paused = wish is runs.Wish.PAUSE
        web.budget.closed |= wish is runs.Wish.STOP


async def _harvest(web: Web, run_id: int, only: Portal | None) -> list[int]:
    project, changed = web.project, asyncio.Event()
    seeding = await seeds.sow(web, run_id) if project.tree.topics else None
    judge = Judge(seeding.filer) if seeding else None
    deep = DeepWeb(web, Shelf(project, judge, run_id=run_id), changed.set, only)
    try:
        await deep.open(seeding.visits if seeding else ())
        deep.tick()
        while deep.is_busy and not web.budget.closed:
            with contextlib.suppress(TimeoutError):  # a signal sets no event
                await asyncio.wait_for(changed.wait(), 1)
            changed.clear()
            deep.tick()
    finally:
        await deep.close()
    return deep.asked
