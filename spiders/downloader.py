"""Downloading one request through Scrapy's engine."""

from dataclasses import replace

from scrapy import Request, signals
from scrapy.core import downloader
from scrapy.crawler import Crawler
from scrapy.http import Response
from scrapy.utils.defer import deferred_from_coro
from twisted.internet.defer import Deferred

from bingo.fetch.client import HttpClient
from bingo.fetch.client.parser import ReplyParser
from bingo.fetch.client.unpacking import ACCEPTED, unpacked
from bingo.fetch.download import SNIFFED_BYTES, Download, Downloader
from bingo.fetch.errors import BadBodyError
from bingo.model.http import Reply

_TOO_LARGE = "it is larger than crawl.max_megabytes"
_ENCODINGS = {"Accept-Encoding": ACCEPTED}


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

    async def download(self, download: Download) -> Reply:
        assert self._crawler.engine
        download = replace(download, headers={**_ENCODINGS, **download.headers})
        meta = {"download": download, "client": self._client, "verbatim_url": True}
        request = Request(download.url, method=download.method, meta=meta)
        await self._crawler.engine.download_async(request)
        came: ReplyParser = request.meta["reply"]
        try:
            return _reply(download, came)
        except BadBodyError:
            if 200 <= came.status < 300:
                raise
            return Reply(download.url, came.status, came.headers)  # these count, whatever its body

    async def resolve(self, hostname: str) -> list[str]:
        return await self._client.resolver.addresses(hostname)


def _reply(download: Download, came: ReplyParser) -> Reply:
    if came.is_too_large:
        raise BadBodyError(_TOO_LARGE)
    encodings = came.headers.pop("Content-Encoding", []) if came.body else []
    body, is_whole = unpacked(bytes(came.body), encodings, download.size_limit())
    if len(body) > download.size_limit(body[:SNIFFED_BYTES]):
        raise BadBodyError(_TOO_LARGE)
    is_cut_off = (came.is_cut_off or not is_whole) and 200 <= came.status < 300
    packed_part = 0 if is_whole else len(came.body)
    return Reply(
        download.url, came.status, came.headers, body, is_cut_off=is_cut_off, packed_part=packed_part
    )
