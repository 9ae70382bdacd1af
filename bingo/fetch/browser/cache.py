"""Replies that many pages need, such as their scripts, a menu or a search index."""

import asyncio
import time
from collections import OrderedDict
from collections.abc import Awaitable, Callable
from weakref import WeakValueDictionary

from bingo.fetch.errors import is_transient
from bingo.model.http import Reply, Request

MAX_BYTES = 64 * 2**20
SCRIPT_SECONDS = 3600
DATA_SECONDS = 600

_OVERHEAD = 2000  # bytes of an entry beside its body
_NOT_LOGGED_IN = (401, 403)

Send = Callable[[Request], Awaitable[Reply]]
_Key = tuple[str | None, str, str, bytes, frozenset[tuple[str, str]]]


class ReplyCache:
    """Apart for each host whose pages ask, since a reply may have taken that host's credentials."""

    def __init__(self) -> None:
        self._replies: OrderedDict[_Key, tuple[Reply, float]] = OrderedDict()
        self._turns: WeakValueDictionary[_Key, asyncio.Lock] = WeakValueDictionary()
        self._size = 0

    async def fetch(self, request: Request, send: Send, seconds: float) -> Reply:
        """A header may choose the reply, as `Range` does."""
        headers = frozenset(pair for pair in request.headers.items() if pair[0] != "Referer")
        key = (request.page_host, request.method, request.url, request.body, headers)
        async with self._turns.setdefault(key, asyncio.Lock()):
            if key in self._replies and time.monotonic() - self._replies[key][1] < seconds:
                self._replies.move_to_end(key)
                return self._replies[key][0]
            reply = await send(request)
            if not (is_transient(reply.status) or reply.status in _NOT_LOGGED_IN):
                self._keep(key, reply)
            return reply

    def _keep(self, key: _Key, reply: Reply) -> None:
        self._drop(key)
        self._replies[key] = reply, time.monotonic()
        self._size += len(reply.body) + _OVERHEAD
        while self._size > MAX_BYTES:
            self._drop(next(iter(self._replies)))

    def _drop(self, key: _Key) -> None:
        if entry := self._replies.pop(key, None):
            self._size -= len(entry[0].body) + _OVERHEAD
