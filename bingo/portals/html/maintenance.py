"""A portal's wrapper: induced from its first pages, checked in each run, repaired after a change."""

import asyncio
import contextlib
from collections.abc import Collection, Sequence
from functools import partial

from bingo.model.records import Fields
from bingo.portals import registry
from bingo.portals.html.controls import is_search_answer
from bingo.portals.html.first_answer import first_records
from bingo.portals.html.induction import WrapperInducer, read_page, titles, trusted
from bingo.portals.html.samples import Samples
from bingo.portals.html.session import FormSession, ResultPage
from bingo.portals.source import DriftError
from bingo.project import Project
from bingo.store import Db
from bingo.store.portals import portal_records, portal_wrappers
from bingo.store.portals.portal_wrappers import WrapperVersion
from bingo.store.portals.portals import Portal
from portal_wrapping.results import has_results, have_same_text, says_none_found
from portal_wrapping.wrappers import Record, Wrapper, WrapperError

SAMPLES = 3
MAX_SAMPLES = 6
UNREADABLE = "its answer seems to list results, but the wrapper finds no record in it"

_MAX_REPAIRS = 2  # in one run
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
        self._inducer = WrapperInducer(project, portal, self._samples)
        self.control: tuple[ResultPage, list[Record]] | None = None  # a sample query's page of this run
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
        if self.wrapper and (found := (await asyncio.to_thread(read_page, self.wrapper, page.html))[0]):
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
            wrapper = await asyncio.to_thread(self._inducer.induced, self._samples.pages)
        except WrapperError as error:
            if not (are_alike and self._has_stored_samples):
                await self._samples.save(None)
            await self._flag(f"no wrapper could be induced: {error}")
        else:
            self._samples.keep(lambda html: bool(titles(wrapper, html)))
            await self._adopt(wrapper, f"induced from {len(self._samples.full)} result pages")

    async def records(self, page: ResultPage) -> list[Record]:
        """Raises `DriftError` if the site has changed, since the old wrapper may misread it."""
        assert self.wrapper
        found, drift = await asyncio.to_thread(read_page, self.wrapper, page.html)
        sampled = [sample.query for sample in self._samples.full]
        if found and not drift and len(sampled) < SAMPLES and page.values not in sampled:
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
        return (await asyncio.to_thread(read_page, self.wrapper, page.html))[0]

    async def realign(self, page: ResultPage, known: Sequence[Fields], names: Collection[str]) -> bool:
        """Repair the wrapper if the page still shows the `known` values of these fields, but elsewhere."""
        old, realigned = (
            self.wrapper,
            partial(self._inducer.realigned, page=page.html, known=known, names=names),
        )
        if not (
            old and self._repairs < _MAX_REPAIRS and (new := await asyncio.to_thread(realigned, old, []))
        ):
            return False
        self._repairs += 1
        await self._renew_samples(page)
        new = await asyncio.to_thread(realigned, old, self._samples.pages) or new
        await self._adopt(new, f"repaired after its pages changed: {', '.join(sorted(names))} had moved")
        return True

    async def ask_for_labels(self, page: ResultPage, change: str) -> None:
        await self._flag(f"its pages have changed: {change}")
        await self._renew_samples(page)
        await self._samples.save(self.wrapper)

    async def _renew_samples(self, page: ResultPage) -> None:
        self._samples.full = [each for each in self._samples.full if each.query != page.values]
        if self._samples.full:
            await self._samples.fetch_again(SAMPLES - 1, ())
        self._samples.add(page)

    async def _read_without_wrapper(self, page: ResultPage) -> list[Record]:
        if self.empty_page is None:
            await self._samples.fetch_empty()
        return await first_records(page, self._samples, self._inducer) if self.shows_results(page) else []

    async def _change(self, wrapper: Wrapper) -> str | None:
        """How the site has changed. One odd page is no proof, so the sample queries are asked again."""
        for sample in self._samples.full[:SAMPLES]:
            page = await self._session.ask(sample.query)
            found, drift = await asyncio.to_thread(read_page, wrapper, page.html)
            if found or drift:
                self.control = None if drift else (page, found)
                return drift
        return "the wrapper finds no records where it used to" if self._samples.full else None

    async def _repair(self, old: Wrapper, change: str) -> None:
        known = await asyncio.to_thread(
            lambda: {title for page in self._samples.pages for title in titles(old, page)}
        )
        await self._samples.fetch_again(SAMPLES, known)
        if all(trusted(old, page) for page in self._samples.pages):  # the old queries merely find nothing
            await self._samples.save(old)
            await self._flag(None)
            return
        await self._flag(f"its pages have changed: {change}")
        self._repairs += 1
        if self._repairs > _MAX_REPAIRS:
            raise DriftError(change)
        try:
            wrapper = await asyncio.to_thread(self._inducer.repaired, old, self._is_labelled)
        except WrapperError as error:
            await self._samples.save(old)  # for a person to label
            raise DriftError(change) from error
        await self._adopt(wrapper, f"repaired after its pages changed: {change}")

    async def _extend(self, old: Wrapper, page: ResultPage) -> None:
        """The site is unchanged, but this page may have a layout that the samples lacked."""
        if len(self._samples.full) >= MAX_SAMPLES or self._is_labelled:
            return
        with contextlib.suppress(WrapperError):
            new = await asyncio.to_thread(self._inducer.induced, [*self._samples.pages, page.html])
            if await asyncio.to_thread(self._inducer.is_better, new, old, page.html):
                self._samples.add(page)
                await self._adopt(
                    new, "extended to a page that it could not read", is_alike=new.fields == old.fields
                )

    async def _adopt(self, wrapper: Wrapper, cause: str, *, is_alike: bool = False) -> None:
        await self._samples.save(wrapper)
        data, labelled = wrapper.to_json(), self._is_labelled

        def add(db: Db) -> WrapperVersion:
            version = portal_wrappers.add(db, self._portal.id, data, cause, labelled=labelled)
            if is_alike:
                portal_records.carry_over(db, self._portal.id)
            return version

        self._version = await asyncio.to_thread(self._project.store.retry_transaction, add)
        self.wrapper = wrapper
        await self._flag(None)

    async def _flag(self, reason: str | None) -> None:
        self._is_flagged = reason is not None
        await asyncio.to_thread(registry.mark, self._project, self._portal, unwrapped=reason)
