"""Storing a batch of visits: its pages, filings, links, frontier and log commit together, or not at all."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain

from bingo.crawl.log_lines import log_lines
from bingo.crawl.revisits import scheduling
from bingo.crawl.revisits.review import has_changed, review
from bingo.crawl.sitemaps import own_links
from bingo.crawl.traps import batches
from bingo.crawl.traps.detector import TrapDetector
from bingo.crawl.traps.novelty import Novelty
from bingo.crawl.visits import Visit
from bingo.extract.barriers import NO_TEXT
from bingo.extract.listings import LISTING, SITEMAP
from bingo.fetch.robots import Robots
from bingo.ingest import copies, filing
from bingo.ingest.incoming import Incoming, followable
from bingo.ingest.links import NewLinks, follow
from bingo.learning.classifier import TopicClassifier, Verdict
from bingo.model.document import Link, StoredDocument, Withheld
from bingo.model.frontier_entry import FrontierEntry, UrlState
from bingo.model.redaction import secrets_in
from bingo.project import Project
from bingo.settings import seconds
from bingo.store import Db
from bingo.store.content import documents, privacy
from bingo.store.crawl import frontier, links, log, schedules
from bingo.store.crawl.log import Result
from bingo.store.crawl.schedules import Schedule

_UNCLASSIFIED = Verdict([], {})
_RETRY_INTERVAL = 8  # in multiples of crawl.revisit_after
_MAY_BE_NEW = (None, NO_TEXT, LISTING)  # a page of links alone is judged by its anchors


@dataclass(frozen=True)
class _Prepared:
    """What is computed for a page before the transaction, which may have to be repeated."""

    incoming: Incoming
    verdict: Verdict
    is_new: bool

    def found(self, page: StoredDocument, *, has_news: bool) -> Incoming:
        return replace(self.incoming, stored=page, idle=0 if has_news else self.incoming.idle)


@dataclass(frozen=True)
class WrittenBatch:
    verdicts: Mapping[int, Verdict]
    links: NewLinks
    due: Sequence[Schedule]


class BatchWriter:
    def __init__(self, project: Project, robots: Robots, run_id: int | None) -> None:
        self.traps = TrapDetector()
        self._project, self._robots, self._run_id = project, robots, run_id
        self._novelty = Novelty()

    def write(self, visits: Sequence[Visit], classifier: TopicClassifier | None) -> WrittenBatch:
        """Without a `classifier`, as before the first training, the pages are stored unfiled."""
        ended = [visit for visit in visits if visit.entry.state is not UrlState.QUEUED]
        read = {visit.page_id: visit for visit in ended if visit.document}
        pages = [visit.stored for visit in read.values()]
        verdicts = classifier.classify(pages) if classifier else [_UNCLASSIFIED] * len(pages)
        prepared = {
            page.id: self._prepare(read[page.id], page, verdict)
            for page, verdict in zip(pages, verdicts, strict=True)
        }
        return self._project.store.retry_transaction(lambda db: self._write(db, ended, prepared, classifier))

    def _prepare(self, visit: Visit, page: StoredDocument, verdict: Verdict) -> _Prepared:
        """A host's sitemaps count as links of its filed pages."""
        assert visit.document
        entry = visit.entry
        is_relevant = verdict.filings or not entry.depth
        sitemaps = self._robots.take_sitemaps(visit.document.url) if is_relevant else []
        listed = [Link(url, "", "", is_listing=True) for url in sitemaps]
        is_new = page.barrier in _MAY_BE_NEW and self._novelty.is_new(visit.document)
        followed = [*listed, *followable(visit.document)]
        if page.media_type == SITEMAP:
            own = partial(own_links, sitemap=entry, final_url=visit.document.url, links=followed)
            followed = self._project.store.retry_transaction(own)
        found = Incoming(page, followed, entry.depth, entry.tunnel, entry.idle + 1)
        return _Prepared(found, verdict, is_new)

    def _write(
        self,
        db: Db,
        ended: Sequence[Visit],
        prepared: Mapping[int, _Prepared],
        classifier: TopicClassifier | None,
    ) -> WrittenBatch:
        before = documents.load(db, [visit.entry.id for visit in ended if visit.is_revisit])
        visits = review(db, self._project, ended, before)
        read = {visit.page_id: visit for visit in visits if visit.document}
        fresh = [_with_referrers_scope(db, one, prepared[id_].incoming.stored) for id_, one in read.items()]
        found_links, may_replace = {id_: prepared[id_].incoming.links for id_ in read}, classifier is not None
        marked = copies.mark(db, fresh, may_replace=may_replace)
        pages = {
            page.id: page for page in copies.mark_variants(db, marked, found_links, may_replace=may_replace)
        }
        verdicts = {
            id_: _UNCLASSIFIED if page.original_id else prepared[id_].verdict for id_, page in pages.items()
        }
        with_news = batches.note_batch(
            db, self.traps, visits, pages, {id_ for id_ in pages if prepared[id_].is_new}
        )
        batch = batches.without_sessions(
            db,
            self.traps,
            [prepared[id_].found(page, has_news=id_ in with_news) for id_, page in pages.items()],
        )
        settings = self._project.settings.crawl
        _save_outcomes(db, visits)
        to_retry = [visit.entry.id for visit in visits if visit.is_temporary_failure and not visit.is_revisit]
        frontier.retry_later(db, to_retry, _RETRY_INTERVAL * seconds(settings.revisit_after))
        self._save_pages(db, read, before, pages, verdicts, classifier)
        opting_out = (id_ for id_ in pages if pages[id_].withheld in (Withheld.NOINDEX, Withheld.EXPIRED))
        self._project.publisher.apply_to_records(db, {*before, *opting_out})
        new_links = follow(db, settings, batch, list(verdicts.values()))
        intervals = {id_: _first_interval(verdicts[id_], id_ in with_news, classifier) for id_ in pages}
        referrers = {entry.referrer_id or 0 for entry in new_links.new}
        scheduling.reschedule(db, visits, before, intervals, referrers)
        # One text at several URLs may be a notice. With its date, the real pages would come as 304.
        twins = ((page.id, page.original_id) for page in pages.values() if page.original_id)
        schedules.forget_validators(db, set(chain.from_iterable(twins)))
        log.add(db, (line for visit in visits for line in log_lines(visit, pages, verdicts)))
        listed = (link for one in batch if one.stored.barrier == LISTING for link in one.links)
        due = scheduling.schedule_listed(db, seconds(settings.revisit_after), new_links.new, listed)
        bare = {entry.id: entry for entry in batches.requeue_bare(db, self.traps, visits)}
        return WrittenBatch(verdicts, replace(new_links, targets={**new_links.targets, **bare}), due)

    def _save_pages(
        self,
        db: Db,
        read: Mapping[int, Visit],
        before: Mapping[int, StoredDocument],
        pages: Mapping[int, StoredDocument],
        verdicts: Mapping[int, Verdict],
        classifier: TopicClassifier | None,
    ) -> None:
        """A page that is just as it was is not written again, so it causes no entry in the change feed."""
        differing = [page for id_, page in pages.items() if id_ not in before or _differs(before[id_], page)]
        documents.save(db, differing, self._run_id)
        sources = {id_: before.get(visit.entry.id) for id_, visit in read.items() if id_ not in before}
        moved = {id_: old.id for id_, old in sources.items() if old and not has_changed(db, old, pages[id_])}
        copied = {one.id: one.original_id for one in differing if one.original_id and one.id not in before}
        documents.inherit_dates(db, copied | moved)
        documents.note_changes(db, [page for page in differing if read[page.id].result is Result.CHANGED])
        links.forget(db, before.keys() & pages.keys())
        if classifier:
            filing.file(db, classifier, differing, [verdicts[page.id] for page in differing])


