"""Downloading one request through Scrapy's engine."""

import asyncio
from itertools import islice
from urllib.parse import urldefrag, urlsplit

from OpenSSL import SSL
from scrapy import Request, exceptions
from scrapy.core.downloader.handlers.http11 import HTTP11DownloadHandler, TunnelError
from scrapy.crawler import Crawler
from scrapy.downloadermiddlewares.httpcompression import HttpCompressionMiddleware
from scrapy.http import Response
from scrapy.utils.defer import maybe_deferred_to_future
from service_identity import CertificateError, VerificationError
from twisted.internet.abstract import isIPv6Address
from twisted.internet.error import DNSLookupError, TimeoutError

from bingo.fetch.download import Download, Downloader
from bingo.fetch.errors import BadBodyError, BrokenConnectionError, FetchError, HostUnavailableError
from bingo.model.frontier_entry import UrlState
from bingo.model.http import Reply
from bingo.model.redaction import redact_url

MAX_IDLE = 400  # connections; with those in use, well within the usual 1,024 open files
_CAUSES: dict[type[Exception], str] = {
    exceptions.CannotResolveHostError: "its host name is unknown",
    exceptions.DownloadConnectionRefusedError: "the connection was refused",
    exceptions.DownloadTimeoutError: "it took longer than crawl.timeout",
    exceptions.ResponseDataLossError: "its answer broke off",
}


class ScrapyDownloader(Downloader):
    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler

    async def download(self, download: Download) -> Reply:
        assert self._crawler.engine
        cancelled = asyncio.get_running_loop().create_future()
        meta = {"download": download, "cancelled": cancelled}
        meta |= {"download_timeout": download.timeout, "download_maxsize": download.max_bytes}
        if download.proxy:  # its login is among the headers
            proxy = urlsplit(download.proxy)
            meta["proxy"] = f"{proxy.scheme}://{proxy.netloc.rpartition('@')[2]}"
        try:
            request = Request(download.url, None, download.method, download.headers, download.body, meta=meta)
            response = await self._crawler.engine.download_async(request)
        except asyncio.CancelledError:
            cancelled.set_result(None)
            raise
        except Exception as error:
            raise _explained(error) from error
        headers = {name.decode("latin-1"): values for name, values in response.headers.items()}
        return Reply(urldefrag(response.url).url, response.status, headers, response.body)

    async def resolve(self, hostname: str) -> str | None:
        """Scrapy's resolver keeps its answer, so the connection goes to the address that was checked."""
        from twisted.internet import reactor  # importing it earlier would install the wrong one

        try:
            is_address = isIPv6Address(hostname)
            return hostname if is_address else await maybe_deferred_to_future(reactor.resolve(hostname))  # type: ignore[arg-type]
        except (DNSLookupError, TimeoutError, UnicodeError):
            return None


class DownloadHandler(HTTP11DownloadHandler):
    """Sends a URL's secrets without logging them, can be cancelled, and keeps few connections open."""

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
        try:
            return super().process_response(request, response)
        except Exception as error:
            if response.status >= 300:  # its status and headers count, whatever the body
                return response.replace(body=b"")
            if isinstance(error, exceptions.IgnoreRequest):
                raise exceptions.DownloadCancelledError from error
            raise BadBodyError(f"it could not be unpacked ({error})", UrlState.POSTPONED) from error


def _explained(error: Exception) -> FetchError:
    if isinstance(error, FetchError):
        return error
    if isinstance(error, exceptions.DownloadCancelledError):
        return BadBodyError("it is larger than crawl.max_megabytes")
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
