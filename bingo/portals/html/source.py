"""The records behind an HTML form: submitted by a session, read by a wrapper, and given their ids."""

import asyncio
from collections.abc import AsyncIterator
from dataclasses import replace

from bingo.extract import read
from bingo.ingest.incoming import as_stored
from bingo.model.frontier_entry import Source
from bingo.model.records import UnwrappedPage
from bingo.model.urls import key
from bingo.portals.html.exclusion import is_excluded
from bingo.portals.html.identity import RecordIdentifier
from bingo.portals.html.maintenance import SAMPLES, UNREADABLE, WrapperMaintainer
from bingo.portals.html.session import FormSession, ResultPage
from bingo.portals.source import RecordPage, RecordSource
from bingo.project import Project
from bingo.store.portals.portals import Portal
from portal_wrapping.queries import QueryProgress
from portal_wrapping.results import claimed_total, have_same_text


class FormSource(RecordSource):
    def __init__(self, project: Project, portal: Portal, session: FormSession) -> None:
        self._crawl, self._portal, self._session = project.settings.crawl, portal, session
        self._maintainer = WrapperMaintainer(project, portal, session)
        self._identifier = RecordIdentifier(project, portal)
        self._held: list[tuple[QueryProgress, ResultPage]] = []  # to induce the first wrapper from
        self._last: ResultPage | None = None

    @property
    def requests(self) -> int:
        return self._session.requests

    @property
    def has_seen_results(self) -> bool:
        return self._maintainer.has_seen_results

    async def open(self) -> bool:
        return await self._maintainer.start()

    async def read(self, progress: QueryProgress) -> RecordPage | None:
        page = await self._session.ask(progress.query.values, progress.following)
        if not (self._maintainer.wants_samples and self._maintainer.shows_results(page)):
            return await self._read(progress, page)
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
        found = await self._maintainer.answer(page)
        records = await asyncio.to_thread(self._identifier.identify, page, found)
        following = self._session.following(page, progress.pages + 1) if records else None
        return RecordPage(progress, records, wrapper_id=self._maintainer.version_id, following=following)

    async def _read(self, progress: QueryProgress, page: ResultPage) -> RecordPage:
        maintainer, found = self._maintainer, RecordPage(progress)
        if maintainer.wrapper:
            records = self._identifier.identify(page, await maintainer.records(page))
            found, count = RecordPage(progress, records, wrapper_id=maintainer.version_id), len(records)
        elif maintainer.shows_results(page):
            unwrapped = self._unwrapped(page)
            found, count = RecordPage(progress, unwrapped=unwrapped), len(unwrapped.links) or 1
        else:
            count = 0
        if count:
            total = claimed_total(page.html, maintainer.empty_page, progress.found + count)
            found = replace(found, total=total, following=self._session.following(page, progress.pages + 1))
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
