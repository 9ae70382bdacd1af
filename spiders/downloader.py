"""Downloading one request through Scrapy's engine."""

from dataclasses import replace
from functools import cached_property

from scrapy import Request, signals
from scrapy.core import downloader
from scrapy.crawler import Crawler
from scrapy.downloadermiddlewares.httpcompression import ACCEPTED_ENCODINGS, HttpCompressionMiddleware
from scrapy.exceptions import IgnoreRequest
from scrapy.http import Response
from scrapy.utils.defer import deferred_from_coro
from twisted.internet.defer import Deferred

from bingo.fetch.client import HttpClient
from bingo.fetch.client.parser import ReplyParser
from bingo.fetch.download import SNIFFED_BYTES, Download, Downloader
from bingo.fetch.errors import BadBodyError
from bingo.model.frontier_entry import UrlState
from bingo.model.http import Reply

_TOO_LARGE = "it is larger than crawl.max_megabytes"
_ENCODINGS = {"Accept-Encoding": b", ".join(ACCEPTED_ENCODINGS).decode()}
_ENCODING = "Content-Encoding"


class ClientDownloader(downloader.Downloader):
    """The engine's downloader. It has no queues, since the gates have decided when a request may leave."""

    def fetch(self, request: Request) -> Deferred[Response]:  # type: ignore[override]
        return deferred_from_coro(self._respond(request))

    async def _respond(self, request: Request) -> Response:
        reply = request.meta["reply"] = await request.meta["client"].send(request.meta["download"])
        return Response(request.url, reply.status)


class ScrapyDownloader(Downloader):
    def __init__(self, crawler: Crawler) -> None:
        self._crawler, self._client = crawler, HttpClient()
        crawler.signals.connect(self._client.close, signals.spider_closed)

    @cached_property
    def _decompression(self) -> HttpCompressionMiddleware:
        return HttpCompressionMiddleware.from_crawler(self._crawler)

    async def download(self, download: Download) -> Reply:
        assert self._crawler.engine
        download = replace(download, headers={**_ENCODINGS, **download.headers})
        meta = {"download": download, "client": self._client, "verbatim_url": True}
        request = Request(download.url, method=download.method, meta=meta)
        await self._crawler.engine.download_async(request)
        came: ReplyParser = request.meta["reply"]
        try:
            return self._reply(download, came)
        except BadBodyError:
            if 200 <= came.status < 300:
                raise
            return Reply(download.url, came.status, came.headers)  # these count, whatever its body

    async def resolve(self, hostname: str) -> list[str]:
        return await self._client.resolver.addresses(hostname)

    def _reply(self, download: Download, came: ReplyParser) -> Reply:
        if came.is_too_large:
            raise BadBodyError(_TOO_LARGE)
        headers, body = came.headers, bytes(came.body)
        if body and _ENCODING in headers:
            body = self._unpacked(download, body, headers.pop(_ENCODING))
        is_cut_off = came.is_cut_off and 200 <= came.status < 300
        return Reply(download.url, came.status, headers, body, is_cut_off=is_cut_off)

    def _unpacked(self, download: Download, body: bytes, encodings: list[bytes]) -> bytes:
        request = Request(download.url, meta={"download_maxsize": download.size_limit()})
        try:
            packed = Response(download.url, headers={_ENCODING: encodings}, body=body)
            body = self._decompression.process_response(request, packed).body
        except IgnoreRequest as error:
            raise BadBodyError(_TOO_LARGE) from error
        except Exception as error:  # each library has its own
            raise BadBodyError("it could not be unpacked", UrlState.POSTPONED) from error
        if len(body) > download.size_limit(body[:SNIFFED_BYTES]):
            raise BadBodyError(_TOO_LARGE)
        return body
