"""From the bytes of a connection to a reply. It accepts the sloppy heads and chunks that browsers accept."""

import re
from collections.abc import Callable, Generator

from bingo.fetch.download import SNIFFED_BYTES
from bingo.model.http import REDIRECTS

MAX_HEAD_BYTES = 256 * 1024  # as in Chromium

_STATUS = re.compile(rb"HTTP/(\d(?:\.\d)?) +(\d{3})(?!\d)", re.IGNORECASE)
_NOT_BLANK = re.compile(rb"\S")
_END_OF_HEAD = re.compile(rb"\n\r?\n")
_FOLD = re.compile(rb"\r?\n[ \t]+")
_HEADER = re.compile(rb"^[ \t]*([\w!#$%&'*+.^`|~-]+)[ \t]*:(.*)", re.MULTILINE)
_CHUNK_SIZE = re.compile(rb"([0-9a-fA-F]{1,16})[ \t]*(?:;.*)?\r?")
_MAX_LINE_BYTES = 4096  # between chunks
_NO_BODY = (204, 304)

# Yields whenever it needs more bytes.
_Steps = Generator[None, None, None]


class BadHeadError(Exception):
    """What the server sent is no HTTP reply."""


class ReplyParser:
    def __init__(self, size_limit: Callable[[bytes | None], int], *, is_head_only: bool = False) -> None:
        """`size_limit` says how large a body may be, given its beginning or None."""
        self.status = 0  # until the head is complete
        self.headers: dict[str, list[bytes]] = {}  # names in Title-Case
        self.body = bytearray()
        self.is_done = self.is_too_large = False
        self.is_cut_off = True  # until the body's end has come
        self.may_reuse = False  # the connection
        self.has_begun = False
        self._size_limit, self._is_head_only = size_limit, is_head_only
        self._buffer = bytearray()
        self._steps: _Steps | None = self._reply()

    def feed(self, data: bytes) -> None:
        """Raises `BadHeadError`."""
        self.has_begun = True
        self._buffer += data
        if self._steps and next(self._steps, True):
            self.is_done = True
        if len(self.body) > self._size_limit(bytes(self.body[:SNIFFED_BYTES])):
            self.is_done = self.is_too_large = True
        self.may_reuse &= not (self.is_too_large or self._buffer)

    def close(self) -> None:
        """Frees the buffer at once. The generator refers back to the parser."""
        self._steps = None

    def _reply(self) -> _Steps:
        version = b""
        while not self.status:
            version = self._read_head((yield from self._head()))
        lengths = {int(one) for one in self._listed("Content-Length") if one.isdigit() and len(one) < 20}
        if self._is_head_only or self.status in _NO_BODY:
            self.is_cut_off = False
        elif b"chunked" in self._listed("Transfer-Encoding"):
            yield from self._chunks()
        elif len(lengths) > 1:
            raise BadHeadError("the server declared two lengths")
        elif lengths and min(lengths) > self._size_limit(None):
            self.is_too_large = True
        elif lengths:
            yield from self._copy(min(lengths))
            self.is_cut_off = False
        elif self.status in REDIRECTS and "Location" in self.headers:
            self.is_cut_off = False
            return  # as a browser does, since the server may never close the connection
        else:
            self.is_cut_off = False  # the end of the connection is that of the body
            yield from self._copy(self._size_limit(None) + 1)
        options = self._listed("Connection")
        stays_open = b"close" not in options and (version == b"1.1" or b"keep-alive" in options)
        self.may_reuse = stays_open and not self.is_cut_off

    def _head(self) -> Generator[None, None, bytes]:
        buffer, searched = self._buffer, 0
        while not (start := _NOT_BLANK.search(buffer)):
            buffer.clear()
            yield
        blanks = start.start()
        del buffer[:blanks]
        while not (end := _END_OF_HEAD.search(buffer, searched, MAX_HEAD_BYTES)):
            if len(buffer) >= MAX_HEAD_BYTES:
                raise BadHeadError("the server's headers have no end")
            if not b"HTTP/".startswith(buffer[:5].upper()):
                raise BadHeadError("the server's answer is not HTTP")
            searched = max(len(buffer) - 2, 0)
            yield
        head, length = bytes(buffer[: end.start()]), end.end()
        del buffer[:length]
        return head

    def _read_head(self, head: bytes) -> bytes:
        """Returns the version of HTTP. An interim reply, and a line that is no header, are skipped."""
        first, _, lines = head.partition(b"\n")
        if not (found := _STATUS.match(first)):
            raise BadHeadError("the server's answer is not HTTP")
        if int(found[2]) >= 200:
            self.status = int(found[2])
            for name, value in _HEADER.findall(_FOLD.sub(b" ", lines)):
                self.headers.setdefault(name.decode().title(), []).append(value.strip())
        return found[1]

    def _listed(self, name: str) -> list[bytes]:
        return [one.strip().lower() for value in self.headers.get(name, ()) for one in value.split(b",")]

    def _chunks(self) -> _Steps:
        """What is no chunk ends the body as if the connection had broken."""
        while found := _CHUNK_SIZE.fullmatch((yield from self._line())):
            if not (size := int(found[1], 16)):
                self.is_cut_off = False
                yield from self._trailer()
                return
            yield from self._copy(size)
            if (yield from self._line()).strip():
                return

    def _trailer(self) -> _Steps:
        while (line := (yield from self._line())).strip() and len(line) < _MAX_LINE_BYTES:
            pass

    def _line(self) -> Generator[None, None, bytes]:
        buffer = self._buffer
        while (end := buffer.find(b"\n", 0, _MAX_LINE_BYTES)) < 0:
            if len(buffer) >= _MAX_LINE_BYTES:
                return b"?" * _MAX_LINE_BYTES
            yield
        line = bytes(buffer[:end])
        del buffer[: end + 1]
        return line

    def _copy(self, size: int) -> _Steps:
        buffer = self._buffer
        while size > len(buffer):
            size -= len(buffer)
            self.body += buffer
            buffer.clear()
            yield
        self.body += buffer[:size]
        del buffer[:size]
