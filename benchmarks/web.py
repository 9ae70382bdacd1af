"""A generated web on many loopback addresses, served from one process.

Each host leans to one subject. Words follow Zipf's law, and pages weigh about 20 KB. Each has a menu and
30 links in its text: 8 to pages below it, 3 to other hosts, and the rest to pages beside and above it.
So the web has no end, and late in a crawl a page brings as many new URLs as it does early.
"""

import asyncio
import contextlib
import multiprocessing
import random
import socket
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate
from typing import Any

SUBJECTS = 50
_SYLLABLES = [consonant + vowel for consonant in "bdfgklmnprstvz" for vowel in "aeiou"]
_FUNCTION = "the of and to in that with for this from".split()
_SENTENCES = 400  # of each subject
_CHILDREN = 8
_FAR_LINKS = 3
_NEAR_LINKS = 19
_BALLAST = f"<style>{'p.text { margin: 0 } ' * 200}</style><script>{'track(); ' * 600}</script>"


@dataclass(frozen=True)
class Web:
    hosts: int
    latency: float = 0.05
    port: int = 0

    def host(self, number: int) -> str:
        return f"127.1.{number // 250}.{number % 250 + 1}:{self.port}"

    def url(self, host: int, page: int) -> str:
        return (
            f"http://{self.host(host)}/part{page % 7}/{self._name(host, page).replace(' ', '-')}-{page}.html"
        )

    def subject(self, host: int, page: int) -> int:
        return (host if page % 4 else host + page) % SUBJECTS

    def page(self, host: int, page: int) -> bytes:
        dice = random.Random(page * self.hosts + host)
        own = self._sentences[self.subject(host, page)]
        menu = "".join(f'<li class="item">{self._link(host, number)}</li>' for number in range(8))
        paragraphs = []
        links = [self._link(*end) for end in self._ends(host, page, dice)]
        for pair in zip(links[::2], links[1::2], strict=True):
            parts = [*dice.choices(own, k=4), *pair]
            paragraphs.append(f'<div class="row"><p class="text">{" ".join(dice.sample(parts, 6))}</p></div>')
        title = self._name(host, page)
        head = f"<title>{title}</title>{_BALLAST}"
        body = f"<nav><ul>{menu}</ul></nav><main><h1>{title}</h1>{''.join(paragraphs)}</main>"
        return f"<!doctype html><html><head>{head}</head><body>{body}</body></html>".encode()

    def _ends(self, host: int, page: int, dice: random.Random) -> list[tuple[int, int]]:
        """A host's pages form a tree, numbered level by level."""
        above = [max(page - 1, 0) // _CHILDREN]
        while above[-1]:
            above.append((above[-1] - 1) // _CHILDREN)
        below = range(page * _CHILDREN + 1, (page + 1) * _CHILDREN + 1)
        near = [dice.choice(above) * _CHILDREN + dice.randint(1, _CHILDREN) for _ in range(_NEAR_LINKS)]
        far = (
            host + SUBJECTS * dice.randrange(self.hosts) + (dice.random() < 0.3) for _ in range(_FAR_LINKS)
        )
        ends = [(host, number) for number in (*below, *near)]
        ends += [(other % self.hosts, dice.randrange(_CHILDREN**2)) for other in far]
        return dice.sample(ends, len(ends))

    def _link(self, host: int, page: int) -> str:
        return f'<a href="{self.url(host, page)}">{self._name(host, page)}</a>'

    def _name(self, host: int, page: int) -> str:
        words = self._words[self.subject(host, page)]
        return f"{words[(host + page) % 60]} {words[(host * 7 + page * 13) % len(words)]}"

    @cached_property
    def _words(self) -> list[list[str]]:
        """Each subject's own, and last those that all share."""
        dice = random.Random(0)
        sizes = [600] * SUBJECTS + [30_000]
        return [["".join(dice.choices(_SYLLABLES, k=3)) for _ in range(size)] for size in sizes]

    @cached_property
    def _sentences(self) -> list[list[str]]:
        dice, common = random.Random(1), self._words[-1]
        zipf = list(accumulate(1 / rank for rank in range(1, len(common) + 1)))

        def sentence(own: list[str]) -> str:
            words = dice.choices(own, cum_weights=zipf[: len(own)], k=3) + dice.choices(
                common, cum_weights=zipf, k=7
            )
            words += dice.choices(_FUNCTION, k=4)
            return " ".join(dice.sample(words, len(words))).capitalize() + "."

        return [[sentence(own) for _ in range(_SENTENCES)] for own in self._words[:-1]]


class _Connection(asyncio.Protocol):
    def __init__(self, web: Web, host: int, count: Any) -> None:
        self._web, self._host, self._count = web, host, count

    def connection_made(self, transport: Any) -> None:
        self._transport = transport

    def data_received(self, data: bytes) -> None:
        number = data.split(b" ", 2)[1].removesuffix(b".html").rpartition(b"-")[2]
        body = self._web.page(self._host, int(number)) if number.isdigit() else b""
        self._count.value += bool(body)
        head = (
            f"HTTP/1.1 {'200 OK' if body else '404 Not Found'}\r\nContent-Type: text/html; charset=utf-8\r\n"
        )
        answer = f"{head}Content-Length: {len(body)}\r\n\r\n".encode() + body
        asyncio.get_running_loop().call_later(
            self._web.latency * random.uniform(0.5, 1.5), self._send, answer, b"HTTP/1.0" in data
        )

    def _send(self, answer: bytes, is_last: bool) -> None:
        self._transport.write(answer)
        if is_last:
            self._transport.close()


async def _serve(web: Web, count: Any, ready: Any) -> None:
    web.page(0, 0)
    for number in range(web.hosts):
        address = web.host(number).partition(":")[0]
        await asyncio.get_running_loop().create_server(
            lambda n=number: _Connection(web, n, count), address, web.port
        )
    ready.set()
    await asyncio.Event().wait()


@contextlib.contextmanager
def serving(hosts: int, latency: float) -> Iterator[tuple[Web, Any]]:
    """The web, and the number of pages that it has been asked for."""
    with socket.create_server(("127.1.0.1", 0)) as probe:
        web = Web(hosts, latency, probe.getsockname()[1])
    count, ready = multiprocessing.RawValue("q"), multiprocessing.Event()
    server = multiprocessing.Process(target=lambda: asyncio.run(_serve(web, count, ready)))
    server.start()
    try:
        if not ready.wait(60):
            raise RuntimeError(
                "The web did not start. It needs a file descriptor for each host: see `ulimit -n`."
            )
        yield web, count
    finally:
        server.kill()
