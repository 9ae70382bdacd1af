"""The kinds of portal: for each its `RecordSource`, and how it is harvested."""

from typing import Protocol

from bingo.fetch import Fetcher
from bingo.fetch.budget import Budget
from bingo.ingest.records import RecordWriter
from bingo.portals.client import PortalClient
from bingo.portals.data.feed import FeedSource
from bingo.portals.harvest.harvester import Harvester
from bingo.portals.harvest.topics import TopicFit
from bingo.portals.harvest.upkeep import HarvestOptions
from bingo.portals.html.probe import probe
from bingo.portals.html.session import FormSession
from bingo.portals.html.source import FormSource
from bingo.portals.repository.harvester import RepositoryHarvester
from bingo.portals.repository.source import RepositorySource
from bingo.portals.source import ProbeResult, RecordSource
from bingo.project import Project
from bingo.store.portals.portals import Portal
from portal_wrapping.service import Kind, Service


class HarvestJob(Protocol):
    """The harvest of one portal, as the scheduler sees it."""

    gained: int  # new records that were wanted
    expected_gain: float | None  # of its next step; None when it is done

    @property
    def is_proven(self) -> bool: ...

    @property
    def requests(self) -> int: ...

    async def step(self) -> None: ...

    async def close(self) -> None: ...


class SourceFactory:
    """`create` and `harvester` read the database, so call them in a thread."""

    def __init__(self, project: Project, fetcher: Fetcher) -> None:
        self._project, self._fetcher = project, fetcher
        self._sessions: dict[Service, FormSession] = {}  # they keep their tokens from one call to the next

    def create(self, portal: Portal) -> RecordSource:
        parts = (self._project, self._fetcher, portal)
        match portal.service.kind:
            case Kind.FORM:
                session = self._sessions.setdefault(portal.service, FormSession(*parts))
                return FormSource(self._project, portal, session)
            case Kind.FEED:
                return FeedSource(*parts)
            case Kind.REPOSITORY:
                return RepositorySource(*parts)

    def harvester(
        self,
        portal: Portal,
        writer: RecordWriter,
        budget: Budget,
        fit: TopicFit | None,
        options: HarvestOptions,
    ) -> HarvestJob:
        source, client = self.create(portal), PortalClient(self._project, self._fetcher, portal)
        if isinstance(source, RepositorySource):
            return RepositoryHarvester(source, client, writer, fit, options)
        return Harvester(source, client, writer, budget, fit, options)

    async def probe(self, portal: Portal) -> ProbeResult:
        """For the other kinds, the harvest's first records tell."""
        if portal.service.kind is not Kind.FORM:
            return ProbeResult.NEW_PAGES
        return await probe(self._project, self._fetcher, portal)
