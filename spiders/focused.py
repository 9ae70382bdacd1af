"""The spider of the main job."""

from collections.abc import Callable, Mapping
from functools import cached_property, partial
from typing import Any

from scrapy import Request
from scrapy.http import Response
from twisted.python.failure import Failure

from bingo.crawl.visits import Answer, missed
from bingo.fetch.budget import RequestKind
from bingo.fetch.errors import FetchError, Reply
from bingo.run.loop import Crawl
from bingo.run.progress import EndReason, Progress
from bingo.run.session import WorkerMode
from bingo.settings import seconds
from spiders.base import ProjectSpider
from spiders.scheduler import wake


class FocusedSpider(ProjectSpider):
    """`scrapy crawl bingo [-a project=DIR] [-a max_pages=N] [-a max_time=2h]`"""

    name = "bingo"
    may = WorkerMode.START
    max_time: str | None = None
    report: Callable[[Progress], None] | None = None

    @cached_property
    def crawl(self) -> Crawl:
        limit = self.max_time or self.web.project.settings.crawl.max_time
        report = self.report or (lambda _: None)
        return Crawl(
            self.web, partial(wake, self.crawler), report, seconds(limit) if limit else None, self.may
        )

    async def work(self) -> int:
        return await self.crawl.run()

    def next_request(self) -> Request | None:
        while entry := self.crawl.next_place():
            try:
                conditions = self.crawl.conditions(entry)
                request = self.web.request(
                    entry.url, RequestKind.LINKS, conditions, callback=self.visited, errback=self.missed
                )
            except ValueError as error:
                self.crawl.arrive(missed(entry, FetchError(f"it cannot be requested ({error})")))
            else:
                request.meta["place"] = entry
                return request
        return None

    async def visited(self, response: Response) -> None:
        answer = Answer(response.meta["place"], Reply.of(response), _first_hop(response.meta))
        self.crawl.arrive(await answer.read_if_slow())

    def missed(self, failure: Failure) -> None:
        meta = failure.request.meta  # type: ignore[attr-defined]
        self.crawl.arrive(
            missed(meta["place"], FetchError.of(failure.value or Exception()), _first_hop(meta))
        )

    def stop(self) -> None:
        self.crawl.stop(EndReason.STOPPED)


def _first_hop(meta: Mapping[str, Any]) -> int | None:
    return next(iter(meta.get("redirect_reasons", ())), None)
