"""Rate limits, cross-site checks and size limits for requests."""

import ipaddress
import math
import threading
import time
from collections import deque
from urllib.parse import urlsplit

from fastapi import HTTPException, Request
from starlette.types import Message

from bingo.web.request_project import project_of

_WINDOW = 60
_CLIENTS_AT_FULL_RATE = 10


class RateLimit:
    """A sliding window for each client, and one ten times as large for all, which also bounds memory."""

    def __init__(self) -> None:
        self._calls: deque[tuple[float, str]] = deque()
        self._lock = threading.Lock()

    def check(self, request: Request, per_minute: int) -> None:
        """Count a call, or raise a 429."""
        if seconds := self.wait(client_of(request), per_minute, time.monotonic()):
            headers = {"Retry-After": str(seconds)}
            raise HTTPException(429, "That was too much at once. Please try again in a minute.", headers)

    def wait(self, client: str, per_minute: int, now: float) -> int:
        """The seconds until the client may call. If that is 0, the call is counted."""
        with self._lock:
            while self._calls and self._calls[0][0] <= now - _WINDOW:
                self._calls.popleft()
            if len(own := [at for at, caller in self._calls if caller == client]) >= per_minute:
                return math.ceil(own[0] + _WINDOW - now)
            if len(self._calls) >= per_minute * _CLIENTS_AT_FULL_RATE:
                return math.ceil(self._calls[0][0] + _WINDOW - now)
            self._calls.append((now, client))
            return 0


def client_of(request: Request) -> str:
    """The client's address. An IPv6 /64 counts as one client, since one user controls all of it."""
    host = request.client.host if request.client else ""
    try:
        address = ipaddress.IPv6Address(host)
    except ValueError:
        return host
    return str(address.ipv4_mapped or int(address) >> 64)


def is_cross_site(request: Request) -> bool:
    """Whether a browser sent this on behalf of another site. Other programs send neither header."""
    if relation := request.headers.get("Sec-Fetch-Site"):
        return relation not in ("same-origin", "none")
    origin, public = request.headers.get("Origin"), urlsplit(project_of(request).settings.site.url or "")
    ours = {request.headers.get("Host"), public.netloc or None}
    return origin is not None and origin.partition("://")[2] not in ours


def refuse_cross_site(request: Request) -> None:
    """For routes without a login. Requests from `site.origins` are allowed."""
    allowed = project_of(request).settings.site.origins
    if is_cross_site(request) and request.headers.get("Origin") not in allowed:
        raise HTTPException(403, "This came from another site, and was not accepted.")


def limit_body(request: Request, limit: int, message: str = "") -> Request:
    """The same request, but reading more than `limit` bytes of its body raises a 413."""
    received = 0

    async def receive() -> Message:
        nonlocal received
        event = await request.receive()
        if (received := received + len(event.get("body", b""))) > limit:
            raise HTTPException(413, message or f"The request is larger than the limit of {limit} bytes.")
        return event

    return Request(request.scope, receive)
