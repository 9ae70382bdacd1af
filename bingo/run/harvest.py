"""A run that only queries portals."""

import asyncio
import contextlib
from collections.abc import Sequence

from bingo.crawl import seeds
from bingo.errors import BingoError, InputError
from bingo.fetch.http import Web
from bingo.ingest.records import RecordWriter
from bingo.learning.record_classifier import RecordClassifier
from bingo.portals.discovery import PortalDiscovery
from bingo.portals.harvest.scheduler import PortalHarvest
from bingo.run.progress import EndReason
from bingo.run.session import WorkerSession
from bingo.store.content.models import Phase
from bingo.store.portals import portals
from bingo.store.portals.portals import Portal


async def harvest(web: Web, only: Portal | None = None) -> list[Portal]:
    """With topics it takes what fits them, and without it takes everything. Returns the portals asked."""
    with web.project.lock(), WorkerSession(web, alone=True) as run:
        run.phase = Phase.HARVESTING
        asked = await _harvest(web, run, only)
        run.end(EndReason.HARVESTED if web.budget.left else EndReason.BUDGET)
    return web.project.store.retry_transaction(lambda db: portals.load(db, asked))


def check(asked: Sequence[Portal]) -> None:
    """A harvest has failed if no portal answered."""
    if not asked:
        raise InputError("No approved portal is there to harvest. `bingo portal list` shows their states.")
    if all(portal.problem for portal in asked):
        raise BingoError(f"No portal answered. {asked[0].name}: {asked[0].problem}.")


async def _harvest(web: Web, run: WorkerSession, only: Portal | None) -> list[int]:
    project, changed = web.project, asyncio.Event()
    discovery = PortalDiscovery(web)
    seeding = None
    if project.tree.topics and not (
        seeding := await run.unless_stopped(seeds.load_seeds(web, run.id, meet=discovery.meet))
    ):
        return []
    judge = RecordClassifier(seeding.classifier) if seeding else None
    deep = PortalHarvest(web, discovery, RecordWriter(project, judge, run_id=run.id), changed.set, only)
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
