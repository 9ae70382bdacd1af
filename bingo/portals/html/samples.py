"""The result pages that are kept of a portal, to induce its wrapper from and to check it by."""

import asyncio
from collections.abc import Callable, Collection

from bingo.portals.html.controls import NONSENSE, is_search_answer, page_with_results
from bingo.portals.html.exclusion import without_excluded
from bingo.portals.html.session import FormSession, ResultPage
from bingo.project import Project
from bingo.store.portals import portal_wrappers
from bingo.store.portals.portal_wrappers import SamplePage
from bingo.store.portals.portals import Portal
from portal_wrapping.queries.sources import text_fields
from portal_wrapping.results import has_more_than, has_results, have_same_text
from portal_wrapping.service import ServiceError, Values
from portal_wrapping.submission import submit
from portal_wrapping.wrappers import Wrapper

_SHORTEST_TITLE = 6  # characters


class Samples:
    """Changes stay in memory until `save`."""

    def __init__(self, project: Project, portal: Portal, session: FormSession) -> None:
        self._store, self._portal, self._session = project.store, portal, session
        self._settings = project.settings
        self._empty, stored = self.stored()
        self.full = [each for each in stored if self._can_repeat(each.query)]
        self.known_queries = [each.query for each in self.full]  # those that have had results
        self.has_answered = False  # the nonsense query with "nothing found"

    @property
    def empty_page(self) -> str | None:
        return self._empty.html if self._empty else None

    @property
    def pages(self) -> list[str]:
        return [sample.html for sample in self.full]

    def add(self, *pages: ResultPage) -> None:
        self.full += [SamplePage(page.values, page.html) for page in pages]

    def keep(self, is_wanted: Callable[[str], bool]) -> None:
        self.full = [sample for sample in self.full if is_wanted(sample.html)]

    def note_query(self, values: Values) -> None:
        self.known_queries.append(values)

    async def fetch_empty(self) -> None:
        for box in text_fields(self._portal.service)[:1]:
            page = await self._session.ask(((box.name, NONSENSE),))
            self._empty, self.has_answered = SamplePage(page.values, page.html), is_search_answer(page)

    def is_like_empty(self, page: ResultPage) -> bool:
        empty = self._empty
        return bool(
            empty
            and page.status < 400
            and have_same_text(page.html, empty.html, (*page.values, *empty.query))
        )

    async def fetch_control(self, unlike: ResultPage | None, count: int) -> ResultPage:
        """A page with results, of `count` known queries or a general one. Raises `PortalDownError`."""
        reference = SamplePage(unlike.values, unlike.html) if unlike else self._empty or await self._fetch(())
        known = self.known_queries[:count]
        service, language = self._portal.service, self._settings.language
        return await page_with_results(self._session, service, reference, known, language)

    async def fetch_again(self, count: int, titles: Collection[str]) -> None:
        """Take the first few, and the empty page, as the portal gives them now.

        `titles` are those of the records that they had. Raises `PortalDownError`.
        """
        await self.fetch_empty()
        pages = [await self._session.ask(each.query) for each in self.full[:count]]
        others = [self._empty.html] if self._empty else [page.html for page in pages]

        def has_records(page: ResultPage) -> bool:
            known = sum(title in page.document.text for title in titles if len(title) >= _SHORTEST_TITLE)
            is_richer = any(has_more_than(page.html, html, page.values) for html in others)
            differs = any(has_results(page.html, html, page.values) for html in others)
            return page.status < 400 and (is_richer or (differs and known >= 2))

        distinctive = list(filter(has_records, pages))
        self.full = []
        self.add(*distinctive or [await self.fetch_control(None, 0)])

    def stored(self) -> tuple[SamplePage | None, list[SamplePage]]:
        return self._store.retry_transaction(lambda db: portal_wrappers.samples(db, self._portal.id))

    async def save(self, wrapper: Wrapper | None) -> None:
        def save() -> None:
            crawl = self._settings.crawl
            full = without_excluded(self.full, wrapper, self._portal, crawl) if wrapper else self.full
            self._store.retry_transaction(
                lambda db: portal_wrappers.save_samples(db, self._portal.id, self._empty, full)
            )

        await asyncio.to_thread(save)

    async def _fetch(self, query: Values) -> SamplePage:
        return SamplePage(query, (await self._session.ask(query)).html)

    def _can_repeat(self, query: Values) -> bool:
        """An administrator may have fixed one of its parameters since."""
        try:
            submit(self._portal.service, query)
        except ServiceError:
            return False
        return True
