"""The records of a repository."""

from dataclasses import replace

from bingo.model.http import Reply
from bingo.portals.data.source import REFUSED_QUERY, DataSource, UnusableAnswerError, parsed
from portal_wrapping.oai.replies import (
    ROOT,
    BadArgumentError,
    ListedPage,
    RepositoryFacts,
    read_identify,
    read_records,
)
from portal_wrapping.oai.requests import list_records, verb
from portal_wrapping.queries import QueryProgress
from portal_wrapping.submission import Submission


class RepositorySource(DataSource):
    _repeats_arguments = False

    async def identify(self) -> RepositoryFacts:
        return await parsed(await self.send(verb(self._portal.service, "Identify")), read_identify)

    async def ask(
        self, progress: QueryProgress, since: str = "", until: str = ""
    ) -> tuple[Reply, ListedPage]:
        """Against the protocol, some repositories want a list's arguments beside its token."""
        first = list_records(self._portal.service, progress.query.values, since, until)
        if not (following := progress.following):
            return await self._list(first)
        if not self._repeats_arguments:
            try:
                return await self._list(following)
            except UnusableAnswerError as error:
                if not isinstance(error.__cause__, BadArgumentError):
                    raise
        fields = dict(first.fields or ()) | dict(following.fields or ())
        answer = await self._list(replace(first, fields=tuple(fields.items())))
        self._repeats_arguments = True
        return answer

    async def _list(self, submission: Submission) -> tuple[Reply, ListedPage]:
        reply = await self.send(submission)
        if reply.status in REFUSED_QUERY and ROOT.encode() in reply.body:  # some send errors so
            reply = replace(reply, status=200)
        return reply, await parsed(reply, lambda data: read_records(data, self._portal.service))
