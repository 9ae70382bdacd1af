"""Taking in a batch of visits: its pages, filings, links, frontier and log commit together, or not at all."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import chain

from bingo.crawl import log_lines
from bingo.crawl.revisits import scheduling
from bingo.crawl.revisits.review import has_changed, review
from bingo.crawl.traps import batches
from bingo.crawl.traps.detector import Traps
from bingo.crawl.traps.novelty import Novelty
from bingo.crawl.visits import Visit
from bingo.extract import Link
from bingo.extract.barriers import NO_TEXT
from bingo.extract.listings import LISTING
from bingo.fetch.http import Web
from bingo.ingest import copies
from bingo.ingest.links import Discovery, Finding, follow, followable
from bingo.learning.classifier import Filer, Verdict
from bingo.model.redaction import secrets_in
from bingo.settings import seconds
from bingo.store import Db
from bingo.store.content import documents, privacy
from bingo.store.content.documents import Stored, Withheld
from bingo.store.crawl import frontier, links, log, schedules
from bingo.store.crawl.frontier import Place, State
from bingo.store.crawl.log import Result
from bingo.store.crawl.schedules import Watch

_UNJUDGED = Verdict([], {})
_RETRY_PATIENCE = 8  # in multiples of crawl.revisit_after
_MAY_BE_NEW = (None, NO_TEXT, LISTING)  # a page of links alone has its anchors to tell


@dataclass(frozen=True)
class _Study:
    """What is worked out of a page before the transaction, which may have to be repeated."""

    finding: Finding
    verdict: Verdict
    is_new: bool

    def found(self, page: Stored, *, is_fruitful: bool) -> Finding:
        return replace(self.finding, stored=page, idle=0 if is_fruitful else self.finding.idle)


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

    def take(self, visits: Sequence[Visit], filer: Filer | None) -> Taken:
        """Without a `filer`, as before the first training, the pages wait to be judged."""
        ended = [visit for visit in visits if visit.place.state is not State.QUEUED]
        read = {visit.page_id: visit for visit in ended if visit.document}
        pages = [visit.stored for visit in read.values()]
        verdicts = filer.judge(pages) if filer else [_UNJUDGED] * len(pages)
        studies = {
            page.id: self._study(read[page.id], page, verdict)
            for page, verdict in zip(pages, verdicts, strict=True)
        }
        return self._web.project.store.insist(lambda db: self._write(db, ended, studies, filer))

    def _study(self, visit: Visit, page: Stored, verdict: Verdict) -> _Study:
        """A host's sitemaps count as links of its filed pages."""
        assert visit.document
        place = visit.place
        sitemaps = (
            self._web.robots.take_sitemaps(visit.document.url) if verdict.filings or not place.depth else []
        )
        listed = [Link(url, "", "", is_listing=True) for url in sitemaps]
        is_new = page.barrier in _MAY_BE_NEW and self._novelty.is_new(visit.document)
        found = Finding(
            page, [*listed, *followable(visit.document)], place.depth, place.tunnel, place.idle + 1
        )
        return _Study(found, verdict, is_new)

    def _write(
        self, db: Db, ended: Sequence[Visit], studies: Mapping[int, _Study], filer: Filer | None
    ) -> Taken:
        before = documents.load(db, [visit.place.id for visit in ended if visit.is_revisit])
        visits = review(db, self._web.project, ended, before)
        read = {visit.page_id: visit for visit in visits if visit.document}
        fresh = [_with_referrers_scope(db, visit, studies[id_].finding.stored) for id_, visit in read.items()]
        pages = {page.id: page for page in copies.mark(db, fresh, may_replace=filer is not None)}
        verdicts = {
            id_: _UNJUDGED if page.original_id else studies[id_].verdict for id_, page in pages.items()
        }
        fruitful = batches.tell(db, self.traps, visits, pages, {id_ for id_ in pages if studies[id_].is_new})
        findings = batches.without_sessions(
            db,
            self.traps,
            [studies[id_].found(page, is_fruitful=id_ in fruitful) for id_, page in pages.items()],
        )
        settings = self._web.project.settings.crawl
        _settle(db, visits)
        hindered = [visit.place.id for visit in visits if visit.may_pass and not visit.is_revisit]
        frontier.retry_later(db, hindered, _RETRY_PATIENCE * seconds(settings.revisit_after))
        self._keep(db, read, before, pages, verdicts, filer)
        opting_out = (
            page.id for page in pages.values() if page.withheld in (Withheld.NOINDEX, Withheld.EXPIRED)
        )
        self._web.project.publisher.apply_to_records(db, {*before, *opting_out})
        discovery = follow(db, settings, findings, list(verdicts.values()))
        patience = {id_: _patience(verdicts[id_], id_ in fruitful, filer) for id_ in pages}
        scheduling.reschedule(
            db, visits, before, patience, {place.referrer_id or 0 for place in discovery.new}
        )
        # One text at several URLs may be a notice, whose date would earn the real pages a 304.
        twins = ((page.id, page.original_id) for page in pages.values() if page.original_id)
        schedules.forget_validators(db, set(chain.from_iterable(twins)))
        log.add(db, (line for visit in visits for line in log_lines.visited(visit, pages, verdicts)))
        listed = (link for one in findings if one.stored.barrier == LISTING for link in one.links)
        due = scheduling.heed(db, seconds(settings.revisit_after), discovery.new, listed)
        bare = {place.id: place for place in batches.requeue_bare(db, self.traps, visits)}
        return Taken(verdicts, replace(discovery, targets={**discovery.targets, **bare}), due)

    def _keep(
        self,
        db: Db,
        read: Mapping[int, Visit],
        before: Mapping[int, Stored],
        pages: Mapping[int, Stored],
        verdicts: Mapping[int, Verdict],
        filer: Filer | None,
    ) -> None:
        """A page that is just as it was is not written again, so that no other index hears of it."""
        differing = [page for id_, page in pages.items() if id_ not in before or _differs(before[id_], page)]
        documents.save(db, differing, self._run_id)
        sources = {id_: before.get(visit.place.id) for id_, visit in read.items() if id_ not in before}
        moved = {id_: old.id for id_, old in sources.items() if old and not has_changed(db, old, pages[id_])}
        copied = {
            page.id: page.original_id for page in differing if page.original_id and page.id not in before
        }
        documents.inherit_dates(db, copied | moved)
        documents.note_changes(db, [page for page in differing if read[page.id].result is Result.CHANGED])
        links.forget(db, before.keys() & pages.keys())
        if filer:
            filer.file(db, differing, [verdicts[page.id] for page in differing])


