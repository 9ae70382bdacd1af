"""Scrapy's scheduler, served from the frontier in the database."""

from collections import deque
from collections.abc import Callable
from typing import Self

from scrapy import Request
from scrapy.core.scheduler import BaseScheduler
from scrapy.crawler import Crawler


class Scheduler(BaseScheduler):
    """Asks the spider for each request when the engine has room, so the choice is made as late as can be."""

    def __init__(self, next_request: Callable[[], Request | None]) -> None:
        self._next_request = next_request
        self._redirects: deque[Request] = deque()

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler.spider.next_request)  # type: ignore[union-attr]

    def has_pending_requests(self) -> bool:
        return bool(self._redirects)

    def enqueue_request(self, request: Request) -> bool:
        self._redirects.append(request)
        return True

    def next_request(self) -> Request | None:
        return self._redirects.popleft() if self._redirects else self._next_request()


def wake(crawler: Crawler) -> None:
    """Have the engine ask now. Left alone, it would wait for its heartbeat, five seconds on."""
    if crawler.engine and crawler.engine._slot:
        crawler.engine._slot.nextcall.schedule()
