"""A portal's wrapper: induced from its first pages, checked in each run, repaired after a change."""

import asyncio
import contextlib
from collections.abc import Sequence

from bingo.portals.session import ResultPage, Session
from bingo.project import Project
from bingo.store import portal_records, portal_wrappers, portals
from bingo.store.portal_wrappers import Sample
from bingo.store.portals import Portal
from portal_wrapping.queries.sources import text_fields
from portal_wrapping.results import has_results
from portal_wrapping.service import ServiceError, Values
from portal_wrapping.submission import submit
from portal_wrapping.wrappers import Record, Wrapper, WrapperError, induce_unlabelled, repair

SAMPLES = 3
MOST_SAMPLES = 6

_NONSENSE = "qzvxkwjhgp"
_KNOWN_RECORDS = 2000
_MOST_REPAIRS = 2  # in one run
_QUIET_PAGES = 10


class DriftError(Exception):
    """The site has changed, and its wrapper could not be repaired."""


class Upkeep:
    def __init__(self, project: Project, portal: Portal, session: Session) -> None:
        self._project, self._portal, self._session = project, portal, session
        with project.store.transaction() as db:
            self._version = next(iter(portal_wrappers.versions(db, portal.id, 1)), None)
            self._empty, samples = portal_wrappers.samples(db, portal.id)
        self.wrapper = Wrapper.from_json(self._version.data) if self._version else None
        self._samples = (
            [sample for sample in samples if self._can_repeat(sample.query)] if self.wrapper else []
        )
        self._repairs = 0
        self._quiet_until = 0

    @property
    def version_id(self) -> int:
        return self._version.id if self._version else 0

    @property
    def wants_samples(self) -> bool:
        return self.wrapper is None and len(self._samples) < MOST_SAMPLES

    @property
    def empty_page(self) -> str | None:
        return self._empty.html if self._empty else None

    async def start(self) -> None:
        """Learn the page without results, or make sure that the wrapper still fits."""
        if self.wrapper is None:
            await self._fetch_empty()
        elif change := await self._change(self.wrapper):
            await self._repair(self.wrapper, change)
        else:
            self._flag(None)

    def shows_results(self, page: ResultPage) -> bool:
        return has_results(page.html, self.empty_page, page.values)

    async def learn(self, pages: Sequence[ResultPage]) -> None:
        """Induce the first wrapper. If that fails, the portal is flagged and more pages may be tried."""
        self._samples += [Sample(page.values, page.html) for page in pages]
        try:
            wrapper = await asyncio.to_thread(induce_unlabelled, self._pages(), self.empty_page)
        except WrapperError as error:
            self._save_samples()
            self._flag(f"no wrapper could be induced: {error}")
        else:
            self._adopt(wrapper, f"induced from {len(self._samples)} result pages")

    async def records(self, page: ResultPage) -> list[Record]:
        """Raises `DriftError` rather than give what a stale wrapper makes of a changed site."""
        assert self.wrapper
        found, drift = await asyncio.to_thread(_read, self.wrapper, page.html)
        if not drift or (not found and self._session.requests < self._quiet_until):
            return found
        if change := await self._change(self.wrapper):
            await self._repair(self.wrapper, change)
        else:
            self._quiet_until = self._session.requests + _QUIET_PAGES
            await self._extend(self.wrapper, page)
        return (await asyncio.to_thread(_read, self.wrapper, page.html))[0]

    async def improvise(self, page: ResultPage) -> list[Record]:
        """For a single call. One page is too little to keep a wrapper from. Raises `WrapperError`."""
        if self._empty is None:
            await self._fetch_empty()
        if not self.shows_results(page):
            return []
        return await asyncio.to_thread(
            lambda: induce_unlabelled([page.html], self.empty_page).apply(page.html)
        )

    async def _change(self, wrapper: Wrapper) -> str | None:
        """One odd page proves nothing, so a query that the wrapper was able to read is asked again."""
        counts = await asyncio.to_thread(self._counts, wrapper)
        if not any(counts):
            return None
        page = await self._session.ask(self._samples[counts.index(max(counts))].query)
        found, drift = await asyncio.to_thread(_read, wrapper, page.html)
        lost = not found and self.shows_results(page)
        return drift or ("the wrapper finds no records where it used to" if lost else None)

    async def _repair(self, old: Wrapper, change: str) -> None:
        self._flag(f"its pages have changed: {change}")
        self._repairs += 1
        if self._repairs > _MOST_REPAIRS:
            raise DriftError(change)
        await self._fetch_empty()
        self._samples = [
            Sample(each.query, (await self._session.ask(each.query)).html) for each in self._samples[:SAMPLES]
        ]
        try:
            wrapper = await asyncio.to_thread(self._induce_again, old)
        except WrapperError as error:
            self._save_samples()  # for a person to label
            raise DriftError(change) from error
        self._adopt(wrapper, f"repaired after its pages changed: {change}")

    def _induce_again(self, old: Wrapper) -> Wrapper:
        with self._project.store.transaction() as db:
            ids = portal_records.ids(db, self._portal.id, _KNOWN_RECORDS)
            known = [dict(entry.fields) for entry in portal_records.load(db, ids).values()]
            before = portal_wrappers.samples(db, self._portal.id)[1]
        known += [record for sample in before for record in _read(old, sample.html)[0]]
        return repair(old, self._pages(), known, self.empty_page)

    async def _extend(self, old: Wrapper, page: ResultPage) -> None:
        """The site is unchanged, but this page may have a layout that the samples lacked."""
        if len(self._samples) >= MOST_SAMPLES or (self._version and self._version.labelled):
            return
        with contextlib.suppress(WrapperError):
            new = await asyncio.to_thread(induce_unlabelled, [*self._pages(), page.html], self.empty_page)
            new = new.renamed({name: to for name, to in self._portal.renames.items() if name in new.fields})
            if await asyncio.to_thread(self._is_better, new, old, page.html):
                self._samples.append(Sample(page.values, page.html))
                self._adopt(new, "extended to a page that it could not read")

    def _is_better(self, new: Wrapper, old: Wrapper, html: str) -> bool:
        keeps = all(_titles(old, page) <= _titles(new, page) for page in self._pages())
        return (
            keeps and set(old.fields) <= set(new.fields) and len(_titles(new, html)) > len(_titles(old, html))
        )

    async def _fetch_empty(self) -> None:
        for box in text_fields(self._portal.service)[:1]:
            query = ((box.name, _NONSENSE),)
            self._empty = Sample(query, (await self._session.ask(query)).html)

    def _adopt(self, wrapper: Wrapper, cause: str) -> None:
        labelled = bool(self._version and self._version.labelled)
        self.wrapper = wrapper
        self._save_samples()
        with self._project.store.transaction() as db:
            self._version = portal_wrappers.add(
                db, self._portal.id, wrapper.to_json(), cause, labelled=labelled
            )
        self._flag(None)

    def _save_samples(self) -> None:
        with self._project.store.transaction() as db:
            portal_wrappers.save_samples(db, self._portal.id, self._empty, self._samples)

    def _flag(self, reason: str | None) -> None:
        with self._project.store.transaction() as db:
            portals.change(db, self._portal.id, unwrapped=reason)

    def _pages(self) -> list[str]:
        return [sample.html for sample in self._samples]

    def _counts(self, wrapper: Wrapper) -> list[int]:
        return [len(_titles(wrapper, html)) for html in self._pages()]

    def _can_repeat(self, query: Values) -> bool:
        """An administrator may have fixed one of its parameters since."""
        try:
            submit(self._portal.service, query)
        except ServiceError:
            return False
        return True


def _read(wrapper: Wrapper, html: str) -> tuple[list[Record], str | None]:
    """The records of a page and any sign of drift. A page past the wrapper's limits has neither."""
    try:
        return wrapper.apply(html), wrapper.drift(html)
    except WrapperError:
        return [], None


def _titles(wrapper: Wrapper, html: str) -> set[str]:
    return {str(record.get("title")) for record in _read(wrapper, html)[0]}
