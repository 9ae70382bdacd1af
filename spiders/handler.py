"""Scrapy's HTTP client, with a limit on the connections that it keeps open."""

from functools import partial
from itertools import islice

from scrapy import Request
from scrapy.core.downloader.handlers.http11 import HTTP11DownloadHandler
from scrapy.http import Response

MOST_IDLE = 400  # with those in use, well within the usual 1,024 open files


class Client(HTTP11DownloadHandler):
    """Twisted keeps each host's connection for four minutes, in which a crawl may meet 20,000 hosts."""

    async def download_request(self, request: Request) -> Response:
        closings = self._pool._timeouts  # of the idle connections, the oldest first
        for closing in islice(closings.values(), max(len(closings) - MOST_IDLE, 0)):
            closing.reset(0)
        whole, call = request.meta.get("with secrets"), request.meta.get("call")
        start = partial(super().download_request, request.replace(**whole) if whole else request)
        response: Response = await (call.download(start) if call else start())
        return response.replace(url=request.url) if whole else response
