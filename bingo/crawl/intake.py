"""Taking in a batch of visits: its pages, filings, links, frontier and log commit together, or not at all."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from bingo.crawl import copies, journal, revisits
from bingo.crawl.novelty import Novelty
from bingo.crawl.recording import Discovery, Finding, follow
from bingo.crawl.review import review
from bingo.crawl.traps import Traps
from bingo.crawl.visits import Visit
from bingo.crawl.web import Web
from bingo.documents import Link
from bingo.documents.barriers import NO_TEXT
from bingo.documents.listings import LISTING
from bingo.filing import Filer, Verdict
from bingo.settings import seconds
from bingo.store import Db, documents, frontier, links, log
from bingo.store.documents import Stored, Withheld
from bingo.store.frontier import Place, State
from bingo.store.log import Result
from bingo.store.watches import Watch

_UNJUDGED = Verdict([], {})


@dataclass(frozen=True)
class Taken:
    verdicts: Mapping[int, Verdict]
    discovery: Discovery
    due: Sequence[Watch]


class Intake:
    def __init__(self, web: Web, run_id: int | None) -> None:
        self.traps = Traps()
        self._web = web
        self._run_id = run_id
        self._novelty = Novelty()

    def take(self, db: Db, visits: Sequence[Visit], filer: Filer | None) -> Taken:
        """Without a `filer`, as before the first training, the pages wait to be judged."""
        visits = review(db, [visit for visit in visits if visit.place.state is not State.QUEUED])
        read = {visit.page_id: visit for visit in visits if visit.document}
        pages = {page.id: page for page in copies.mark(db, [visit.stored() for visit in read.values()])}
        judged = filer.judge(list(pages.values())) if filer else [_UNJUDGED] * len(pages)
        verdicts = dict(zip(pages, judged, strict=True))
        fruitful = self._weigh(db, visits, pages)
        findings = {
            id_: self._finding(read[id_], page, verdicts[id_], id_ in fruitful) for id_, page in pages.items()
        }
        findings = self._without_sessions(db, findings)

        _settle(db, visits)
        self._keep(db, read, pages, verdicts, filer)
        discovery = follow(db, self._web.project.settings.crawl, list(findings.values()), judged)
        patience = {id_: _patience(verdicts[id_], id_ in fruitful, filer) for id_ in pages}
        revisits.reschedule(db, visits, patience, {place.referrer_id or 0 for place in discovery.new})
        lines = (
            journal.visited(v, pages.get(v.page_id) if v.document else None, verdicts.get(v.page_id))
            for v in visits
        )
        log.add(db, [line for own in lines for line in own])
        listed = (link for one in findings.values() if one.stored.barrier == LISTING for link in one.links)
        unit = seconds(self._web.project.settings.crawl.revisit_after)
        return Taken(verdicts, discovery, revisits.heed(db, unit, discovery.new, listed))

    def _weigh(self, db: Db, visits: Sequence[Visit], pages: Mapping[int, Stored]) -> set[int]:
        """The pages that bring something new. The traps are told of these, and of all others."""
        fruitful = {
            visit.page_id
            for visit in visits
            if visit.document and _may_be_new(pages[visit.page_id]) and self._novelty.is_new(visit.document)
        }
        telling = (
            v for v in visits if not v.is_revisit and v.place.state not in (State.REFUSED, State.POSTPONED)
        )
        self.traps.note(db, {v.place.url: bool(v.document) and v.page_id in fruitful for v in telling})
        twins = {page.url or "": page.original_id for page in pages.values() if page.original_id}
        originals = frontier.places(db, set(twins.values()))
        for url, id_ in twins.items():
            self.traps.note_copy(db, url, (pages.get(id_) or originals.get(id_) or Place("")).url or "")
        return fruitful

    def _finding(self, visit: Visit, page: Stored, verdict: Verdict, is_fruitful: bool) -> Finding:
        """A host's sitemaps count as links of its filed pages."""
        assert visit.document
        found = Finding.of(visit.document, visit.place)
        sitemaps = (
            self._web.robots.take_sitemaps(visit.document.url) if verdict.filings or not found.depth else []
        )
        listed = [Link(url, "", "", is_listing=True) for url in sitemaps]
        idle = 0 if is_fruitful else visit.place.idle + 1
        return replace(found, stored=page, links=[*listed, *found.links], idle=idle)

    def _without_sessions(self, db: Db, findings: Mapping[int, Finding]) -> dict[int, Finding]:
        queried = {link.url for one in findings.values() for link in one.links if "?" in link.url}
        self.traps.recall_sessions(db, queried)
        bare = {url: short for url in queried if (short := self.traps.without_session(url)) != url}

        def cleaned(finding: Finding) -> Finding:
            own = [replace(link, url=bare[link.url]) if link.url in bare else link for link in finding.links]
            return replace(finding, links=own)

        return {id_: cleaned(finding) if bare else finding for id_, finding in findings.items()}

    def _keep(
        self,
        db: Db,
        read: Mapping[int, Visit],
        pages: Mapping[int, Stored],
        verdicts: Mapping[int, Verdict],
        filer: Filer | None,
    ) -> None:
        """A page that is just as it was is not written again, so that no other index hears of it."""
        before = documents.load(db, [id_ for id_, visit in read.items() if visit.is_revisit])
        differing = [page for id_, page in pages.items() if id_ not in before or _differs(before[id_], page)]
        documents.save(db, differing, self._run_id)
        documents.note_changes(db, [page for page in differing if read[page.id].result is Result.CHANGED])
        links.forget(db, before)
        if filer:
            filer.file(db, differing, [verdicts[page.id] for page in differing])


def _settle(db: Db, visits: Sequence[Visit]) -> None:
    """A page that is watched stays so, however a revisit ends."""
    ended = [v.place for v in visits if not v.is_revisit or v.place.state is State.FETCHED]
    landed = [
        Place(visit.document.url, place.source, place.depth, place.tunnel, place.id, State.FETCHED)
        for visit in visits
        if visit.document and (place := visit.place).state is State.REDIRECTED
    ]
    frontier.settle(db, [*ended, *landed], {visit.place.id for visit in visits if not visit.is_attempt})


def _may_be_new(page: Stored) -> bool:
    """A page of links alone has its anchors to tell."""
    return page.withheld is not Withheld.COPY and page.barrier in (None, NO_TEXT, LISTING)


def _differs(old: Stored, new: Stored) -> bool:
    return replace(old, request=new.request, source=new.source) != new


def _patience(verdict: Verdict, is_fruitful: bool, filer: Filer | None) -> float:
    if verdict.filings or filer is None:
        return revisits.FILED
    return revisits.OFF_TOPIC if is_fruitful else revisits.WORTHLESS
