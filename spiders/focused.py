"""The spider of the main job."""

from collections.abc import Callable
from contextlib import closing

from bingo.crawl.readers import BatchReader
from bingo.run.loop import RunLoop
from bingo.run.progress import Progress
from bingo.run.session import WorkerMode
from bingo.settings import seconds
from spiders.base import ProjectSpider


class FocusedSpider(ProjectSpider):
    """`scrapy crawl bingo [-a project=DIR] [-a max_pages=N] [-a max_time=2h]`"""

    name = "bingo"
    mode = WorkerMode.START
    max_time: str | None = None
    readers = 0  # further processes that read the pages
    report: Callable[[Progress], None] | None = None

    async def work(self) -> None:
        limit = self.max_time or self.project.settings.crawl.max_time
        loop = RunLoop(self.project, self.fetcher, self.mode, seconds(limit) if limit else None, self.report)
        with closing(BatchReader(self.readers)) as reader:
            await loop.crawl(reader)
