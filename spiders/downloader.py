"""Downloading one request through Scrapy's engine."""

import asyncio
from dataclasses import replace
from itertools import islice
from urllib.parse import urlsplit

from OpenSSL import SSL
from scrapy import Request, exceptions, signals
from scrapy.core.downloader.handlers.http11 import HTTP11DownloadHandler, TunnelError
from scrapy.crawler import Crawler
from scrapy.downloadermiddlewares.httpcompression import HttpCompressionMiddleware
from scrapy.http import Response
from service_identity import CertificateError, VerificationError

from bingo.fetch.download import SNIFFED_BYTES, Download, Downloader
from bingo.fetch.errors import BadBodyError, BrokenConnectionError, FetchError, HostUnavailableError
from bingo.model.frontier_entry import UrlState
from bingo.model.http import Reply
from bingo.model.redaction import redact_url
from spiders.lenient import LenientFactory
from spiders.resolver import addresses_of

MAX_IDLE = 400  # connections; with those in use, well within the usual 1,024 open files
_TOO_LARGE = "it is larger than crawl.max_megabytes"
_CAUSES: dict[type[Exception], str] = {
    exceptions.CannotResolveHostError: "its host name is unknown",
    exceptions.DownloadConnectionRefusedError: "the connection was refused",
    exceptions.DownloadTimeoutError: "it took longer than crawl.timeout",
}


class ScrapyDownloader(Downloader):
    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        crawler.signals.connect(_check_size, signals.bytes_received)

    async def download(self, download: Download) -> Reply:
        assert self._crawler.engine
        cancelled = asyncio.get_running_loop().create_future()
        meta = {"download": download, "cancelled": cancelled, "verbatim_url": True}
        meta |= {"download_timeout": download.timeout, "download_maxsize": download.size_limit()}
        if download.proxy:  # its login is among the headers
            proxy = urlsplit(download.proxy)
            meta["proxy"] = f"{proxy.scheme}://{proxy.netloc.rpartition('@')[2]}"
        try:
            headers = {
                name: value.encode(errors="surrogateescape") for name, value in download.headers.items()
            }
            request = Request(download.url, None, download.method, headers, download.body, meta=meta)
            response = await self._crawler.engine.download_async(request)
        except asyncio.CancelledError:
            cancelled.set_result(None)
            raise
        except Exception as error:
            raise _explained(error) from error
        return _reply(download, response)

    async def resolve(self, hostname: str) -> list[str]:
        return await addresses_of(hostname)


class DownloadHandler(HTTP11DownloadHandler):
    """Sends a URL's secrets without logging them, can be cancelled, and keeps few connections open."""

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._pool._factory = LenientFactory

    async def download_request(self, request: Request) -> Response:
        # Twisted keeps each connection for four minutes, in which a crawl may meet 20,000 hosts.
        closings = self._pool._timeouts  # of the idle connections, the oldest first
        for closing in islice(closings.values(), max(len(closings) - MAX_IDLE, 0)):
            closing.reset(0)
        download, cancelled, task = (
            request.meta["download"],
            request.meta["cancelled"],
            asyncio.current_task(),
        )
        if cancelled.done() or not task:
            raise exceptions.IgnoreRequest
        cancelled.add_done_callback(lambda _: task.cancel())  # the engine runs us in a task of its own
        if download.sent_url == download.url:
            return await super().download_request(request)
        return (await super().download_request(request.replace(url=download.sent_url))).replace(
            url=request.url
        )


class DecompressionMiddleware(HttpCompressionMiddleware):
    def process_response(self, request: Request, response: Response) -> Request | Response:  # type: ignore[override]
        if "download_stopped" in response.flags:
            return response
        try:
            return super().process_response(request, response)
        except exceptions.IgnoreRequest:
            return response.replace(flags=["download_stopped"])
        except Exception:
            return response.replace(flags=["undecodable"])


def _check_size(data: bytes, request: Request) -> None:
    """Scrapy enforces only the larger limit of sitemaps."""
    start, size = request.meta.get("received", (b"", 0))
    start, size = request.meta["received"] = start + data[: SNIFFED_BYTES - len(start)], size + len(data)
    if size > request.meta["download"].max_bytes and size > request.meta["download"].size_limit(start):
        raise exceptions.StopDownload(fail=False)


def _reply(download: Download, response: Response) -> Reply:
    """Of a reply that is no success, the status and the headers count, whatever is wrong with its body."""
    headers = {name.decode("latin-1"): values for name, values in response.headers.items()}
    reply, body = Reply(download.url, response.status, headers), response.body
    limit = download.size_limit(body[:SNIFFED_BYTES])
    is_too_large = "download_stopped" in response.flags or len(body) > limit
    is_success = 200 <= response.status < 300
    if is_too_large and is_success:
        raise BadBodyError(_TOO_LARGE)
    if "undecodable" in response.flags and is_success:
        raise BadBodyError("it could not be unpacked", UrlState.POSTPONED)
    if is_too_large or "undecodable" in response.flags:
        return reply
    return replace(reply, body=body, is_cut_off=is_success and "dataloss" in response.flags)


def _explained(error: Exception) -> FetchError:
    if isinstance(error, exceptions.DownloadCancelledError):
        return BadBodyError(_TOO_LARGE)
    if _is_about_certificate(error):
        return FetchError("its certificate could not be verified", UrlState.POSTPONED)
    if isinstance(error, TunnelError):
        return HostUnavailableError("the proxy opened no tunnel to it; check its [[host]] table")
    cause = next((text for kind, text in _CAUSES.items() if isinstance(error, kind)), None)
    said = redact_url(" ".join(str(error).split()))[:200]
    return BrokenConnectionError(cause or f"the connection failed ({said})")


def _is_about_certificate(error: BaseException) -> bool:
    """Twisted wraps the cause in `reasons`. OpenSSL has one class for all failures, with a list of codes."""
    if isinstance(error, SSL.Error):
        return "certificate verify failed" in str(error.args)
    wrapped = [reason.value for reason in getattr(error, "reasons", ())]
    causes = filter(None, [error.__cause__, *wrapped])
    return isinstance(error, CertificateError | VerificationError) or any(map(_is_about_certificate, causes))
