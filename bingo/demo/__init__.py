"""A small web of our own on loopback, and a project that crawls it."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import tomlkit

from bingo import settings
from bingo.demo.pages import Library, Page, newspaper
from bingo.errors import InputError
from bingo.files import read_text, write_text
from bingo.model.urls import host_of
from bingo.project.opening import create_store

_HEADING = "# Written by `bingo demo`, which starts this project afresh each time.\n"
_EXAMPLES = {
    "Science/Birds": ["barn-owl", "robin", "heron"],
    "Science/Astronomy": ["mars", "moon", "venus"],
    "Baking": ["sourdough", "scones", "baguette"],
}


@contextmanager
def sites(port: int = 0) -> Iterator[tuple[str, str]]:
    """The addresses of the newspaper and the library: on this port and the next, or on any free ones."""
    with _serve(Library().get, port and port + 1) as library, _serve(newspaper(library).get, port) as paper:
        yield paper, library


@contextmanager
def demo_project(folder: Path) -> Iterator[None]:
    """Serve the demo's web, and write a project with an empty database for it into the folder."""
    _clear(folder)
    with sites() as (paper, library):
        crawl = {
            "contact": "mailto:demo@example.org",
            "allowed_hosts": [host_of(paper), host_of(library)],
            "allow_private_addresses": True,
            "delay": 0,
            "max_pages": 300,
            "max_time": "45s",
        }
        topics = [
            {"path": path, "examples": [paper + name for name in names]} for path, names in _EXAMPLES.items()
        ]
        write_text(folder / "bingo.toml", _HEADING + tomlkit.dumps({"crawl": crawl, "topic": topics}))
        create_store(folder.resolve(), settings.load(folder)).close()  # or the last one would count as lost
        yield


def _clear(folder: Path) -> None:
    written = folder / "bingo.toml"
    if written.is_file() and read_text(written).startswith(_HEADING):
        for file in folder.glob("bingo.db*"):
            file.unlink()
    elif folder.is_file() or any(folder.glob("*")):
        raise InputError(f"{folder} holds something other than the demo. Name a new folder: bingo demo DIR.")
    folder.mkdir(parents=True, exist_ok=True)


@contextmanager
def _serve(get: Callable[[str], Page | None], port: int) -> Iterator[str]:
    class Handler(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            page = get(self.path)
            content_type, body = page or ("text/plain", b"Not found")
            self.send_response(200 if page else 404)
            self.send_header("Content-Type", content_type)
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, format: str, *args: object) -> None:
            pass

    try:
        server = ThreadingHTTPServer(("127.0.0.1", port), Handler)
    except OSError as error:
        raise InputError(f"Cannot serve on port {port}: {error.strerror}. Choose another.") from error
    with server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/"
        finally:
            server.shutdown()