def _with_referrers_scope(db: Db, visit: Visit, page: StoredDocument) -> StoredDocument:
    """A signed link on a private page is a credential too."""
    entry = visit.entry
    if page.private_scope or "?" not in entry.url or not (entry.referrer_id and secrets_in(entry.url)):
        return page
    return replace(page, private_scope=privacy.scopes(db, [entry.referrer_id]).get(entry.referrer_id))


def _save_outcomes(db: Db, visits: Sequence[Visit]) -> None:
    """A fetched page keeps that state, however a revisit ends."""
    ended = [v.entry for v in visits if not v.is_revisit or v.entry.state is UrlState.FETCHED]
    landed = [
        FrontierEntry(visit.document.url, entry.source, entry.depth, entry.tunnel, entry.id, UrlState.FETCHED)
        for visit in visits
        if visit.document and (entry := visit.entry).state is UrlState.REDIRECTED
    ]
    frontier.save_outcomes(db, [*ended, *landed], {one.entry.id for one in visits if not one.is_attempt})


def _differs(old: StoredDocument, new: StoredDocument) -> bool:
    return replace(old, request=new.request, source=new.source) != new


def _first_interval(verdict: Verdict, has_news: bool, classifier: TopicClassifier | None) -> float:
    if verdict.filings or classifier is None:
        return scheduling.FILED
    return scheduling.OFF_TOPIC if has_news else scheduling.WORTHLESS
