"""What becomes of a result page: its records are stored, or else the page itself is."""

from dataclasses import dataclass, field

from bingo.extract import read
from bingo.ingest.records import RecordWriter
from bingo.model.document import Link
from bingo.portals.harvest.topics import TopicFit
from bingo.portals.html.exclusion import is_excluded
from bingo.portals.html.identity import RecordIdentifier
from bingo.portals.html.maintenance import WrapperMaintainer
from bingo.portals.html.session import FormSession, ResultPage
from bingo.store.portals.portals import Portal
from portal_wrapping.queries import REFRESH, PageYield, QueryProgress, Vocabulary
from portal_wrapping.results import claimed_total


@dataclass(frozen=True)
class Reading:
    outcome: PageYield = field(default_factory=PageYield)
    linked: int = 0  # of the new records, those whose pages the crawl knew from links


@dataclass(frozen=True)
class PageReader:
    portal: Portal
    session: FormSession
    upkeep: WrapperMaintainer
    identifier: RecordIdentifier
    shelf: RecordWriter
    focus: TopicFit | None
    vocabulary: Vocabulary

    async def read(self, progress: QueryProgress, page: ResultPage) -> Reading:
        if self.upkeep.wrapper:
            return await self._read_records(progress, page)
        if self.upkeep.shows_results(page):
            return self._read_unwrapped(progress, page)
        if self.focus:
            self.focus.listing(progress.query, [])
        return Reading()

    async def _read_records(self, progress: QueryProgress, page: ResultPage) -> Reading:
        query, focus = progress.query, self.focus
        identified = self.identifier.identify(page, await self.upkeep.records(page))
        listed_under = focus.listing(query, [each.stored for each in identified]) if focus else []
        caught = self.shelf.put(
            self.portal,
            identified,
            self.upkeep.version_id,
            listed_under,
            refresh=query.source == REFRESH,
            follow_all=focus is None or bool(focus.served),
        )
        new = [each for each in caught if each.is_new]
        wanted = [each for each in new if focus is None or each.verdict.filings]
        for each in wanted:
            self.vocabulary.add(f"{each.stored.title}\n{each.stored.text}")
        gain = len(wanted)
        if focus:  # what links reach is no gain, and neither is a stray hit of a portal that fits no topic
            focus.note(query, [each.verdict for each in caught])
            gain = sum(not each.is_linked for each in wanted) if focus.served else 0
        outcome = self._outcome(progress, page, [str(each.stored.id) for each in caught], len(new), gain)
        return Reading(outcome, sum(each.is_linked for each in new))

    def _read_unwrapped(self, progress: QueryProgress, page: ResultPage) -> Reading:
        links = self._result_links(page)
        crawl = self.shelf.project.settings.crawl
        wanted = [link for link in links if not (crawl.exclude and is_excluded(link.url, self.portal, crawl))]
        verdict, unknown = self.shelf.put_page(page, wanted, keep_text=wanted == links)
        if self.focus:
            self.focus.note_page(progress.query, verdict)
        gain = 0
        if self.focus is None or verdict.filings:
            gain = unknown if links else int(self.vocabulary.is_enriched_by(page.document.text))
            self.vocabulary.add(page.document.text)
        keys = [link.url for link in links] or [page.document.text]
        return Reading(self._outcome(progress, page, keys, max(unknown, gain), gain))

    def _result_links(self, page: ResultPage) -> list[Link]:
        """Not those that the empty page has too, nor those that sort, refine or turn the page."""
        empty = read(page.document.url, (self.upkeep.empty_page or "").encode(), "text/html; charset=utf-8")
        usual = {link.url for link in empty.links}
        return [
            link
            for link in page.document.links
            if link.url not in usual and not self.session.is_query(link.url)
        ]

    def _outcome(
        self, progress: QueryProgress, page: ResultPage, keys: list[str], new: int, gain: int
    ) -> PageYield:
        if not keys:
            return PageYield()
        total = claimed_total(page.html, self.upkeep.empty_page, progress.found + len(keys))
        return PageYield(tuple(keys), new, gain, total, self.session.following(page, progress.pages + 1))
