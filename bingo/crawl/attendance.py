"""A run's row in the store: it shows that the run lives, takes wishes for it, and says how it ended."""

import asyncio
import contextlib
from typing import Self

from bingo.crawl.progress import Outcome
from bingo.crawl.web import Web
from bingo.errors import BingoError
from bingo.store import hosts, runs
from bingo.store.models import Phase
from bingo.store.runs import Wish

_BEAT_SECONDS = 1.0


class Attendance:
    def __init__(self, web: Web, phase: Phase) -> None:
        self.id = 0
        self.phase = phase
        self._web = web
        self._outcome: Outcome | None = None

    @property
    def outcome(self) -> Outcome | None:
        """A budget that was closed for no reason of ours was closed by a signal."""
        return self._outcome or (Outcome.STOPPED if self._web.budget.closed else None)

    def end(self, outcome: Outcome) -> None:
        """No further request leaves. The first reason counts, but a stop always does."""
        self._outcome = outcome if outcome is Outcome.STOPPED else self.outcome or outcome
        self._web.budget.closed = True

    def __enter__(self) -> Self:
        project = self._web.project
        with project.store.transaction() as db:
            hosts.forgive(db)
            self.id = runs.start(db, project.settings.without_secrets())
        self._heartbeat = asyncio.create_task(self._beat())
        return self

    def __exit__(self, kind: object, error: BaseException | None, trace: object) -> None:
        self._heartbeat.cancel()
        if isinstance(error, Exception):
            self._web.budget.closed = True
            with contextlib.suppress(BingoError):  # it may be the database that failed
                self._note(f"failed: {error}")
        else:
            self._note(Outcome.STOPPED if error else self.outcome)

    async def _beat(self) -> None:
        while not self._web.failure:
            await asyncio.sleep(_BEAT_SECONDS)
            try:
                wish = self._note()
            except BingoError as error:
                self._web.failure = error
                return
            self._web.budget.paused = wish is Wish.PAUSE
            if wish is Wish.STOP:
                self.end(Outcome.STOPPED)

    def _note(self, outcome: str | None = None) -> Wish:
        self._web.save_rests()
        with self._web.project.store.transaction() as db:
            runs.note(db, self.id, self.phase, self._web.budget.total, outcome)
            return runs.wish(db, self.id)
