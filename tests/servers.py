"""Real HTTP servers on loopback, which record what they are asked."""

import contextlib
import socket
import socketserver
import threading
import time
from collections.abc import Iterator
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@dataclass
class Hit:
    method: str
    target: str
    headers: dict
    body: bytes
    at: float


@dataclass
class Answer:
    body: str | bytes | Iterator = ""  # an iterator is sent piece by piece, without a length
    status: int = 200
    content_type: str = "text/html; charset=utf-8"
    headers: dict = field(default_factory=dict)


def redirect(location):
    return Answer(status=302, headers={"Location": location})


@dataclass
class Site:
    """`pages` maps each target to HTML, to an `Answer`, or to a function of the `Hit`. "*" takes the rest."""

    pages: dict
    host: str = ""
    scheme: str = "http"
    hits: list = field(default_factory=list)
    connections: set = field(default_factory=set)  # that are open

    def url(self, target):
        return f"{self.scheme}://{self.host}{target}"

    @property
    def requested(self):
        """The targets in the order asked for, without robots.txt."""
        return [hit.target for hit in self.hits if hit.target != "/robots.txt"]

    def answer(self, hit):
        self.hits.append(hit)
        page = self.pages.get(hit.target, self.pages.get("*", Answer("Not found", 404)))
        page = page(hit) if callable(page) else page
        return page if isinstance(page, Answer) else Answer(page)


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def respond(self):
        sent = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        answer = self.server.site.answer(
            Hit(self.command, self.path, dict(self.headers), sent, time.monotonic())
        )
        body = answer.body.encode() if isinstance(answer.body, str) else answer.body
        self.send_response(answer.status)
        is_whole = isinstance(body, bytes)
        framing = {"Content-Length": len(body)} if is_whole else {"Connection": "close"}
        for name, value in {"Content-Type": answer.content_type, **framing, **answer.headers}.items():
            self.send_header(name, value)
        self.end_headers()
        for piece in [body] if is_whole else body:
            self.wfile.write(piece)

    do_GET = do_POST = respond  # noqa: N815

    def handle(self):
        self.server.site.connections.add(self)
        with contextlib.suppress(OSError):  # the crawler may hang up
            super().handle()
        self.server.site.connections.remove(self)

    def log_message(self, *_):
        pass


class _Server6(ThreadingHTTPServer):
    address_family = socket.AF_INET6


@contextlib.contextmanager
def serve(pages, tls=None, address="127.0.0.1", port=0):
    kind = _Server6 if ":" in address else ThreadingHTTPServer
    with kind((address, port), _Handler) as server:
        if tls:
            server.socket = tls.wrap_socket(server.socket, server_side=True)
        name = f"[{address}]" if ":" in address else address
        server.site = Site(pages, f"{name}:{server.server_port}", "https" if tls else "http")
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield server.site
        finally:
            server.shutdown()


def free_ports(count):
    """For servers that cannot choose their own."""
    with contextlib.ExitStack() as stack:
        listeners = [stack.enter_context(socket.create_server(("127.0.0.1", 0))) for _ in range(count)]
        return [each.getsockname()[1] for each in listeners]


@contextlib.contextmanager
def serve_raw(replies):
    """Answers each target with exactly its bytes, or those of a function, and hangs up."""

    class Handler(socketserver.StreamRequestHandler):
        def handle(self):
            with contextlib.suppress(OSError):
                target = self.rfile.readline().split()[1].decode()
                lines = iter(lambda: self.rfile.readline().rstrip(b"\r\n"), b"")
                site.hits.append(Hit("GET", target, dict(line.split(b": ", 1) for line in lines), b"", 0.0))
                reply = replies.get(target, b"HTTP/1.1 404 Not Found\r\nConnection: close\r\n\r\n")
                self.wfile.write(reply() if callable(reply) else reply)

    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Handler) as server:
        site = Site(replies, f"127.0.0.1:{server.server_address[1]}")
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield site
        finally:
            server.shutdown()
