"""A real `bingo serve` on loopback, and a real Chromium to visit it."""

import contextlib
import shutil
import subprocess

import httpx
import pytest
from playwright.sync_api import expect, sync_playwright

from tests.commands import BINGO, environment


@contextlib.contextmanager
def serving(folder, **variables):
    """Yields the portal's address, without a final slash, once it answers."""
    command = [BINGO, "serve", "--port", "0"]
    with subprocess.Popen(
        command, cwd=folder, env=environment(**variables), stdout=subprocess.PIPE, text=True
    ) as server:
        try:
            url = server.stdout.readline().split()[-1].removesuffix("/")
            httpx.get(f"{url}/static/site.css", trust_env=False, timeout=120).raise_for_status()
            yield url
        finally:
            server.terminate()
    assert server.returncode == 143


def client(url, **options):
    return httpx.Client(base_url=url, trust_env=False, timeout=60, **options)


@contextlib.contextmanager
def chromium():
    if not (path := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("Chromium is not installed (on Debian: apt-get install chromium)")
    expect.set_options(timeout=60_000)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=path, args=["--disable-gpu", "--disable-quic"])
        yield browser
        browser.close()
