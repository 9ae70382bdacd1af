"""Running Scrapy from a command. Twisted's reactor cannot restart, so a process does this once."""

import asyncio
import logging
import os
import signal
import threading
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any, TypeVar, cast

from scrapy.crawler import AsyncCrawlerProcess
from scrapy.settings import Settings

from bingo.crawl import scrapy_settings
from bingo.errors import StoppedError
from bingo.fetch.rendering import RenderingFetcher
from bingo.project import Project

T = TypeVar("T")

GRACE_SECONDS = 4  # after a signal, for the replies under way
EXIT_SECONDS = 5.5  # after a signal, the process ends even if it could not save


def run_job(
    project: Project,
    job: Callable[[Project, RenderingFetcher], Awaitable[T]],
    max_pages: int | None = None,
    *,
    needs_contact: bool = True,
) -> T:
    """Run a job that fetches through the gates, but does not crawl."""
    result = run_spider("job", project=project, job=job, max_pages=max_pages, needs_contact=needs_contact)
    return cast(T, result)


def run_spider(name: str, **arguments: Any) -> Any:
    """The spider's result. What it raised is raised here, as is `StoppedError` after a signal."""
    settings = Settings()
    settings.setmodule(scrapy_settings, "project")
    settings["LOG_INSTALL_ROOT_HANDLER"] = False
    process = AsyncCrawlerProcess(settings)
    for library in ("scrapy", "twisted", "py.warnings"):
        logging.getLogger(library).setLevel(logging.ERROR)
    crawler = process.create_crawler(name)
    received: list[int] = []

    def stop(number: int) -> None:
        received.append(number)
        spider = cast(Any, crawler.spider)
        if not hasattr(spider, "task"):  # nothing has begun
            _leave()
            return
        spider.fetcher.gates.budget.stop()
        asyncio.get_event_loop().call_later(GRACE_SECONDS, spider.task.cancel)
        spider.task.add_done_callback(lambda _: _leave())

    with _handling_signals(stop):
        task = process.crawl(crawler, **arguments)
        process.start(install_signal_handlers=False)
    if received:
        raise StoppedError(received[0])
    task.result()
    return cast(Any, crawler.spider).task.result()


@contextmanager
def _handling_signals(stop: Callable[[int], None]) -> Iterator[None]:
    """The event loop calls `stop`. Since the loop may be blocked, a timer ends the process in any case."""
    timers: list[threading.Timer] = []

    def start_timer(number: int, _: object) -> None:
        signal.signal(number, signal.SIG_DFL)  # a second one ends the process at once
        timers.append(threading.Timer(EXIT_SECONDS, _exit_unsaved, [number]))
        timers[-1].start()

    for number in (signal.SIGINT, signal.SIGTERM):
        asyncio.get_event_loop().add_signal_handler(number, stop, number)
        signal.signal(number, start_timer)
    try:
        yield
    finally:
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, signal.SIG_DFL)  # the loop that would handle them has ended
        for timer in timers:
            timer.cancel()


def _exit_unsaved(number: int) -> None:
    with suppress(OSError):  # not through `sys.stderr`, whose lock the blocked thread may hold
        os.write(2, b"bingo: Stopped without saving the last pages. The next run fetches them again.\n")
    os._exit(128 + number)


def _leave() -> None:
    """Once all is saved, neither a slow answer nor a training is waited for."""
    from twisted.internet import reactor

    cast(Any, reactor).crash()
