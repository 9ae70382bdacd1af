"""The records of a JSON endpoint, asked over plain HTTP. When that has changed, it is learned again."""

import asyncio
import json
from dataclasses import asdict, replace

from bingo.fetch.errors import NoBrowserError
from bingo.fetch.rendering import RenderingFetcher
from bingo.model.http import Reply
from bingo.model.redaction import is_secret_value
from bingo.portals import registry
from bingo.portals.data.source import REFUSED_QUERY, DataSource, UnusableAnswerError, parsed
from bingo.portals.form_secrets import FormSecrets
from bingo.portals.html.controls import NONSENSE
from bingo.portals.scripted.driver import NoBoxError
from bingo.portals.scripted.learning import learn_service
from bingo.portals.scripted.trials import send_call
from bingo.portals.source import PortalDownError, RecordPage
from bingo.project import Project
from bingo.store import Db
from bingo.store.portals import portal_wrappers
from bingo.store.portals.portal_wrappers import PageKind
from bingo.store.portals.portals import Portal, PortalState
from portal_wrapping.data import DataPage, DataRecord
from portal_wrapping.endpoints.endpoint import WORDS, Endpoint
from portal_wrapping.queries import PortalQuery, QueryProgress
from portal_wrapping.service import Kind
from portal_wrapping.submission import submit

MAX_RELEARNINGS = 2  # in one run

_STALE = (401, 403, 405, 410, 415, 419)  # as when a key or a token in the request has expired


class JsonSource(DataSource):
    def __init__(self, project: Project, fetcher: RenderingFetcher, portal: Portal) -> None:
        super().__init__(project, fetcher, portal)
        self._fetcher, self._relearnings = fetcher, 0
        self._adopt(portal)

    @property
    def wrapper_id(self) -> int:
        return self._version_id

    async def ask(self, progress: QueryProgress) -> tuple[Reply, DataPage]:
        """A cursor of an endpoint that has moved since is of no use."""
        endpoint, cursor = self._endpoint, progress.following
        position = json.loads(cursor.position) if cursor and cursor.action == endpoint.address else None
        fields = dict(submit(self._portal.service, progress.query.values).fields or ())
        call, earlier = endpoint.request(fields, position), progress.found + progress.skipped
        reply = self._scoped(await send_call(self._client, call), endpoint.scope)
        if reply.status in _STALE:
            raise UnusableAnswerError(f"its endpoint answers {reply.status}")
        if reply.status in REFUSED_QUERY:
            return reply, DataPage()
        page = await parsed(reply, lambda body: endpoint.read(body, call, position, earlier))
        secrets = FormSecrets(self._portal.service, endpoint.call)  # a link to the next page needs its own
        records = await asyncio.to_thread(lambda: [_without_secrets(one, secrets) for one in page.records])
        return reply, replace(page, records=records)

    async def open(self) -> bool:
        await self._check()
        return True

    async def read(self, progress: QueryProgress) -> RecordPage:
        try:
            return await super().read(progress)
        except UnusableAnswerError:
            if not await self._check():
                raise
        return await super().read(progress)

    async def read_now(self, progress: QueryProgress) -> RecordPage:
        page = await self.read(progress)
        return await self.read(progress) if not page.records and await self._check() else page

    async def confirm_working(self, *, after_empty: bool) -> None:
        await self._check()

    async def _check(self) -> bool:
        """Returns whether the endpoint had to be learned again. Raises `PortalDownError`."""
        try:
            await self._confirm_searching()
        except (PortalDownError, UnusableAnswerError) as error:
            await self._relearn(str(error))
            return True
        return False

    async def _confirm_searching(self) -> None:
        """An endpoint that has renamed its parameter may list everything for any words."""
        probe, nonsense = (
            QueryProgress(PortalQuery(((WORDS, word),), "control"))
            for word in (self._endpoint.probe, NONSENSE)
        )
        if not (found := (await self.ask(probe))[1].records):
            await super().confirm_working(after_empty=True)
        elif not self._works and found == (await self.ask(nonsense))[1].records:
            raise PortalDownError("it gives the same records for any words")
        self._works = True

    async def _relearn(self, change: str) -> None:
        self._relearnings += 1
        if self._relearnings > MAX_RELEARNINGS:
            raise PortalDownError(change)
        try:
            service = await learn_service(self._project, self._fetcher, self._client, [self._endpoint.probe])
        except NoBrowserError as error:
            raise PortalDownError(f"{change}, and learning it again needs a browser: {error}") from error
        except (NoBoxError, PortalDownError) as error:
            raise PortalDownError(f"{change}, and {error}") from error
        portal = await asyncio.to_thread(registry.redescribe, self._project, self._portal, service)
        if registry.state(self._project, portal) is PortalState.CANDIDATE:
            raise PortalDownError("its search has changed to POST, which needs approval")
        if service.kind is not Kind.JSON or portal.service.inputs != self._portal.service.inputs:
            raise PortalDownError("its search has changed, and the next run will use the new one")
        await asyncio.to_thread(self._adopt, portal)

    def _adopt(self, portal: Portal) -> None:
        """With another layout, the stored records are to be read again."""
        self._portal = self._client.portal = portal
        self._endpoint = Endpoint.from_json(portal.service.protocol)
        layout = json.dumps(asdict(self._endpoint.layout))

        def version_id(db: Db) -> int:
            latest = portal_wrappers.latest(db, portal.id, PageKind.JSON)
            if latest and latest.data == layout:
                return latest.id
            cause = "learned from its search box"
            return portal_wrappers.add(db, portal.id, layout, cause, labelled=False, kind=PageKind.JSON).id

        self._version_id = self._project.store.retry_transaction(version_id)


def _without_secrets(record: DataRecord, secrets: FormSecrets) -> DataRecord:
    """An answer may repeat the request's key, and have tokens of its own that no page shows."""
    remove = secrets.remove_from_text
    fields = {
        name: remove(value) if isinstance(value, str) else list(map(remove, value))
        for name, value in record.fields.items()
        if not (isinstance(value, str) and is_secret_value(name, value))
    }
    return replace(record, fields=fields)
