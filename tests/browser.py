"""A real `bingo serve` on loopback, and a real Chromium to visit it."""

import contextlib
import shutil
import signal

import httpx
import pytest
from playwright.sync_api import expect, sync_playwright

from tests.commands import Running

# The address bar's pop-ups cost each new context more CPU than a test does. This list replaces Playwright's,
# so it repeats those that would call other hosts or disturb a test.
_DISABLED = """WebUIOmniboxPopup WebUIOmniboxAimPopup
    AimEnabled AvoidUnnecessaryBeforeUnloadCheckSync DestroyProfileOnBrowserClose HttpsUpgrades LensOverlay
    HttpsFirstBalancedModeAutoEnable MediaRouter NetworkTimeServiceQuerying OptimizationHints PaintHolding
    PreconnectToSearch"""
_FLAGS = ["--disable-gpu", "--disable-quic", f"--disable-features={','.join(_DISABLED.split())}"]


@contextlib.contextmanager
def serving(folder, **variables):
    """Yields the portal's address, without a final slash, once it answers."""
    with Running(folder, "serve", "--port", 0, **variables) as server:
        url = server.first_line().split()[-1].removesuffix("/")
        httpx.get(f"{url}/static/site.css", trust_env=False, timeout=120).raise_for_status()
        yield url
        server.signal(signal.SIGTERM)
        server.end(143)


def client(url, **options):
    return httpx.Client(base_url=url, trust_env=False, timeout=60, **options)


@contextlib.contextmanager
def chromium():
    if not (path := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("Chromium is not installed (on Debian: apt-get install chromium)")
    expect.set_options(timeout=60_000)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=path, args=_FLAGS)
        yield browser
        browser.close()
