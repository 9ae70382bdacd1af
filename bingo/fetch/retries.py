"""Trying a request again within the run, after a failure that may pass. The host's rest lies between."""

from scrapy import Request
from scrapy.http import Response

from bingo.fetch.errors import OVERLOADED, BrokenConnectionError, FetchError

# A server that is overloaded asks us to come back. Other failures are less likely to pass so soon.
_RETRIES = dict.fromkeys((408, 425, 500, 502, 504), 1) | dict.fromkeys(OVERLOADED, 2)


def retry(request: Request, ending: Response | Exception) -> Request | None:
    """A POST is never sent twice."""
    if isinstance(ending, Response):
        allowed = _RETRIES.get(ending.status, 0)
    else:
        allowed = int(isinstance(FetchError.of(ending), BrokenConnectionError))
    made = request.meta.get("retries", 0)
    if request.method != "GET" or made >= allowed:
        return None
    return request.replace(meta=request.meta | {"retries": made + 1})
