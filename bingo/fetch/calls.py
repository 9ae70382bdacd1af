"""A request that someone waits for, through all of its redirects and retries."""

import asyncio
from collections.abc import Awaitable, Callable, Coroutine, Mapping
from dataclasses import dataclass, field
from typing import Any

from scrapy.http import Response

from bingo.fetch.errors import AbandonedError


@dataclass
class Call:
    permit: Callable[[], Awaitable[None]] | None = None  # raises if the request may no longer leave
    secrets: Mapping[str, str] = field(default_factory=dict)  # with what the archive has in their place
    _is_abandoned: bool = False
    _download: asyncio.Task[Response] | None = None

    def abandon(self) -> None:
        """The request then ends like one that failed, so that its host's turn is given back."""
        self._is_abandoned = True
        if self._download:
            self._download.cancel()

    async def check(self) -> None:
        if self.permit and not self._is_abandoned:
            await self.permit()
        if self._is_abandoned:
            raise AbandonedError

    async def download(self, start: Callable[[], Coroutine[Any, Any, Response]]) -> Response:
        if self._is_abandoned:
            raise AbandonedError
        self._download = asyncio.create_task(start())
        try:
            return await self._download
        except asyncio.CancelledError:
            if self._is_abandoned:
                raise AbandonedError from None
            raise
