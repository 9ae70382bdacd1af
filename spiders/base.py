"""What bingo's spiders share: a project, a fetcher, and one job to run."""

import asyncio
import os
from collections.abc import AsyncIterator
from pathlib import Path
from typing import Any, Self

from scrapy import Spider
from scrapy.crawler import Crawler
from scrapy.exceptions import CloseSpider
from threadpoolctl import threadpool_limits

from bingo.crawl import memory
from bingo.errors import BingoError, InputError
from bingo.fetch.budget import Budget
from bingo.fetch.rendering import RenderingFetcher
from bingo.project import Project
from spiders.downloader import ScrapyDownloader


class ProjectSpider(Spider):
    project: Project
    fetcher: RenderingFetcher
    task: asyncio.Task[Any]

    @classmethod
    def from_crawler(
        cls,
        crawler: Crawler,
        project: Project | str | None = None,
        max_pages: int | str | None = None,
        needs_contact: bool = True,
        **arguments: Any,
    ) -> Self:
        """From `scrapy crawl` and Scrapyd, the arguments come as text, and `project` is a folder."""
        if not isinstance(project, Project):
            project = cls.find_project(project or os.environ.get("BINGO_PROJECT"))
        if needs_contact and not project.settings.crawl.contact:
            cure = 'Write where site owners reach you, as "mailto:you@example.org".'
            raise InputError(f"crawl.contact in bingo.toml is empty. {cure}")
        budget = Budget(int(max_pages or project.settings.crawl.max_pages))
        fetcher = RenderingFetcher(project, ScrapyDownloader(crawler), budget)
        return super().from_crawler(crawler, project=project, fetcher=fetcher, **arguments)

    @classmethod
    def find_project(cls, folder: str | None) -> Project:
        return Project(Path(folder or "."))

    async def start(self) -> AsyncIterator[Any]:
        threadpool_limits(1)  # on matrices this small, further threads only spin
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # for the copy that SciPy has yet to load
        memory.collect_seldom()
        self.task = asyncio.ensure_future(self.work())
        try:
            await self.task
        except BingoError as error:
            raise CloseSpider(str(error)) from error
        finally:
            await self.fetcher.browser.close()
        return
        yield

    async def work(self) -> Any:
        raise NotImplementedError
