"""What the fetcher needs of an HTTP client. `spiders.downloader` provides it with Scrapy."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Protocol

from bingo.model.http import Reply

MAX_SITEMAP_BYTES = 50 * 2**20
SNIFFED_BYTES = 2048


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
    addresses: Sequence[str] = ()  # of its host, as the address guard has checked them

    def size_limit(self, start: bytes | None = None) -> int:
        """For a body that begins so, or for any. A sitemap may be as large as its protocol allows."""
        may_be_sitemap = start is None or b"<urlset" in start or b"<sitemapindex" in start
        return max(self.max_bytes, MAX_SITEMAP_BYTES) if may_be_sitemap else self.max_bytes


class Downloader(Protocol):
    async def download(self, download: Download) -> Reply:
        """Follows no redirect and retries nothing. Raises `FetchError`."""

    async def resolve(self, hostname: str) -> list[str]:
        """The addresses that a download may connect to. There are none if the name is unknown."""
