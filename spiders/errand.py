"""The spider behind single calls, such as classifying one URL or querying one portal."""

from collections.abc import Awaitable, Callable
from typing import Any

from bingo.fetch.http import Web
from spiders.base import ProjectSpider


class ErrandSpider(ProjectSpider):
    name = "errand"
    job: Callable[[Web], Awaitable[Any]]

    async def work(self) -> Any:
        try:
            return await self.job(self.web)
        finally:
            self.web.save_rests()
