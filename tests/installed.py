"""`python -m tests.installed PATH/bingo` tries an installed bingo in an empty folder, with an empty home."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

from tests import servers
from tests.bingo.crawl.birds import EXAMPLES, articles
from tests.browser import client
from tests.projects import configure

_PAGES = ("/", "/static/site.css", "/admin/login", "/admin/static/admin.js", "/openapi.json")


def check(program, folder):
    bare = {"cwd": folder, "env": {"HOME": str(folder), "PATH": os.defpath}, "text": True}

    def bingo(*words):
        return subprocess.run(
            [program, *words], **bare, stdout=subprocess.PIPE, check=True, timeout=300
        ).stdout

    assert "Owls at dusk" in bingo("demo")
    bingo("init")
    with servers.serve(articles(8)) as site:
        configure(folder, [site], {"Birds": list(map(site.url, EXAMPLES))})
        bingo("crawl")
    with subprocess.Popen([program, "serve", "--port", "0"], **bare, stdout=subprocess.PIPE) as server:
        try:
            with client(server.stdout.readline().split()[-1]) as portal:
                for path in _PAGES:
                    portal.get(path).raise_for_status()
                assert site.url("/7") in portal.get("/search?q=feather").text
        finally:
            server.terminate()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        check(Path(sys.argv[1]).absolute(), Path(scratch))
    print("The demo, a crawl and the portal work.")
