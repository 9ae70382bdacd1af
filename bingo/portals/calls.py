"""Single calls of a service, for the command line, live search and the Web Service alike."""

import asyncio
import threading
from contextlib import suppress

from bingo.errors import BingoError, InputError
from bingo.fetch.errors import FetchError
from bingo.fetch.http import Web
from bingo.ingest.records import RecordWriter, SavedRecord
from bingo.learning.classifier import DamagedModelError, TopicClassifier
from bingo.learning.record_classifier import RecordClassifier
from bingo.model.frontier_entry import UrlState
from bingo.portals import registry
from bingo.portals.html.identity import RecordIdentifier
from bingo.portals.html.maintenance import DriftError, WrapperMaintainer
from bingo.portals.html.session import FormSession, RejectedError, ResultPage
from bingo.store.content import models
from bingo.store.portals.portals import Portal
from portal_wrapping.service import Service, ServiceError, Values
from portal_wrapping.submission import submit
from portal_wrapping.wrappers import Record, WrapperError


class PortalCaller:
    """Records are stored, and filed by the latest model if there is one."""

    def __init__(self, web: Web) -> None:
        self._web = web
        self._shelf = RecordWriter(web.project, None)
        self._sessions: dict[Service, FormSession] = {}
        self._writing = threading.Lock()  # two calls at once may bring the same record

    async def call(self, portal: Portal, values: Values, pages: int = 1) -> list[SavedRecord]:
        """Raises `InputError` for wrong arguments, and `BingoError` if the portal fails."""
        try:
            submit(portal.service, values)
        except ServiceError as error:
            raise InputError(str(error)) from error
        try:
            caught = await self._call(portal, values, pages)
        except FetchError as error:
            if not isinstance(error, RejectedError) and error.state is not UrlState.QUEUED:
                await self.note(portal, str(error))
            raise BingoError(f"The portal {portal.name} failed: {error}.") from error
        except (DriftError, WrapperError) as error:
            cause = str(error).rstrip(".")
            await self.note(portal, f"its results cannot be read: {cause}")
            raise BingoError(f"The results of {portal.name} cannot be read: {cause}.") from error
        await self.note(portal, None)
        return caught

    async def note(self, portal: Portal, problem: str | None) -> None:
        """The portal's note tells how its latest call ended."""
        if problem != portal.problem:
            await asyncio.to_thread(registry.mark, self._web.project, portal, problem=problem)

    async def _call(self, portal: Portal, values: Values, pages: int) -> list[SavedRecord]:
        await asyncio.to_thread(self._update_model)
        session = self._sessions.setdefault(portal.service, FormSession(self._web, portal))
        upkeep = await asyncio.to_thread(WrapperMaintainer, self._web.project, portal, session)
        identifier = RecordIdentifier(self._web.project, portal)
        caught: dict[int, SavedRecord] = {}

        def keep(page: ResultPage, found: list[Record]) -> list[SavedRecord]:
            with self._writing:
                new = [each for each in identifier.identify(page, found) if each.stored.id not in caught]
                return self._shelf.put(portal, new, upkeep.version_id)

        submission = None
        for number in range(1, pages + 1):
            page = await session.ask(values, submission)
            found = await upkeep.answer(page)
            kept = await asyncio.to_thread(keep, page, found)
            caught |= {each.stored.id: each for each in kept}
            if not (kept and (submission := session.following(page, number))):
                break
        return list(caught.values())

    def _update_model(self) -> None:
        """A crawl in another process may have trained a newer one."""
        project, judge = self._web.project, self._shelf.judge
        version = project.store.retry_transaction(models.latest)
        if version and not (judge and judge.classifier.version.id == version.id):
            self._shelf.judge = None  # after damage or a change of topics, the next crawl files the records
            with suppress(DamagedModelError):
                classifier = TopicClassifier.stored(project, version)
                if set(classifier.model.topics) <= set(project.tree.topics) & set(classifier.topic_ids):
                    self._shelf.judge = RecordClassifier(classifier)
