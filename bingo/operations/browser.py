"""Checking and installing the browser."""

import asyncio
import subprocess
import sys
from dataclasses import dataclass

from bingo.errors import BingoError
from bingo.fetch.browser import check_playwright
from bingo.fetch.errors import NoBrowserError


@dataclass(frozen=True)
class InstalledBrowser:
    path: str
    version: str
    has_sandbox: bool


def try_chromium() -> InstalledBrowser:
    """Start it once. Raises `NoBrowserError`."""
    check_playwright()
    from bingo.fetch.browser.chromium import Chromium

    async def start() -> InstalledBrowser:
        chromium = Chromium()
        version = (await chromium.start()).version
        await chromium.close()
        return InstalledBrowser(chromium.path, version, chromium.has_sandbox)

    return asyncio.run(start())


def fetch_chromium() -> InstalledBrowser:
    try:
        try:
            return try_chromium()
        except NoBrowserError as error:
            if not error.can_be_fetched:
                raise
        command = [sys.executable, "-m", "playwright", "install", "--no-shell", "chromium"]
        if subprocess.run(command, check=False).returncode:
            raise BingoError("Chromium could not be downloaded. Install your system's package of it.")
        return try_chromium()
    except NoBrowserError as error:
        raise BingoError(f"{error}.") from error
