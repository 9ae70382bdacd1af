import gzip
import zlib

import brotli
import pytest

from bingo.fetch.client.unpacking import unpacked, zstd
from bingo.fetch.errors import BadBodyError

BODY = b" ".join(b"owl %d" % number for number in range(40_000))
PACKERS = [
    (b"gzip", lambda body: gzip.compress(body, 1)),
    (b"deflate", zlib.compress),
    (b"deflate", lambda body: zlib.compress(body, wbits=-zlib.MAX_WBITS)),
    (b"br", lambda body: brotli.compress(body, quality=2)),
    (b"zstd", zstd.compress),
    (b"BR, identity, x-gzip", lambda body: gzip.compress(brotli.compress(body, quality=2))),
]


@pytest.mark.parametrize(("name", "pack"), PACKERS)
def test_only_a_body_with_its_end_is_whole(name, pack):
    packed = pack(BODY)
    assert unpacked(packed, [name], len(BODY)) == (BODY, True)
    for length in (5, len(packed) // 2, len(packed) - 1):
        body, is_whole = unpacked(packed[:length], [name], len(BODY))
        assert BODY.startswith(body)
        assert not is_whole


@pytest.mark.parametrize(("name", "pack"), PACKERS)
def test_unpacking_stops_soon_after_the_limit(name, pack):
    assert 1000 < len(unpacked(pack(bytes(2**21)), [name], 1000).body) < 2**18


@pytest.mark.parametrize("name", [b"gzip", b"deflate", b"br", b"zstd"])
def test_what_is_not_packed_is_refused(name):
    with pytest.raises(BadBodyError):
        unpacked(b"\xff" * 100, [name], 1000)


def test_all_members_are_read_whatever_follows_the_last():
    assert unpacked(gzip.compress(b"owl") * 2 + b"\n", [b"gzip"], 1000) == (b"owlowl", True)
    assert unpacked(gzip.compress(b"owl")[:-8] + bytes(8), [b"gzip"], 1000) == (b"owl", True)
    assert unpacked(zstd.compress(b"owl") * 2, [b"zstd"], 1000) == (b"owlowl", True)
