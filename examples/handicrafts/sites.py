"""Serves pages.toml as a small German site, until Ctrl-C."""

import contextlib
import re
import tomllib
from collections.abc import Iterator
from html import escape
from pathlib import Path
from wsgiref.simple_server import make_server
from wsgiref.types import StartResponse, WSGIEnvironment

PORT = 8101


def page(title: str, body: str) -> bytes:
    return (
        f'<!DOCTYPE html><html lang="de"><title>{title}</title><nav><a href="/">Start</a></nav>'
        f"<main><h1>{title}</h1>{body}</main></html>"
    ).encode()


def articles() -> Iterator[tuple[str, str, str]]:
    """Each with its path, title and HTML."""
    sections = tomllib.loads(Path(__file__).with_name("pages.toml").read_text("utf-8"))
    for section, texts in sections.items():
        for name, text in texts.items():
            title, _, body = escape(text).partition("\n")
            yield f"/{section}/{name}", title, re.sub(r"\[(.+?)\]\((.+?)\)", r'<a href="\2">\1</a>', body)


CONTENTS = "".join(f'<li><a href="{path}">{title}</a></li>' for path, title, _ in articles())
PAGES = {path: page(title, f"<p>{body}</p>") for path, title, body in articles()}
PAGES["/"] = page("Werkstattblatt", f"<ul>{CONTENTS}</ul>")


def site(request: WSGIEnvironment, respond: StartResponse) -> list[bytes]:
    found = PAGES.get(request["PATH_INFO"])
    respond("200 OK" if found else "404 Not Found", [("Content-Type", "text/html; charset=utf-8")])
    return [found or b"Nicht gefunden"]


if __name__ == "__main__":
    with make_server("127.0.0.1", PORT, site) as server, contextlib.suppress(KeyboardInterrupt):
        print(f"Serving http://127.0.0.1:{PORT}/", flush=True)
        server.serve_forever()
