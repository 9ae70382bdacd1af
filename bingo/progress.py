"""Showing the progress of work that takes a while: a bar on a terminal, and elsewhere a line now and then."""

import logging
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

log = logging.getLogger(__name__)

MIN_STEPS = 2000  # fewer are over in moments
_SECONDS_PER_LINE = 30

Advance = Callable[[int], None]


@contextmanager
def progress(title: str, total: int) -> Iterator[Advance]:
    """Yields a function that counts steps as done."""
    if total < MIN_STEPS:
        yield lambda _: None
    elif sys.stderr.isatty():
        with _bar(title, total) as advance:
            yield advance
    else:
        yield _Lines(title, total).advance


@contextmanager
def _bar(title: str, total: int) -> Iterator[Advance]:
    from rich import progress as bars
    from rich.console import Console

    columns = (
        bars.TextColumn(title),
        bars.BarColumn(20),
        bars.TaskProgressColumn(),
        bars.TimeRemainingColumn(),
    )
    with bars.Progress(*columns, console=Console(stderr=True), redirect_stdout=False) as bar:
        task = bar.add_task(title, total=total)
        yield lambda steps: bar.advance(task, steps)
        bar.update(task, completed=total)


class _Lines:
    def __init__(self, title: str, total: int) -> None:
        self._title, self._total, self._done = title, total, 0
        self._show()

    def advance(self, steps: int) -> None:
        self._done += steps
        if time.monotonic() - self._shown_at >= _SECONDS_PER_LINE:
            self._show()

    def _show(self) -> None:
        log.warning("%s: %d%%", self._title, 100 * min(self._done / self._total, 1))
        self._shown_at = time.monotonic()
