"""The records behind an HTML form: submitted by a session, read by a wrapper, and given their ids."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable, Collection, Sequence
from dataclasses import replace

from bingo.extract import read
from bingo.ingest.incoming import as_stored
from bingo.model.frontier_entry import Source
from bingo.model.records import Fields, PortalRecord, UnwrappedPage
from bingo.model.urls import key
from bingo.portals.html.exclusion import is_excluded
from bingo.portals.html.maintenance import SAMPLES, UNREADABLE, WrapperMaintainer
from bingo.portals.html.pager_choice import PagerChoice
from bingo.portals.html.session import FormSession, ResultPage
from bingo.portals.records.identity import RecordIdentifier
from bingo.portals.source import RecordPage, RecordSource
from bingo.project import Project
from bingo.store.portals.portals import Portal
from portal_wrapping.forms.addresses import base_address
from portal_wrapping.queries import PortalQuery, QueryProgress
from portal_wrapping.results import claimed_total, have_same_text


class FormSource(RecordSource):
    def __init__(self, project: Project, portal: Portal, session: FormSession) -> None:
        self._crawl, self._portal, self._session = project.settings.crawl, portal, session
        self._maintainer = WrapperMaintainer(project, portal, session)
        self._identifier = RecordIdentifier(project, portal)
        self._held: list[tuple[QueryProgress, ResultPage]] = []  # to induce the first wrapper from
        self._last: ResultPage | None = None
        self._last_read: tuple[QueryProgress, ResultPage] | None = None
        self._paging = PagerChoice()

    @property
    def requests(self) -> int:
        return self._session.requests

    @property
    def has_seen_results(self) -> bool:
        return self._maintainer.has_seen_results

    @property
    def wrapper_id(self) -> int:
        return self._maintainer.version_id

    async def open(self) -> bool:
        return await self._maintainer.start()

    async def control(self) -> RecordPage | None:
        if self._maintainer.control is None:
            return None
        page, found = self._maintainer.control
        self._last_read = QueryProgress(PortalQuery(page.values, "control")), page
        return RecordPage(self._last_read[0], self._identify(page, found), wrapper_id=self.wrapper_id)

    async def repair(self, known: Sequence[Fields], names: Collection[str]) -> RecordPage | None:
        assert self._last_read
        progress, page = self._last_read
        return (
            await self._read(progress, page) if await self._maintainer.realign(page, known, names) else None
        )

    async def note_drift(self, reason: str) -> None:
        assert self._last_read
        await self._maintainer.ask_for_labels(self._last_read[1], reason)

    async def read(self, progress: QueryProgress) -> RecordPage | None:
        page = await self._session.ask(progress.query.values, progress.following)
        if not (self._maintainer.wants_samples and self._maintainer.shows_results(page)):
            return await self._turned(await self._read(progress, page), self._read)
        self._held.append((progress, page))
        self._maintainer.note_results(page)
        return None

    async def flush(self, *, is_last: bool) -> AsyncIterator[RecordPage]:
        if self._held and (is_last or len(self._held) >= SAMPLES):
            held, self._held = self._held, []
            await self._maintainer.learn([page for _, page in held])
            for progress, page in held:
                yield await self._read(progress, page)

    async def confirm_working(self, *, after_empty: bool) -> None:
        await self._maintainer.confirm_working(self._last if after_empty else None)

    async def read_now(self, progress: QueryProgress) -> RecordPage:
        page = await self._session.ask(progress.query.values, progress.following)
        return await self._turned(await self._read_now(progress, page), self._read_now)

    async def _read_now(self, progress: QueryProgress, page: ResultPage) -> RecordPage:
        self._last_read = progress, page
        records = await asyncio.to_thread(self._identify, page, await self._maintainer.answer(page))
        total = claimed_total(page.html, self._maintainer.empty_page, len(records)) if records else None
        found = RecordPage(progress, records, wrapper_id=self.wrapper_id, total=total)
        return self._with_following(found, page) if records else found

    async def _turned(
        self, found: RecordPage, read: Callable[[QueryProgress, ResultPage], Awaitable[RecordPage]]
    ) -> RecordPage:
        """If a link has turned another list on the page than the results, the next link is tried."""
        progress = found.progress
        for other in self._paging.alternatives(found):
            page = await self._session.ask(progress.query.values, other.submission)
            if self._paging.accepts(again := await read(progress, page)):
                return self._with_following(again, page)
        return found

    def _identify(self, page: ResultPage, found: Sequence[Fields]) -> list[PortalRecord]:
        return self._identifier.identify(found, page.reply, base_address(page.tree, page.url), page.values)

    def _with_following(self, found: RecordPage, page: ResultPage) -> RecordPage:
        pagers = self._session.pagers(page, found.progress.pages + 1)
        return replace(found, following=self._paging.choose(found, pagers))

    async def _read(self, progress: QueryProgress, page: ResultPage) -> RecordPage:
        maintainer, found, self._last_read = self._maintainer, RecordPage(progress), (progress, page)
        if maintainer.wrapper:
            shown = await maintainer.records(page)
            records = self._identify(page, shown)
            count, skipped = len(records), len(shown) - len(records)
            found = RecordPage(progress, records, wrapper_id=self.wrapper_id, skipped=skipped)
        elif maintainer.shows_results(page):
            unwrapped = self._unwrapped(page)
            found, count = RecordPage(progress, unwrapped=unwrapped), len(unwrapped.links) or 1
        else:
            count = 0
        if count:
            total = claimed_total(page.html, maintainer.empty_page, progress.found + count)
            found = self._with_following(replace(found, total=total), page)
        works, self._last = self._shows_working(page, has_results=bool(count)), page
        is_unreadable = not works and maintainer.wrapper and maintainer.is_unreadable(page)
        return replace(found, shows_working=works, problem=UNREADABLE if is_unreadable else None)

    def _unwrapped(self, page: ResultPage) -> UnwrappedPage:
        """Without the links that the empty page has too, and those that sort, refine or turn the page."""
        empty = read(page.url, (self._maintainer.empty_page or "").encode(), "text/html; charset=utf-8")
        usual, crawl = {link.url for link in empty.links}, self._crawl
        links = [
            one for one in page.document.links if not (one.url in usual or self._session.is_query(one.url))
        ]
        wanted = [
            link for link in links if not (crawl.exclude and is_excluded(link.url, self._portal, crawl))
        ]
        stored = as_stored(page.document, Source.PORTAL, page.reply.number)
        if page.submission.method == "POST":  # its URL is the same for every query
            stored = replace(stored, id=key(f"{page.url} {stored.text}"))
        return UnwrappedPage(stored, wanted, wanted != links)

    def _shows_working(self, page: ResultPage, *, has_results: bool) -> bool:
        """Without a wrapper or an empty page to go by, any page seems to have results, so two must differ."""
        maintainer, last = self._maintainer, self._last
        if not has_results:
            return maintainer.is_plainly_empty(page)
        if maintainer.wrapper or maintainer.empty_page is not None:
            return True
        return last is not None and not have_same_text(page.html, last.html, (*page.values, *last.values))
