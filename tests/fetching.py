"""bingo's own fetcher and gates in this process. httpx downloads, since Scrapy starts only once."""

import asyncio
import contextlib

import httpx

from bingo.fetch.budget import Budget
from bingo.fetch.errors import BrokenConnectionError
from bingo.fetch.http import HttpFetcher
from bingo.model.http import Reply
from bingo.portals import registry, reports
from bingo.portals.caller import PortalCaller
from bingo.portals.discovery import add_portals
from bingo.portals.harvest.upkeep import HarvestOptions
from bingo.project import Project
from bingo.run.loop import RunLoop
from tests.projects import configure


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


class Jobs:
    """What the commands do, for a project that may reach the given sites."""

    def __init__(self, folder, sites, topics=None, approve="get", **settings):
        self.project = Project(configure(folder, sites, topics or {}, approve=approve, **settings))

    def run(self, job, requests=200):
        return asyncio.run(job(HttpFetcher(self.project, HttpxDownloader(), Budget(requests))))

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
