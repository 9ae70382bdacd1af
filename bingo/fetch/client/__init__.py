"""The HTTP/1.1 client. Others refuse replies that browsers show, or cost more than reading the page."""

import asyncio
import ssl
import time
from collections import OrderedDict
from collections.abc import Sequence
from functools import cached_property
from urllib.parse import urlsplit

from bingo.fetch.client.connection import Connection, request_head
from bingo.fetch.client.parser import BadHeadError, ReplyParser
from bingo.fetch.client.resolver import Resolver
from bingo.fetch.download import Download
from bingo.fetch.errors import BrokenConnectionError, FetchError, HostUnavailableError
from bingo.model.frontier_entry import UrlState

MAX_IDLE = 400  # connections; with those in use, well within the usual 1,024 open files

_IDLE_SECONDS = 60  # after that, a router may have forgotten the connection without telling either end
_PORTS = {"http": 80, "https": 443}
_FRAMING = ("Content-Length", "Transfer-Encoding")
_PROXY_LOGIN = "Proxy-Authorization"
_LEGACY_SERVER_CONNECT = 4  # an option of OpenSSL, which Python names from 3.12 on

_Route = tuple[str, str | None]  # a site, and the proxy to it


class HttpClient:
    def __init__(self) -> None:
        self.resolver = Resolver()
        self._idle: OrderedDict[_Route, tuple[Connection, float]] = OrderedDict()

    async def send(self, download: Download) -> ReplyParser:
        """The reply as it came, perhaps cut off or packed. Raises `FetchError`."""
        try:
            async with asyncio.timeout(download.timeout):
                return await self._send(download)
        except (OSError, BadHeadError) as error:
            raise _explained(error) from error

    def close(self) -> None:
        while self._idle:
            self._idle.popitem()[1][0].close()

    async def _send(self, download: Download) -> ReplyParser:
        """A server may close an idle connection just as we write, so only what may be repeated uses one."""
        scheme, _, host, path = download.sent_url.split("/", 3)
        route, request = (f"{scheme}//{host}", download.proxy), _request(download, scheme, host, path)
        if download.method == "GET" and (connection := self._take(route)):
            reply = ReplyParser(download.size_limit)
            try:
                return await self._exchange(route, connection, request, reply)
            except ConnectionError:
                if reply.has_begun:
                    raise
        reply = ReplyParser(download.size_limit, is_head_only=download.method == "HEAD")
        return await self._exchange(route, await self._connect(download), request, reply)

    async def _exchange(
        self, route: _Route, connection: Connection, request: bytes, reply: ReplyParser
    ) -> ReplyParser:
        try:
            await connection.exchange(request, reply)
        finally:
            if reply.may_reuse:
                self._keep(route, connection)
            else:
                connection.close()
        return reply

    def _take(self, route: _Route) -> Connection | None:
        while self._idle and next(iter(self._idle.values()))[1] < time.monotonic():
            self._idle.popitem(last=False)[1][0].close()
        return self._idle.pop(route)[0] if route in self._idle else None

    def _keep(self, route: _Route, connection: Connection) -> None:
        if route in self._idle:
            self._idle.pop(route)[0].close()
        self._idle[route] = connection, time.monotonic() + _IDLE_SECONDS
        if len(self._idle) > MAX_IDLE:
            self._idle.popitem(last=False)[1][0].close()

    async def _connect(self, download: Download) -> Connection:
        if not download.proxy:
            return await self._open(download.sent_url, download.addresses)
        try:
            connection = await self._open(download.proxy)
        except (OSError, FetchError) as error:
            raise HostUnavailableError(f"the proxy cannot be reached: {_explained(error)}") from error
        if (site := urlsplit(download.sent_url)).scheme == "https":
            with connection.closed_on_failure():
                await _tunnel(connection, site.netloc if site.port else f"{site.netloc}:443", download)
                await connection.start_tls(self._tls, site.hostname or "")
        return connection

    async def _open(self, url: str, checked: Sequence[str] = ()) -> Connection:
        """Only to the addresses that the guard has checked, if it has."""
        peer = urlsplit(url)
        if not (addresses := checked or await self.resolver.addresses(peer.hostname or "")):
            raise BrokenConnectionError("its host name is unknown")
        connection = await Connection.open(addresses, peer.port or _PORTS[peer.scheme])
        if peer.scheme == "https":
            with connection.closed_on_failure():
                await connection.start_tls(self._tls, peer.hostname or "")
        return connection

    @cached_property
    def _tls(self) -> ssl.SSLContext:
        """Python's defaults refuse ciphers and certificates that browsers accept."""
        context = ssl.create_default_context()
        context.set_ciphers("DEFAULT")
        context.options |= _LEGACY_SERVER_CONNECT
        context.verify_flags &= ~ssl.VERIFY_X509_STRICT
        return context


def _explained(error: Exception) -> FetchError:
    match error:
        case FetchError():
            return error
        case TimeoutError():
            return BrokenConnectionError("it took longer than crawl.timeout")
        case ConnectionRefusedError():
            return BrokenConnectionError("the connection was refused")
        case ssl.SSLCertVerificationError():
            return FetchError("its certificate could not be verified", UrlState.POSTPONED)
    return BrokenConnectionError(f"the connection failed ({str(error) or repr(error)})")


def _request(download: Download, scheme: str, host: str, path: str) -> bytes:
    is_relayed = download.proxy and scheme == "http:"
    headers = {"Host": host} | {name.title(): value for name, value in download.headers.items()}
    for name in _FRAMING if is_relayed else (*_FRAMING, _PROXY_LOGIN):
        headers.pop(name, None)
    if download.body or download.method in ("POST", "PUT", "PATCH"):
        headers["Content-Length"] = str(len(download.body))
    target = download.sent_url if is_relayed else f"/{path}"
    return request_head(download.method, target, headers) + download.body


async def _tunnel(connection: Connection, address: str, download: Download) -> None:
    login = {name: value for name, value in download.headers.items() if name == _PROXY_LOGIN}
    reply = ReplyParser(download.size_limit, is_head_only=True)
    await connection.exchange(request_head("CONNECT", address, {"Host": address} | login), reply)
    if not 200 <= reply.status < 300:
        raise HostUnavailableError("the proxy opened no tunnel to it; check its [[host]] table")
