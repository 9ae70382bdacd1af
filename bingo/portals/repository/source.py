"""The records of a repository."""

from dataclasses import replace

from bingo.model.http import Reply
from bingo.portals.data.source import REFUSED_QUERY, DataSource, parsed
from portal_wrapping.oai.replies import ROOT, ListedPage, RepositoryFacts, read_identify, read_records
from portal_wrapping.oai.requests import list_records, verb
from portal_wrapping.queries import QueryProgress


class RepositorySource(DataSource):
    async def identify(self) -> RepositoryFacts:
        return await parsed(await self.send(verb(self._portal.service, "Identify")), read_identify)

    async def ask(
        self, progress: QueryProgress, since: str = "", until: str = ""
    ) -> tuple[Reply, ListedPage]:
        service = self._portal.service
        reply = await self.send(
            progress.following or list_records(service, progress.query.values, since, until)
        )
        if reply.status in REFUSED_QUERY and ROOT.encode() in reply.body:  # some send errors so
            reply = replace(reply, status=200)
        return reply, await parsed(reply, lambda data: read_records(data, service))
