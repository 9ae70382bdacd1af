"""Computing the directory's vectors in a thread beside a run."""

import asyncio
from collections.abc import Callable
from contextlib import suppress

from bingo.errors import BingoError
from bingo.project import Project
from bingo.project.embeddings import embedder
from bingo.project.vectors import VectorWriter

_IDLE_SECONDS = 2


class EmbeddingJob:
    """Without `learning.embeddings` it does nothing."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self._writer: VectorWriter | None = None
        self.progress: tuple[int, int] | None = None  # done and in all, once the run only waits for them

    async def open(self) -> None:
        """Loads the model, so that a mistake in its setting costs no request."""
        if model := await asyncio.to_thread(embedder, self._project):
            self._writer = await asyncio.to_thread(VectorWriter, self._project, model)

    async def keep_up(self, is_my_turn: Callable[[], bool]) -> None:
        """Until it is cancelled."""
        while self._writer:
            with suppress(BingoError):  # the run itself reports a failing database
                while is_my_turn() and await asyncio.to_thread(self._writer.step):
                    pass
            await asyncio.sleep(_IDLE_SECONDS)

    async def finish(self, report: Callable[[], None]) -> None:
        if writer := self._writer:
            before, total = writer.done, await asyncio.to_thread(writer.count_missing)
            while await asyncio.to_thread(writer.step):
                self.progress = (min(writer.done - before, total), total)
                report()
