"""The kinds of portal: for each its `RecordSource`, and how it is harvested."""

import asyncio
from functools import partial
from typing import Protocol

from bingo.fetch.budget import Budget
from bingo.fetch.errors import NoBrowserError
from bingo.fetch.rendering import RenderingFetcher
from bingo.ingest.records import RecordWriter
from bingo.portals import registry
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
from bingo.portals.scripted.forms import is_scripted
from bingo.portals.scripted.learning import learn_service
from bingo.portals.scripted.session import session_for
from bingo.portals.scripted.source import JsonSource
from bingo.portals.source import PortalDownError, ProbeResult, RecordSource, UninvitedError
from bingo.project import Project
from bingo.store.portals import portal_wrappers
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

    def __init__(self, project: Project, fetcher: RenderingFetcher) -> None:
        self._project, self._fetcher = project, fetcher
        self._sessions: dict[Service, FormSession] = {}  # they keep their tokens from one call to the next
        self._served: set[Service] = set()  # forms that are known to need no browser

    async def prepare(self, portal: Portal, *, may_browse: bool = True) -> Portal:
        """The portal, once a browser has tried its search if that needs one. Raises `FetchError`.

        It may then be a candidate again, if its search has turned out to be a POST.
        """
        if not await self._needs_browser(portal):
            return portal
        if not may_browse:
            raise UninvitedError
        client = PortalClient(self._project, self._fetcher, portal)
        try:
            service = await learn_service(self._project, self._fetcher, client)
        except NoBrowserError as error:
            raise PortalDownError(f"its search needs a browser: {error}") from error
        self._served.add(service)
        return await asyncio.to_thread(registry.redescribe, self._project, portal, service)

    def create(self, portal: Portal) -> RecordSource:
        parts = (self._project, self._fetcher, portal)
        match portal.service.kind:
            case Kind.FORM | Kind.DRIVEN:
                return FormSource(self._project, portal, self._session(portal))
            case Kind.BOX:
                raise ValueError("A box has no source until it is prepared.")
            case Kind.JSON:
                return JsonSource(*parts)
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

    def _session(self, portal: Portal) -> FormSession:
        return self._sessions.setdefault(portal.service, session_for(self._project, self._fetcher, portal))

    async def _needs_browser(self, portal: Portal) -> bool:
        """A form that has a wrapper is known to be answered by its server."""
        if portal.service.kind is not Kind.FORM or portal.described in self._served:
            return portal.service.kind is Kind.BOX
        latest = partial(portal_wrappers.latest, portal_id=portal.id)
        if await asyncio.to_thread(self._project.store.retry_transaction, latest):
            return False
        if await is_scripted(self._session(portal), portal.service, self._project.settings.language):
            return True
        self._served.add(portal.described)
        return False
