"""Undoing a Content-Encoding. A packed body has an end of its own, which tells whether all has come."""

import sys
import zlib
from collections.abc import Callable, Sequence
from gzip import BadGzipFile, GzipFile
from io import BufferedIOBase, BytesIO
from typing import NamedTuple

import brotli

from bingo.fetch.errors import BadBodyError
from bingo.model.frontier_entry import UrlState

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

ACCEPTED = "gzip, deflate, br, zstd"

_STEP_BYTES = 2**16


class Unpacked(NamedTuple):
    body: bytes
    is_whole: bool


def unpacked(body: bytes, encodings: Sequence[bytes], limit: int) -> Unpacked:
    """Stops soon after `limit` bytes, and skips names such as "identity". Raises `BadBodyError`."""
    names, is_whole = [name.strip().lower() for name in b",".join(encodings).split(b",")], True
    for unpack in filter(None, map(_UNPACKERS.get, reversed(names))):
        try:
            body, has_end = unpack(body, limit)
        except (BadGzipFile, zlib.error, brotli.error, zstd.ZstdError) as error:
            raise BadBodyError("it could not be unpacked", UrlState.POSTPONED) from error
        is_whole &= has_end
        if len(body) > limit:
            break
    return Unpacked(body, is_whole)


def _gzip(packed: bytes, limit: int) -> Unpacked:
    return _read(GzipFile(fileobj=BytesIO(packed)), limit)


def _zstd(packed: bytes, limit: int) -> Unpacked:
    return _read(zstd.ZstdFile(BytesIO(packed)), limit)


def _read(file: BufferedIOBase, limit: int) -> Unpacked:
    body = bytearray()
    try:
        while len(body) <= limit and (part := file.read1(_STEP_BYTES)):
            body += part
    except EOFError:
        return Unpacked(bytes(body), False)
    except BadGzipFile:  # browsers ignore a wrong checksum, and what follows it
        if not body:
            raise
    return Unpacked(bytes(body), True)


def _deflate(packed: bytes, limit: int) -> Unpacked:
    try:
        return _inflate(packed, limit, zlib.MAX_WBITS)
    except zlib.error:  # some servers leave out zlib's header
        return _inflate(packed, limit, -zlib.MAX_WBITS)


def _inflate(packed: bytes, limit: int, window: int) -> Unpacked:
    stream = zlib.decompressobj(window)
    return Unpacked(stream.decompress(packed, limit + 1), stream.eof)


def _brotli(packed: bytes, limit: int) -> Unpacked:
    stream = brotli.Decompressor()
    body = bytearray(part := stream.process(packed, output_buffer_limit=_STEP_BYTES))
    while part and len(body) <= limit and not stream.is_finished():
        body += (part := stream.process(b"", output_buffer_limit=_STEP_BYTES))
    return Unpacked(bytes(body), stream.is_finished())


_UNPACKERS: dict[bytes, Callable[[bytes, int], Unpacked]] = {
    b"gzip": _gzip,
    b"x-gzip": _gzip,
    b"deflate": _deflate,
    b"br": _brotli,
    b"zstd": _zstd,
}
