"""Generated forms are sent as a real Chromium sends them."""

import queue
import re
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from portal_wrapping.submission import submit
from tests.browser import chromium
from tests.portal_wrapping.forms.generator import page
from tests.portal_wrapping.pages import service

SEEDS = range(50)
WORDS = "Bär & owl"
PRESS = """words => {
    document.querySelector("[name=q]").value = words;
    document.getElementById("press").click();
}"""


class Handler(BaseHTTPRequestHandler):
    """Serves the page of a seed, and notes what is submitted."""

    def do_GET(self):
        seed = re.fullmatch(r"/page/(\d+)", self.path) if self.command == "GET" else None
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.send_response(200 if seed else 204)
        self.send_header("Content-Type", "text/html; charset=utf-8")
        self.end_headers()
        if seed:
            self.wfile.write(page(int(seed[1])).encode())
        elif self.path != "/favicon.ico":
            self.server.submitted.put(comparable(self.command, self.path, self.headers, body))

    def do_POST(self):
        self.do_GET()

    def log_message(self, *_):
        pass


def comparable(method, target, headers, body):
    content_type, _, boundary = headers.get("Content-Type", "").partition("; boundary=")
    body = body.replace(boundary.encode(), b"BOUNDARY") if boundary else body
    return method, target, content_type, headers.get("Origin"), body


@pytest.fixture
def server():
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as listening:
        listening.submitted = queue.Queue()
        threading.Thread(target=listening.serve_forever, args=[0.05], daemon=True).start()
        yield listening
        listening.shutdown()


def test_generated_forms(server):
    origin = f"http://127.0.0.1:{server.server_port}"
    with chromium() as browser:
        tab = browser.new_page()
        for seed in SEEDS:
            tab.goto(url := f"{origin}/page/{seed}")
            tab.evaluate(PRESS, WORDS)
            sent = submit(service(page(seed), url), (("q", WORDS),))
            ours = comparable(sent.method, sent.url.removeprefix(origin), sent.headers(url), sent.body)
            assert ours == server.submitted.get(timeout=60), page(seed)
