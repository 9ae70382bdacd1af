"""The records of an OpenSearch service that answers in Atom or RSS."""

from bingo.model.http import Reply
from bingo.portals.data.source import REFUSED_QUERY, DataSource, parsed
from portal_wrapping.data import DataPage
from portal_wrapping.feeds import read_feed
from portal_wrapping.queries import QueryProgress
from portal_wrapping.submission import submit


class FeedSource(DataSource):
    async def ask(self, progress: QueryProgress) -> tuple[Reply, DataPage]:
        service = self._portal.service
        asked = progress.following or submit(service, progress.query.values)
        reply = await self.send(asked)
        if reply.status in REFUSED_QUERY:
            return reply, DataPage()
        earlier = progress.found + progress.skipped
        return reply, await parsed(reply, lambda data: read_feed(data, service, asked, earlier))
