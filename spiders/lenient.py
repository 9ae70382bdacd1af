"""Scrapy's reply parser, made to accept the sloppy heads and chunks that browsers accept."""

import re
from typing import Any

from scrapy.core.downloader.handlers import http11
from twisted.web import http

MAX_HEAD_BYTES = 256 * 1024  # as in Chromium
_NAME = re.compile(rb"[\w!#$%&'*+.^`|~-]+")
_FRAMING = {
    b"content-length": re.compile(rb"\d+(?:, *\d+)*"),
    b"transfer-encoding": re.compile(rb"(?i)chunked"),
}
_PADDED_SIZE = re.compile(rb"([0-9a-fA-F]+)[ \t]+[;\r]")


class _ChunkDecoder(http._ChunkedTransferDecoder):
    def _dataReceived_CHUNK_LENGTH(self) -> bool:  # noqa: N802
        if padded := _PADDED_SIZE.match(self._buffer[: http.maxChunkSizeLineLength]):
            del self._buffer[padded.end(1) : padded.end() - 1]
            self._start = 0
        return super()._dataReceived_CHUNK_LENGTH()


class _Parser(http11._LenientHTTPClientParser):
    """A line of the head that cannot be understood is skipped."""

    MAX_LENGTH = MAX_HEAD_BYTES
    _transferDecoders = {b"chunked": _ChunkDecoder}  # noqa: N815, RUF012
    _head_bytes = 0

    def lineReceived(self, line: bytes) -> None:  # noqa: N802
        self._head_bytes += len(line) + 1
        if self._head_bytes > MAX_HEAD_BYTES:
            self.lineLengthExceeded(line)  # type: ignore[no-untyped-call]
        elif self._partialHeader is not None:
            super().lineReceived(line)
        elif line.strip() or self.state != "STATUS":
            super().lineReceived(line.lstrip(b" \t"))

    def headerReceived(self, name: bytes, value: bytes) -> None:  # noqa: N802
        name = name.strip().lower()
        if _NAME.fullmatch(name) and (name not in _FRAMING or _FRAMING[name].fullmatch(value)):
            super().headerReceived(name, value)  # type: ignore[no-untyped-call]


class _Protocol(http11._LenientHTTP11ClientProtocol):
    def request(self, request: Any) -> Any:
        reply = super().request(request)
        self._parser.__class__ = _Parser  # Twisted offers no other way to choose the parser
        return reply


class LenientFactory(http11._LenientHTTP11ClientFactory):
    def buildProtocol(self, addr: Any) -> _Protocol:  # noqa: N802
        return _Protocol(self._quiescentCallback)  # type: ignore[no-untyped-call]
