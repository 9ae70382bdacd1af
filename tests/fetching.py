"""bingo's own fetcher and gates in this process. httpx downloads, since Scrapy starts only once."""

import asyncio
import contextlib
import shutil

import httpx
import pytest

from bingo.fetch.browser.chromium import Chromium
from bingo.fetch.budget import Budget
from bingo.fetch.errors import BrokenConnectionError
from bingo.fetch.reading import fetch_document
from bingo.fetch.rendering import RenderingFetcher
from bingo.model.http import Reply
from bingo.portals import registry, reports
from bingo.portals.caller import PortalCaller
from bingo.portals.discovery import add_portals
from bingo.portals.harvest.upkeep import HarvestOptions
from bingo.project import Project
from bingo.run.loop import RunLoop
from tests.projects import configure

needs_chromium = pytest.mark.skipif(
    not (shutil.which("chromium") or shutil.which("chromium-browser")),
    reason="Chromium is not installed (on Debian: apt-get install chromium)",
)


class HttpxDownloader:
    async def download(self, download):
        try:
            async with httpx.AsyncClient(trust_env=False, verify=False, timeout=download.timeout) as http:
                answer = await http.request(
                    download.method, download.sent_url, content=download.body, headers=download.headers
                )
        except httpx.TransportError as error:
            raise BrokenConnectionError("the connection failed") from error
        headers = {name.title(): [value.encode()] for name, value in answer.headers.items()}
        return Reply(download.url, answer.status_code, headers, answer.content)

    async def resolve(self, hostname):
        return [hostname]


class SharedBrowser:
    """One Chromium for several tests, with the event loop that it belongs to. It starts when it is needed."""

    def __init__(self):
        self.runner, self.chromium = asyncio.Runner(loop_factory=asyncio.new_event_loop), Chromium()

    def close(self):
        self.runner.run(self.chromium.close())
        self.runner.close()


class Jobs:
    """What the commands do, for a project that may reach the given sites."""

    def __init__(self, folder, sites, browser, topics=None, approve="get", **settings):
        self._browser = browser
        self.project = Project(
            configure(folder, sites, topics or {}, approve=approve, **{"render": "auto"} | settings)
        )

    def run(self, job, requests=200):
        fetcher = RenderingFetcher(self.project, HttpxDownloader(), Budget(requests))
        fetcher.browser._chromium = self._browser.chromium
        return self._browser.runner.run(job(fetcher))

    def read(self, url, requests=200):
        return self.run(lambda fetcher: fetch_document(fetcher, url), requests)

    def add(self, url):
        return self.run(lambda fetcher: add_portals(self.project, fetcher, url))

    def query(self, pages=1, **values):
        portal, arguments = self.portal, tuple(values.items())
        return self.run(lambda fetcher: PortalCaller(self.project, fetcher).call(portal, arguments, pages))

    def harvest(self, requests=200, **options):
        """Returns the records that are there, by title."""
        self.run(lambda fetcher: RunLoop(self.project, fetcher).harvest(HarvestOptions(**options)), requests)
        return {each.fields["title"]: each for each in reports.all_records(self.project)}

    @property
    def portal(self):
        [only] = registry.ranked(self.project)
        return only

    @property
    def summary(self):
        return reports.summaries(self.project, [self.portal])[0]


@contextlib.contextmanager
def jobs(*arguments, **options):
    made = Jobs(*arguments, **options)
    yield made
    made.project.store.close()
