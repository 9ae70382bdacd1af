"""Choosing a portal's `RecordSource` by its kind. HTML forms are the only kind so far."""

from bingo.fetch import Fetcher
from bingo.portals.html.probe import probe
from bingo.portals.html.session import FormSession
from bingo.portals.html.source import FormSource
from bingo.portals.source import ProbeResult, RecordSource
from bingo.project import Project
from bingo.store.portals.portals import Portal
from portal_wrapping.service import Service


class SourceFactory:
    def __init__(self, project: Project, fetcher: Fetcher) -> None:
        self._project, self._fetcher = project, fetcher
        self._sessions: dict[Service, FormSession] = {}  # they keep their tokens from one call to the next

    def create(self, portal: Portal) -> RecordSource:
        """Reads the database, so call it in a thread."""
        session = self._sessions.setdefault(portal.service, FormSession(self._project, self._fetcher, portal))
        return FormSource(self._project, portal, session)

    async def probe(self, portal: Portal) -> ProbeResult:
        return await probe(self._project, self._fetcher, portal)
