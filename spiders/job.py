"""The spider behind every command that fetches but follows no links, such as `classify` or `serve`."""

from collections.abc import Awaitable, Callable
from typing import Any

from bingo.fetch.rendering import RenderingFetcher
from bingo.project import Project
from spiders.base import ProjectSpider


class JobSpider(ProjectSpider):
    name = "job"
    job: Callable[[Project, RenderingFetcher], Awaitable[Any]]

    async def work(self) -> Any:
        try:
            return await self.job(self.project, self.fetcher)
        finally:
            self.fetcher.gates.save_waits()
