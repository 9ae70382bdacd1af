"""A run that only queries portals."""

import asyncio
import contextlib
from collections.abc import Sequence

from bingo.crawl import seeds
from bingo.errors import BingoError, InputError
from bingo.fetch.http import Web
from bingo.ingest.records import Shelf
from bingo.learning.record_classifier import Judge
from bingo.portals.discovery import Discovery
from bingo.portals.harvest.scheduler import DeepWeb
from bingo.run.progress import Outcome
from bingo.run.session import Attendance
from bingo.store.content.models import Phase
from bingo.store.portals import portals
from bingo.store.portals.portals import Portal


async def harvest(web: Web, only: Portal | None = None) -> list[Portal]:
    """With topics it takes what fits them, and without it takes everything. Returns the portals asked."""
    with web.project.lock(), Attendance(web, alone=True) as run:
        run.phase = Phase.HARVESTING
        asked = await _harvest(web, run, only)
        run.end(Outcome.HARVESTED if web.budget.left else Outcome.BUDGET)
    return web.project.store.insist(lambda db: portals.load(db, asked))


def check(asked: Sequence[Portal]) -> None:
    """A harvest has failed if no portal answered."""
    if not asked:
        raise InputError("No approved portal is there to harvest. `bingo portal list` shows their states.")
    if all(portal.problem for portal in asked):
        raise BingoError(f"No portal answered. {asked[0].name}: {asked[0].problem}.")


async def _harvest(web: Web, run: Attendance, only: Portal | None) -> list[int]:
    project, changed = web.project, asyncio.Event()
    discovery = Discovery(web)
    seeding = None
    if project.tree.topics and not (
        seeding := await run.unless_stopped(seeds.sow(web, run.id, meet=discovery.meet))
    ):
        return []
    judge = Judge(seeding.filer) if seeding else None
    deep = DeepWeb(web, discovery, Shelf(project, judge, run_id=run.id), changed.set, only)
    try:
        await run.unless_stopped(deep.open())
        deep.tick()
        while deep.is_busy and not web.budget.closed:
            with contextlib.suppress(TimeoutError):  # a signal sets no event
                await asyncio.wait_for(changed.wait(), 1)
            changed.clear()
            if web.failure:
                raise web.failure
            deep.tick()
    finally:
        await deep.close()
    return deep.asked
