import random

import pytest

from bingo.fetch.client.connection import request_head
from bingo.fetch.client.parser import MAX_HEAD_BYTES, BadHeadError, ReplyParser

OK = b"HTTP/1.1 200 OK\r\n"
CHUNKED = OK + b"Transfer-Encoding: chunked\r\n\r\n"


def parsed(*parts, limit=10_000):
    parser = ReplyParser(lambda _: limit)
    for part in parts:
        assert not parser.is_done
        parser.feed(part)
    return parser


def split(dice, data):
    cuts = sorted(dice.sample(range(1, len(data)), dice.randint(0, min(len(data) - 1, 40))))
    return [data[start:end] for start, end in zip([0, *cuts], [*cuts, None], strict=True)]


@pytest.mark.parametrize("seed", range(5))
def test_a_reply_is_the_same_however_it_is_framed_and_split(seed):
    dice = random.Random(seed)
    for _ in range(100):
        body, end = b"0\r\n\r\n" + dice.randbytes(dice.randint(2, 300)), dice.choice([b"\r\n", b"\n"])
        head = [
            b"HTTP/1.1 201",
            b"set-cookie: a=1",
            b"no colon",
            b"X-Long: one",
            b"\ttwo",
            b"Set-Cookie:b=2 ",
        ]
        if dice.random() < 0.5:
            lines = [*head, b"Content-Length: %d" % len(body), b""]
            rest = body
        else:
            chunks = (line for one in split(dice, body) for line in (b"%X;x=y" % len(one), one))
            lines = [*head, b"Transfer-Encoding: Chunked", b"", *chunks, b"0", b"Trailer: 1", b""]
            rest = b""
        before = dice.choice([b"", b"\r\n", b"HTTP/1.1 103 Early Hints\r\nLink: </a>\r\n\r\n"])
        reply = parsed(*split(dice, before + end.join([*lines, rest])))
        assert (reply.status, reply.body, reply.is_done, reply.is_cut_off) == (201, body, True, False)
        assert (reply.headers["Set-Cookie"], reply.headers["X-Long"]) == ([b"a=1", b"b=2"], [b"one two"])
        assert reply.may_reuse and "Link" not in reply.headers


@pytest.mark.parametrize(
    "data",
    [
        OK + b"Content-Length: 2\r\n\r\nlonger",
        OK + b"Content-Length: 2\r\nConnection: Close\r\n\r\nok",
        b"HTTP/1.0 200 OK\r\nContent-Length: 2\r\n\r\nok",
        b"HTTP/1.1 304 Not Modified\r\nContent-Length: 4\r\n\r\nbody",
        CHUNKED + b"2\r\nok\r\nno chunk\r\n",
        CHUNKED + b"2\r\nlonger\r\n0\r\n\r\n",
        CHUNKED + b"f" * 5000,
    ],
)
def test_a_connection_whose_next_bytes_are_in_doubt_is_not_used_again(data):
    reply = parsed(data)
    assert reply.is_done and not reply.may_reuse
    assert reply.is_cut_off == data.startswith(CHUNKED)


@pytest.mark.parametrize(
    "data", [OK + b"Content-Length: 11\r\n\r\n", OK + b"\r\n" + b"x" * 11, CHUNKED + b"ffff\r\n" + b"x" * 11]
)
def test_a_body_ends_at_the_limit(data):
    reply = parsed(data, limit=10)
    assert (reply.is_done, reply.is_too_large, reply.may_reuse) == (True, True, False)


@pytest.mark.parametrize(
    "data",
    [
        b"SSH-2.0-OpenSSH",
        b"HTTP/1.1 OK\r\n\r\n",
        OK + b"X: y\r\n" * MAX_HEAD_BYTES,
        OK + b"Content-Length: 1\r\nContent-Length: 2\r\n\r\n",
    ],
    ids=["another protocol", "no status", "endless", "two lengths"],
)
def test_what_is_no_reply_is_refused(data):
    with pytest.raises(BadHeadError):
        parsed(data)


def test_a_redirect_without_a_length_ends_with_its_head():
    reply = parsed(b"HTTP/1.1 302 Found\r\nLocation: /next\r\n\r\n")
    assert (reply.is_done, reply.is_cut_off, reply.may_reuse) == (True, False, False)
    assert not parsed(b"HTTP/1.1 302 Found\r\n\r\n").is_done


def test_a_value_cannot_begin_another_header():
    head = request_head("GET", "/", {"Cookie": "a=\udce4\r\nHost: other"})
    assert head == b"GET / HTTP/1.1\r\nCookie: a=\xe4  Host: other\r\n\r\n"