def _with_referrers_scope(db: Db, visit: Visit, page: Stored) -> Stored:
    """A signed link on a private page is a credential too."""
    place = visit.place
    if page.private_scope or "?" not in place.url or not (place.referrer_id and secrets_in(place.url)):
        return page
    return replace(page, private_scope=privacy.scopes(db, [place.referrer_id]).get(place.referrer_id))


def _settle(db: Db, visits: Sequence[Visit]) -> None:
    """A page that is watched stays so, however a revisit ends."""
    ended = [v.place for v in visits if not v.is_revisit or v.place.state is State.FETCHED]
    landed = [
        Place(visit.document.url, place.source, place.depth, place.tunnel, place.id, State.FETCHED)
        for visit in visits
        if visit.document and (place := visit.place).state is State.REDIRECTED
    ]
    frontier.settle(db, [*ended, *landed], {visit.place.id for visit in visits if not visit.is_attempt})


def _differs(old: Stored, new: Stored) -> bool:
    return replace(old, request=new.request, source=new.source) != new


def _patience(verdict: Verdict, is_fruitful: bool, filer: Filer | None) -> float:
    if verdict.filings or filer is None:
        return scheduling.FILED
    return scheduling.OFF_TOPIC if is_fruitful else scheduling.WORTHLESS
