"""The training thread. There is only one, since each thread holds on to the memory that it has used."""

import asyncio
import os
import sys
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, TypeVar

T = TypeVar("T")

_TRAINER = ThreadPoolExecutor(1, "trainer")
_jobs: set[Future[Any]] = set()


async def in_training_thread(job: Callable[..., T], *arguments: object) -> T:
    future = _TRAINER.submit(job, *arguments)
    _jobs.add(future)
    future.add_done_callback(_jobs.discard)
    return await asyncio.wrap_future(future)


def exit_if_training() -> None:
    """Exit a successful command at once. Python would otherwise wait for an abandoned training."""
    if _jobs:
        sys.stdout.flush()
        os._exit(0)
