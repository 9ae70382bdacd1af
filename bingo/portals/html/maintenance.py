"""A portal's wrapper: induced from its first pages, checked in each run, repaired after a change."""

import asyncio
import contextlib
from collections.abc import Sequence

from bingo.portals import registry
from bingo.portals.html.controls import is_search_answer
from bingo.portals.html.samples import Samples
from bingo.portals.html.session import FormSession, ResultPage
from bingo.portals.source import DriftError
from bingo.project import Project
from bingo.store.portals import portal_records, portal_wrappers
from bingo.store.portals.portals import Portal
from portal_wrapping.results import claimed_total, has_results, have_same_text, says_none_found
from portal_wrapping.wrappers import Record, Wrapper, WrapperError, induce_unlabelled, repair

SAMPLES = 3
MAX_SAMPLES = 6
UNREADABLE = "its answer seems to list results, but the wrapper finds no record in it"

_KNOWN_RECORDS = 2000
_MAX_REPAIRS = 2  # in one run
_A_LIST = 5
_QUIET_PAGES = 10


class WrapperMaintainer:
    """The constructor reads the database, so call it in a thread."""

    def __init__(self, project: Project, portal: Portal, session: FormSession) -> None:
        self._project, self._portal, self._session = project, portal, session
        self._version = project.store.retry_transaction(lambda db: portal_wrappers.latest(db, portal.id))
        self.wrapper = Wrapper.from_json(self._version.data) if self._version else None
        self._samples = Samples(project, portal, session)
        self._has_stored_samples = bool(self._samples.full)
        if self.wrapper is None:  # no wrapper came of those that are stored
            self._samples.keep(lambda _: False)
        self._repairs = 0
        self._is_flagged = portal.unwrapped is not None
        self._quiet_until = 0

    @property
    def version_id(self) -> int:
        return self._version.id if self._version else 0

    @property
    def wants_samples(self) -> bool:
        return self.wrapper is None and len(self._samples.full) < MAX_SAMPLES

    @property
    def empty_page(self) -> str | None:
        return self._samples.empty_page

    @property
    def _is_labelled(self) -> bool:
        return bool(self._version and self._version.labelled)

    async def start(self) -> bool:
        """Fetch the empty page, or check the wrapper. Returns whether the portal was seen to work."""
        if self.wrapper is None:
            await self._samples.fetch_empty()
        elif change := await self._change(self.wrapper):
            await self._repair(self.wrapper, change)
        else:
            await self._flag(None)
        samples = self._samples
        return bool(self.wrapper and samples.full) or (samples.has_answered and not samples.known_queries)

    def shows_results(self, page: ResultPage) -> bool:
        return page.status < 400 and has_results(page.html, self.empty_page, page.values)

    @property
    def has_seen_results(self) -> bool:
        return bool(self._samples.known_queries)

    def note_results(self, page: ResultPage) -> None:
        if len(self._samples.known_queries) < SAMPLES and self.empty_page is not None:
            self._samples.note_query(page.values)

    def is_plainly_empty(self, page: ResultPage) -> bool:
        """Whether a page without records is the portal's own way to say that it found none."""
        if self.wrapper and self.empty_page is not None:
            return self._samples.is_like_empty(page)
        return is_search_answer(page)

    def is_unreadable(self, page: ResultPage) -> bool:
        """Whether a page on which the wrapper finds no record seems to have some."""
        return self.empty_page is not None and self.shows_results(page) and not says_none_found(page.html)

    async def confirm_working(self, after: ResultPage | None) -> None:
        """Raises `PortalDownError` if no query gives results any more."""
        if not (self.wrapper and self._samples.full):
            await self._samples.fetch_control(after, SAMPLES)
        elif change := await self._change(self.wrapper):
            await self._repair(self.wrapper, change)

    async def answer(self, page: ResultPage) -> list[Record]:
        """For a single call: none only if the portal has truly found none. Raises `WrapperError` too."""
        found = await (self.records(page) if self.wrapper else self._read_without_wrapper(page))
        if found or self.is_plainly_empty(page):
            return found
        await self.confirm_working(page)
        if self.wrapper and (found := (await asyncio.to_thread(_read, self.wrapper, page.html))[0]):
            return found
        if self.is_unreadable(page):
            raise DriftError(UNREADABLE)
        return []

    async def learn(self, pages: Sequence[ResultPage]) -> None:
        """Induce the first wrapper. If that fails, the portal is flagged and more pages may be tried."""
        first, *others = pages
        # One page for several queries may be an outage's, or list all that a small portal has.
        alike = (have_same_text(one.html, first.html, (*one.values, *first.values)) for one in others)
        are_alike = others and all(alike)
        if are_alike and self.empty_page is None:
            return
        self._samples.add(*pages)
        try:
            wrapper = await asyncio.to_thread(self._induce, self._samples.pages)
        except WrapperError as error:
            if not (are_alike and self._has_stored_samples):
                await self._samples.save(None)
            await self._flag(f"no wrapper could be induced: {error}")
        else:
            self._samples.keep(lambda html: bool(_titles(wrapper, html)))
            await self._adopt(wrapper, f"induced from {len(self._samples.full)} result pages")

    async def records(self, page: ResultPage) -> list[Record]:
        """Raises `DriftError` if the site has changed, since the old wrapper may misread it."""
        assert self.wrapper
        found, drift = await asyncio.to_thread(_read, self.wrapper, page.html)
        if found and not drift and len(self._samples.full) < SAMPLES:
            self._samples.add(page)
            await self._samples.save(self.wrapper)
        if found and not drift and self._is_flagged:
            await self._flag(None)
        if not drift or (not found and self._session.requests < self._quiet_until):
            return found
        if change := await self._change(self.wrapper):
            await self._repair(self.wrapper, change)
        else:
            self._quiet_until = self._session.requests + _QUIET_PAGES
            await self._extend(self.wrapper, page)
        return (await asyncio.to_thread(_read, self.wrapper, page.html))[0]

    async def _read_without_wrapper(self, page: ResultPage) -> list[Record]:
        """Read a page with a wrapper that is induced from it alone, and is not kept."""
        if self.empty_page is None:
            await self._samples.fetch_empty()
        if not self.shows_results(page):
            return []
        wrapper = await asyncio.to_thread(self._induce, [page.html])
        return await asyncio.to_thread(wrapper.apply, page.html)

    async def _change(self, wrapper: Wrapper) -> str | None:
        """How the site has changed. One odd page is no proof, so the sample queries are asked again."""
        for sample in self._samples.full[:SAMPLES]:
            page = await self._session.ask(sample.query)
            found, drift = await asyncio.to_thread(_read, wrapper, page.html)
            if found or drift:
                return drift
        return "the wrapper finds no records where it used to" if self._samples.full else None

    async def _repair(self, old: Wrapper, change: str) -> None:
        titles = await asyncio.to_thread(
            lambda: {title for page in self._samples.pages for title in _titles(old, page)}
        )
        await self._samples.fetch_again(SAMPLES, titles)
        if all(_trusted(old, page) for page in self._samples.pages):  # the old queries merely find nothing
            await self._samples.save(old)
            await self._flag(None)
            return
        await self._flag(f"its pages have changed: {change}")
        self._repairs += 1
        if self._repairs > _MAX_REPAIRS:
            raise DriftError(change)
        try:
            wrapper = await asyncio.to_thread(self._induce_again, old)
        except WrapperError as error:
            await self._samples.save(old)  # for a person to label
            raise DriftError(change) from error
        await self._adopt(wrapper, f"repaired after its pages changed: {change}")

    def _induce_again(self, old: Wrapper) -> Wrapper:
        entries = self._project.store.retry_transaction(
            lambda db: portal_records.load(db, portal_records.ids(db, self._portal.id, _KNOWN_RECORDS))
        )
        known = [dict(entry.fields) for entry in entries.values()]
        known += [record for sample in self._samples.stored()[1] for record in _trusted(old, sample.html)]
        try:
            return repair(old, self._samples.pages, known, self.empty_page)
        except WrapperError:  # none of the known records is left
            if self._is_labelled:
                raise
            return self._induce(self._samples.pages)

    def _induce(self, pages: Sequence[str]) -> Wrapper:
        wrapper = induce_unlabelled(pages, self.empty_page)
        lists = [page for page in pages if claimed_total(page, self.empty_page, _A_LIST)]
        if lists and all(len(_titles(wrapper, page)) < 2 for page in lists):
            raise WrapperError("the pages claim many hits, but no list of records was found on them")
        renames = {old: new for old, new in self._portal.renames.items() if old in wrapper.fields}
        return wrapper.renamed(renames)

    async def _extend(self, old: Wrapper, page: ResultPage) -> None:
        """The site is unchanged, but this page may have a layout that the samples lacked."""
        if len(self._samples.full) >= MAX_SAMPLES or self._is_labelled:
            return
        with contextlib.suppress(WrapperError):
            new = await asyncio.to_thread(self._induce, [*self._samples.pages, page.html])
            if await asyncio.to_thread(self._is_better, new, old, page.html):
                self._samples.add(page)
                await self._adopt(new, "extended to a page that it could not read")

    def _is_better(self, new: Wrapper, old: Wrapper, html: str) -> bool:
        keeps = all(_titles(old, page) <= _titles(new, page) for page in self._samples.pages)
        finds_more = len(_titles(new, html)) > len(_titles(old, html))
        return keeps and finds_more and set(old.fields) <= set(new.fields)

    async def _adopt(self, wrapper: Wrapper, cause: str) -> None:
        await self._samples.save(wrapper)
        data, labelled = wrapper.to_json(), self._is_labelled
        self._version = await asyncio.to_thread(
            self._project.store.retry_transaction,
            lambda db: portal_wrappers.add(db, self._portal.id, data, cause, labelled=labelled),
        )
        self.wrapper = wrapper
        await self._flag(None)

    async def _flag(self, reason: str | None) -> None:
        self._is_flagged = reason is not None
        await asyncio.to_thread(registry.mark, self._project, self._portal, unwrapped=reason)


def _read(wrapper: Wrapper, html: str) -> tuple[list[Record], str | None]:
    """The records of a page and any sign of drift. A page past the wrapper's limits has neither."""
    try:
        return wrapper.read(html)
    except WrapperError:
        return [], None


def _trusted(wrapper: Wrapper, html: str) -> list[Record]:
    """After a failed repair, the stored samples are already of the changed site."""
    found, drift = _read(wrapper, html)
    return [] if drift else found


def _titles(wrapper: Wrapper, html: str) -> set[str]:
    return {str(record.get("title")) for record in _read(wrapper, html)[0]}
