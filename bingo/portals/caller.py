"""Single calls of a portal, for the command line, live search and the Web Service alike."""

import asyncio
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass, replace

from bingo.errors import BingoError, InputError
from bingo.fetch.errors import FetchError
from bingo.fetch.rendering import RenderingFetcher
from bingo.ingest.records import RecordWriter, SavedRecord
from bingo.learning.classifier import DamagedModelError, TopicClassifier
from bingo.learning.record_classifier import RecordClassifier
from bingo.model.frontier_entry import UrlState
from bingo.portals import registry
from bingo.portals.kinds import SourceFactory
from bingo.portals.records.intake import RecordIntake
from bingo.portals.source import DriftError, RejectedError
from bingo.project import Project
from bingo.store.content import models
from bingo.store.portals.portals import Portal
from portal_wrapping.queries import PortalQuery, QueryProgress
from portal_wrapping.service import ServiceError, Values
from portal_wrapping.submission import submit
from portal_wrapping.wrappers import WrapperError


@dataclass(frozen=True)
class CallAnswer:
    records: list[SavedRecord]
    has_more: bool  # on further pages
    total: int | None  # the hits that the portal claims


class PortalCaller:
    """Records are stored, and filed by the latest model if there is one."""

    def __init__(self, project: Project, fetcher: RenderingFetcher) -> None:
        self._project, self._sources = project, SourceFactory(project, fetcher)
        self._writer = RecordWriter(project, None)
        # By host, since two calls at once may bring the same record.
        self._writing: defaultdict[str, asyncio.Lock] = defaultdict(asyncio.Lock)

    async def call(self, portal: Portal, values: Values, pages: int = 1) -> list[SavedRecord]:
        return (await self.answer(portal, values, pages)).records

    async def answer(self, portal: Portal, values: Values, pages: int = 1) -> CallAnswer:
        """Raises `InputError` for wrong arguments, and `BingoError` if the portal fails."""
        _check_arguments(portal, values)
        try:
            if (prepared := await self._sources.prepare(portal)) is not portal:
                portal = await asyncio.to_thread(registry.callable_named, self._project, prepared.name)
                _check_arguments(portal, values)
            answer = await self._call(portal, values, pages)
        except FetchError as error:
            if not isinstance(error, RejectedError) and error.state is not UrlState.QUEUED:
                await self.note(portal, str(error))
            raise BingoError(f"The portal {portal.name} failed: {error}.") from error
        except (DriftError, WrapperError) as error:
            cause = str(error).rstrip(".")
            await self.note(portal, f"its results cannot be read: {cause}")
            raise BingoError(f"The results of {portal.name} cannot be read: {cause}.") from error
        await self.note(portal, None)
        return answer

    async def note(self, portal: Portal, problem: str | None) -> None:
        """The portal's note says how its latest call ended."""
        if problem != portal.problem:
            await asyncio.to_thread(registry.mark, self._project, portal, problem=problem)

    async def _call(self, portal: Portal, values: Values, pages: int) -> CallAnswer:
        await asyncio.to_thread(self._update_model)
        source = await asyncio.to_thread(self._sources.create, portal)
        progress, saved = QueryProgress(PortalQuery(values, "call")), dict[int, SavedRecord]()

        writer = self._writer
        intake = RecordIntake(writer, portal, source, is_harvest=False)
        for number in range(1, pages + 1):
            page = await source.read_now(progress)
            async with self._writing[portal.host]:
                checked = await intake.check(page)
                stored = await asyncio.to_thread(intake.store, checked)
            new = {each.stored.id: each for each in stored if each.stored.id not in saved}
            saved |= new
            if not (new and checked.page.following):
                break
            progress = replace(progress, pages=number, following=checked.page.following)
        return CallAnswer(list(saved.values()), bool(new and checked.page.following), page.total)

    def _update_model(self) -> None:
        """A crawl in another process may have trained a newer one."""
        project, current = self._project, self._writer.classifier
        version = project.store.retry_transaction(models.latest)
        if version and not (current and current.classifier.version.id == version.id):
            usable = None  # after damage or a change of topics, the next crawl files the records
            with suppress(DamagedModelError):
                classifier = TopicClassifier.stored(project, version)
                if set(classifier.model.topics) <= set(project.tree.topics) & set(classifier.topic_ids):
                    usable = RecordClassifier(classifier)
            self._writer = RecordWriter(project, usable)


def _check_arguments(portal: Portal, values: Values) -> None:
    try:
        submit(portal.service, values)
    except ServiceError as error:
        raise InputError(str(error)) from error
