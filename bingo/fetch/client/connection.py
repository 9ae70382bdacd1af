"""One connection to a server or a proxy, which carries one request at a time."""

import asyncio
import ssl
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Self, cast

from aiohappyeyeballs import addr_to_addr_infos, start_connection

from bingo.fetch.client.parser import BadHeadError, ReplyParser

_NEXT_ADDRESS_SECONDS = 0.25  # RFC 8305
_ONE_LINE = str.maketrans("\r\n\0", "   ")


class Connection(asyncio.Protocol):
    _transport: asyncio.Transport

    def __init__(self) -> None:
        self._loop = asyncio.get_running_loop()
        self._exchange: tuple[ReplyParser, asyncio.Future[None]] | None = None

    @classmethod
    async def open(cls, addresses: Sequence[str], port: int) -> Self:
        """To the first of these IP addresses that answers."""
        infos = [info for one in addresses for info in addr_to_addr_infos((one, port)) or ()]
        opened = await start_connection(infos, happy_eyeballs_delay=_NEXT_ADDRESS_SECONDS)
        return (await asyncio.get_running_loop().create_connection(cls, sock=opened))[1]

    async def start_tls(self, context: ssl.SSLContext, hostname: str) -> None:
        name = hostname.rstrip(".")
        secured = await self._loop.start_tls(self._transport, self, context, server_hostname=name)
        if not secured:
            raise ConnectionError("the server closed it")
        self._transport = secured

    async def exchange(self, request: bytes, parser: ReplyParser) -> None:
        """Send a request, and feed the parser until the reply or the connection ends."""
        self._exchange = parser, self._loop.create_future()
        try:
            if self.is_open:
                self._transport.write(request)
                await self._exchange[1]
        finally:
            self._exchange = None
            parser.close()
        if not parser.status:
            raise ConnectionError("the server closed it without an answer")

    @property
    def is_open(self) -> bool:
        return not self._transport.is_closing()

    def close(self) -> None:
        self._transport.abort()

    @contextmanager
    def closed_on_failure(self) -> Iterator[None]:
        try:
            yield
        except BaseException:
            self.close()
            raise

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._transport = cast(asyncio.Transport, transport)

    def data_received(self, data: bytes) -> None:
        if not self._exchange or self._exchange[1].done():
            self.close()  # it would pass for the next reply
            return
        parser, ended = self._exchange
        try:
            parser.feed(data)
        except BadHeadError as error:
            ended.set_exception(error)
        if parser.is_done:
            ended.set_result(None)

    def connection_lost(self, error: Exception | None) -> None:
        if self._exchange and not self._exchange[1].done():
            self._exchange[0].is_cut_off |= error is not None
            self._exchange[1].set_result(None)


def request_head(method: str, target: str, headers: Mapping[str, str]) -> bytes:
    """A value keeps the bytes that a server sent, as in a cookie, but cannot begin another header."""
    lines = [f"{method} {target} HTTP/1.1", *(f"{name}: {value}" for name, value in headers.items())]
    if not "".join(lines).isprintable():
        lines = [line.translate(_ONE_LINE) for line in lines]
    return "\r\n".join([*lines, "", ""]).encode(errors="surrogateescape")
