"""Getting a reply for a request, past the gates that keep a crawl safe and polite."""

from typing import Protocol

from bingo.model.http import Reply, Request


class Fetcher(Protocol):
    async def fetch(self, request: Request) -> Reply:
        """The reply after any redirects, whatever its status. Raises `FetchError` if there is none."""
