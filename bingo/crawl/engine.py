"""Running Scrapy from a command. Twisted's reactor cannot restart, so a process does this once."""

import asyncio
import logging
import signal
from collections.abc import Awaitable, Callable
from typing import Any, TypeVar, cast

from scrapy.crawler import AsyncCrawlerProcess
from scrapy.settings import Settings

from bingo.crawl import scrapy_settings
from bingo.crawl.web import Web
from bingo.errors import StoppedError
from bingo.project import Project

T = TypeVar("T")

GRACE_SECONDS = 4


def errand(
    project: Project,
    job: Callable[[Web], Awaitable[T]],
    max_pages: int | None = None,
    *,
    needs_contact: bool = True,
) -> T:
    """Run a job that fetches through the gates, but does not crawl."""
    return cast(
        T, run_spider("errand", project=project, job=job, max_pages=max_pages, needs_contact=needs_contact)
    )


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
        if not hasattr(spider, "ending"):  # nothing has begun
            _leave()
            return
        spider.stop()
        asyncio.get_event_loop().call_later(GRACE_SECONDS, spider.ending.cancel)
        spider.ending.add_done_callback(lambda _: _leave())

    for number in (signal.SIGINT, signal.SIGTERM):
        asyncio.get_event_loop().add_signal_handler(number, stop, number)
        # A second one ends the process at once, even while the loop is held up.
        signal.signal(number, lambda again, _: signal.signal(again, signal.SIG_DFL))
    task = process.crawl(crawler, **arguments)
    try:
        process.start(install_signal_handlers=False)
    except SystemExit:  # as when the reader of our output has gone
        from twisted.internet import reactor

        reactor.getThreadPool().stop()
        raise
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.SIG_DFL)  # the loop that would handle them has ended
    if received:
        raise StoppedError(received[0])
    task.result()
    return cast(Any, crawler.spider).ending.result()


def _leave() -> None:
    """Once all is saved, neither a slow answer nor a training is waited for."""
    from twisted.internet import reactor

    cast(Any, reactor).crash()
