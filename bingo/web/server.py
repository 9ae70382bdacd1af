"""Uvicorn on Scrapy's event loop, so that calls to portals go through Scrapy like all other requests."""

import contextlib
import ipaddress
import socket
from collections.abc import Iterator

import uvicorn

from bingo.errors import BingoError
from bingo.fetch.budget import Budget
from bingo.fetch.rendering import RenderingFetcher
from bingo.project import Project
from bingo.web.app import create

_SECONDS_TO_FINISH = 3


def listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family)
    except OSError as error:
        raise BingoError(f"Cannot listen on {host}:{port}: {error.strerror}.") from error
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # or a body waits 40 ms behind its headers
    return listener


def address(listener: socket.socket) -> str:
    host, port, *_ = listener.getsockname()
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


async def run(project: Project, fetcher: RenderingFetcher, listener: socket.socket) -> None:
    """Serve until SIGINT or SIGTERM, on which the runner closes the budget."""
    host = listener.getsockname()[0]
    app = create(project, fetcher, ["localhost", host] if ipaddress.ip_address(host).is_loopback else [])
    config = uvicorn.Config(
        app, log_config=None, lifespan="off", ws="none", timeout_graceful_shutdown=_SECONDS_TO_FINISH
    )
    await _Server(config, fetcher.gates.budget).serve([listener])


class _Server(uvicorn.Server):
    def __init__(self, config: uvicorn.Config, budget: Budget) -> None:
        super().__init__(config)
        self._budget = budget

    @contextlib.contextmanager
    def capture_signals(self) -> Iterator[None]:
        yield  # Scrapy's engine handles signals

    async def on_tick(self, counter: int) -> bool:
        return await super().on_tick(counter) or self._budget.closed
