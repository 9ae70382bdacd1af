"""What the fetcher needs of an HTTP client. `spiders.downloader` provides it with Scrapy."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Protocol

from bingo.model.http import Reply


@dataclass(frozen=True)
class Download:
    """One request as it goes on the wire."""

    url: str  # without its secrets, so that it may be logged
    sent_url: str
    method: str
    body: bytes
    headers: Mapping[str, str]
    proxy: str | None
    timeout: float
    max_bytes: int


class Downloader(Protocol):
    async def download(self, download: Download) -> Reply:
        """Follows no redirect and retries nothing. Raises `FetchError`."""

    async def resolve(self, hostname: str) -> str | None:
        """The address that a download will connect to, or None if the name is unknown."""
