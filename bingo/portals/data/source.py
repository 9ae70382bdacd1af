"""What all sources share whose portal names its fields itself."""

import asyncio
from collections.abc import AsyncIterator, Callable, Collection, Sequence
from dataclasses import replace
from itertools import chain, islice
from typing import TypeVar

from bingo.fetch import Fetcher
from bingo.fetch.errors import FetchError, raise_for_status
from bingo.model.http import Reply
from bingo.model.records import Fields
from bingo.model.redaction import secrets_in
from bingo.model.urls import host_of
from bingo.portals.client import PortalClient
from bingo.portals.form_secrets import FormSecrets
from bingo.portals.html.controls import general_queries
from bingo.portals.records.identity import RecordIdentifier
from bingo.portals.source import PortalDownError, RecordPage, RecordSource
from bingo.project import Project
from bingo.store.portals import portal_queries
from bingo.store.portals.portals import Portal
from portal_wrapping.data import DataPage
from portal_wrapping.queries import PortalQuery, QueryProgress
from portal_wrapping.service import ServiceError, Values
from portal_wrapping.submission import Submission

T = TypeVar("T")

REFUSED_QUERY = (400, 404, 422)  # how some portals answer a query that finds nothing, or that they refuse

_MAX_KNOWN = 2
_MAX_CONTROLS = 6


class UnusableAnswerError(FetchError):
    """The portal has answered, but not as it was described."""


class DataSource(RecordSource):
    """A subclass says how to `ask`. The constructor reads the database."""

    def __init__(self, project: Project, fetcher: Fetcher, portal: Portal) -> None:
        self._project, self._portal = project, portal
        self._client = PortalClient(project, fetcher, portal)
        self._identifier = RecordIdentifier(project, portal)
        history = project.store.retry_transaction(lambda db: portal_queries.history(db, portal.id))
        fruitful = sorted((each for each, _ in history if each.found), key=lambda each: -each.found)
        self._known = [each.query.values for each in fruitful[:_MAX_KNOWN]]
        self._works = False

    @property
    def requests(self) -> int:
        return self._client.requests

    @property
    def has_seen_results(self) -> bool:
        return bool(self._known)

    @property
    def wrapper_id(self) -> int:
        return 1

    async def ask(self, progress: QueryProgress) -> tuple[Reply, DataPage]:
        raise NotImplementedError

    async def open(self) -> bool:
        return False

    async def control(self) -> RecordPage | None:
        return None

    async def repair(self, known: Sequence[Fields], names: Collection[str]) -> RecordPage | None:
        return None

    async def note_drift(self, reason: str) -> None:
        """Fields that the portal names itself cannot be misread."""

    async def read(self, progress: QueryProgress) -> RecordPage:
        return await self.identified(progress, *await self.ask(progress))

    async def read_now(self, progress: QueryProgress) -> RecordPage:
        return await self.read(progress)

    async def flush(self, *, is_last: bool) -> AsyncIterator[RecordPage]:
        return
        yield

    async def confirm_working(self, *, after_empty: bool) -> None:
        general = general_queries(self._portal.service, self._project.settings.language)
        for values in islice(dict.fromkeys(chain(self._known, general)), _MAX_CONTROLS):
            if await self._finds(values):
                return
        raise PortalDownError("it finds nothing for any query")

    async def identified(self, progress: QueryProgress, reply: Reply, page: DataPage) -> RecordPage:
        values = progress.query.values
        records = await asyncio.to_thread(self._identifier.identify_data, page.records, reply, values)
        self._works |= bool(page.records)
        if page.records and not self._known:
            self._known.append(values)
        return RecordPage(
            progress,
            records,
            wrapper_id=self.wrapper_id,
            total=page.total,
            following=page.following,
            shows_working=self._works,
            skipped=len(page.records) - len(records),
            is_wrapped=False,
            deleted=list(map(self._identifier.id_of_key, page.deleted)),
        )

    async def send(self, submission: Submission) -> Reply:
        """The reply lacks the secrets that the request carried."""
        reply = await self._client.send(submission)
        return self._scoped(FormSecrets(self._portal.service, submission).remove_from(reply))

    def _scoped(self, reply: Reply, scope: str | None = None) -> Reply:
        """A page with a secret in its URL is open only to those who have that."""
        page = self._portal.service.page
        scope = reply.private_scope or scope or (host_of(page) if secrets_in(page) else None)
        return replace(reply, private_scope=scope)

    async def _finds(self, values: Values) -> bool:
        _, page = await self.ask(QueryProgress(PortalQuery(values, "control")))
        return bool(page.records)


async def parsed(reply: Reply, read: Callable[[bytes], T]) -> T:
    """Raises `FetchError`, whose cause is the `ServiceError` if `read` has raised one."""
    raise_for_status(reply)
    try:
        return await asyncio.to_thread(read, reply.body)
    except ServiceError as error:
        raise UnusableAnswerError(f"its answer is of no use: {str(error).rstrip('.')}") from error
