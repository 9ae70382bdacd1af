"""The result pages that are kept of a portal, to induce its wrapper from and to check it by."""

import asyncio

from bingo.portals.session import ResultPage, Session
from bingo.project import Project
from bingo.store import portal_wrappers
from bingo.store.portal_wrappers import Sample
from bingo.store.portals import Portal
from portal_wrapping.queries.sources import text_fields
from portal_wrapping.service import ServiceError, Values
from portal_wrapping.submission import submit

_NONSENSE = "qzvxkwjhgp"


class Samples:
    """Changes stay in memory until `save`."""

    def __init__(self, project: Project, portal: Portal, session: Session) -> None:
        self._store, self._portal, self._session = project.store, portal, session
        self._empty, stored = self.stored()
        self.full = [each for each in stored if self._can_repeat(each.query)]

    @property
    def empty_page(self) -> str | None:
        return self._empty.html if self._empty else None

    @property
    def pages(self) -> list[str]:
        return [sample.html for sample in self.full]

    def add(self, *pages: ResultPage) -> None:
        self.full += [Sample(page.values, page.html) for page in pages]

    async def fetch_empty(self) -> None:
        for box in text_fields(self._portal.service)[:1]:
            self._empty = await self._fetch(((box.name, _NONSENSE),))

    async def fetch_again(self, count: int) -> None:
        """Keep the first few, and the empty page, as the portal gives them now."""
        await self.fetch_empty()
        self.full = [await self._fetch(each.query) for each in self.full[:count]]

    def stored(self) -> tuple[Sample | None, list[Sample]]:
        return self._store.insist(lambda db: portal_wrappers.samples(db, self._portal.id))

    async def save(self) -> None:
        await asyncio.to_thread(
            self._store.insist,
            lambda db: portal_wrappers.save_samples(db, self._portal.id, self._empty, self.full),
        )

    async def _fetch(self, query: Values) -> Sample:
        return Sample(query, (await self._session.ask(query)).html)

    def _can_repeat(self, query: Values) -> bool:
        """An administrator may have fixed one of its parameters since."""
        try:
            submit(self._portal.service, query)
        except ServiceError:
            return False
        return True
