"""Our downloader middlewares. The spider has the `Web` that decides."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Self

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response

from bingo.errors import BingoError
from bingo.fetch.errors import FetchError
from bingo.fetch.http import Web
from bingo.model.frontier_entry import UrlState


class _Middleware:
    def __init__(self, crawler: Crawler) -> None:
        self._web: Web = crawler.spider.web  # type: ignore[union-attr]

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    @contextmanager
    def _our_own_failures(self) -> Iterator[None]:
        """A full disk or a lost database ends the run, and is not held against the URL."""
        try:
            yield
        except BingoError as error:
            self._web.failure = error
            raise FetchError(str(error), UrlState.QUEUED) from error


class Gates(_Middleware):
    """Nearest to the network."""

    async def process_request(self, request: Request) -> None:
        with self._our_own_failures():
            await self._web.admit(request)

    def process_response(self, request: Request, response: Response) -> Request | Response:
        with self._our_own_failures():
            return self._web.release(request, response) or response

    def process_exception(self, request: Request, exception: Exception) -> Request | None:
        with self._our_own_failures():
            return self._web.release(request, exception)


class Redaction(_Middleware):
    """Behind the decompression, where secrets can be found in a body."""

    def process_response(self, request: Request, response: Response) -> Response:
        with self._our_own_failures():
            return self._web.receive(request, response)
