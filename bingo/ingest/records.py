"""Storing and filing what result pages bring, each record once."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any
from urllib.parse import urldefrag

from bingo.extract.barriers import NO_TEXT
from bingo.extract.markup import one_line
from bingo.ingest import filing
from bingo.ingest.links import Incoming, NewLinks, follow
from bingo.learning.classifier import Verdict
from bingo.learning.record_classifier import RecordClassifier
from bingo.model.document import Link, StoredDocument, Withheld
from bingo.model.frontier_entry import FrontierEntry, Source
from bingo.model.urls import key, url_key
from bingo.portals.html.identity import Identified
from bingo.portals.html.session import ResultPage
from bingo.project import Project
from bingo.search.fields import text_of
from bingo.store import Db
from bingo.store.content import documents, privacy
from bingo.store.crawl import frontier
from bingo.store.portals import portal_records
from bingo.store.portals.portal_records import RecordRow
from bingo.store.portals.portals import Portal

Listener = Callable[[Mapping[int, Verdict], NewLinks], None]
"""Hears of the documents that have been committed, and of their links."""

_CONTEXT = 200
_DEPTH = 1  # a result page is one step from its form


@dataclass(frozen=True)
class SavedRecord:
    """A record on a result page."""

    stored: StoredDocument
    fields: Mapping[str, Any]
    verdict: Verdict
    is_new: bool
    is_linked: bool  # the crawl knows its URL from a link

    @property
    def topic(self) -> str | None:
        return next((filing.topic for filing in self.verdict.filings), None)

    @property
    def snippet(self) -> str:
        return one_line(text_of(self.fields.get("snippet")) or self.stored.text)


class RecordWriter:
    """Where records go. A crawl gives a `listener`, by which their links join its frontier.

    Without a `judge` there are no topics, and every record is indexed.
    """

    def __init__(
        self,
        project: Project,
        judge: RecordClassifier | None,
        listener: Listener = lambda verdicts, discovery: None,
        run_id: int | None = None,
    ) -> None:
        self.project, self.judge = project, judge
        self._listener = listener
        self._run_id = run_id

    def put(
        self,
        portal: Portal,
        identified: Sequence[Identified],
        wrapper_id: int,
        listed_under: Collection[int] = (),
        *,
        refresh: bool = False,
        follow_all: bool = True,
    ) -> list[SavedRecord]:
        """Store what is new, or newly listed. Without `follow_all`, only filed records lead the crawl on."""
        pages = {each.stored.id: url_key(each.stored.url) for each in identified if each.stored.url}

        def shelve(db: Db) -> tuple[list[SavedRecord], list[SavedRecord], NewLinks]:
            opted_out = portal_records.opted_out(db, set(pages.values()))
            batch = [
                replace(one.stored, withheld=Withheld.NOINDEX)
                if pages.get(one.stored.id) in opted_out
                else one.stored
                for one in identified
            ]
            known, reached = (
                portal_records.load(db, [each.id for each in batch]),
                linked(db, set(pages.values())),
            )
            scopes = privacy.scopes(db, known)
            now_public = {each.id for each in batch if scopes.get(each.id) and not each.private_scope}
            entries = [
                RecordRow(
                    stored.id,
                    portal.id,
                    wrapper_id,
                    each.fields,
                    _listings(known.get(stored.id), listed_under),
                    pages.get(stored.id),
                )
                for stored, each in zip(batch, identified, strict=True)
            ]
            caught = [
                SavedRecord(stored, entry.fields, verdict, stored.id not in known, entry.page_id in reached)
                for stored, entry, verdict in zip(batch, entries, self._verdicts(batch, entries), strict=True)
            ]
            news = {
                e.document_id: e
                for e in entries
                if e.document_id in now_public or _supersedes(e, known.get(e.document_id), refresh)
            }
            changed = [each for each in caught if each.stored.id in news]
            findings = [_finding(each.stored, follow_all or bool(each.topic)) for each in changed]
            discovery = self._store(db, findings, [each.verdict for each in changed])
            portal_records.save(db, list(news.values()))
            edited = (s for s in batch if refresh and _is_edited(news.get(s.id), known.get(s.id)))
            documents.note_changes(db, list(edited))
            return caught, changed, discovery

        caught, changed, discovery = self.project.store.retry_transaction(shelve)
        if changed:
            self._listener({each.stored.id: each.verdict for each in changed}, discovery)
        return caught

    def put_page(self, page: ResultPage, links: Sequence[Link], *, keep_text: bool) -> tuple[Verdict, int]:
        """File a result page that has no wrapper, and follow its `links`. Also returns how many were new."""
        finding = Incoming.of(
            page.document, FrontierEntry(page.document.url, Source.PORTAL, _DEPTH), page.request
        )
        if page.submission.method == "POST":  # its URL is the same for every query
            finding = replace(
                finding, stored=replace(finding.stored, id=key(f"{page.document.url} {page.document.text}"))
            )
        # Marked noindex, it stays out of the directory, and still tells what the portal is about.
        unmarked = replace(finding.stored, withheld=None)
        [verdict] = self.judge.classifier.classify([unmarked]) if self.judge else [Verdict([], {})]
        if not keep_text:  # it lists something that is excluded
            finding = replace(
                finding, stored=replace(finding.stored, text="", barrier=NO_TEXT, withheld=Withheld.NOINDEX)
            )
            links = [link._replace(context="") for link in links]
        filed = replace(verdict, filings=[]) if finding.stored.withheld else verdict

        def shelve(db: Db) -> tuple[int, NewLinks]:
            known = frontier.load(db, [url_key(link.url) for link in links])
            return len(links) - len(known), self._store(db, [replace(finding, links=links)], [filed])

        new, discovery = self.project.store.retry_transaction(shelve)
        self._listener({finding.stored.id: filed}, discovery)
        return verdict, new

    def _verdicts(self, batch: Sequence[StoredDocument], entries: Sequence[RecordRow]) -> list[Verdict]:
        if self.judge is None:
            return [Verdict([], {})] * len(batch)
        return self.judge.classify(batch, [entry.listed_under for entry in entries])

    def _store(self, db: Db, findings: Sequence[Incoming], verdicts: Sequence[Verdict]) -> NewLinks:
        if not findings:
            return NewLinks([], {}, [])
        batch = [finding.stored for finding in findings]
        documents.save(db, batch, self._run_id)
        if self.judge:
            filing.file(db, self.judge.classifier, batch, verdicts)
        else:
            self.project.indexer.add(db, (one for one in batch if not one.withheld))
        return follow(db, self.project.settings.crawl, findings, verdicts)


def linked(db: Db, url_keys: Collection[int]) -> set[int]:
    """Those that the crawl knows from a link."""
    return {id_ for id_, entry in frontier.load(db, url_keys).items() if entry.source is not Source.PORTAL}


def _listings(known: RecordRow | None, more: Collection[int]) -> list[int]:
    return sorted({*(known.listed_under if known else ()), *more})


def _supersedes(entry: RecordRow, known: RecordRow | None, refresh: bool) -> bool:
    """Snippets differ with the query, which alone is no reason to store a record again."""
    if known is None or entry.listed_under != known.listed_under:
        return True
    is_newer = refresh or entry.wrapper_id > known.wrapper_id
    return is_newer and entry.portal_id == known.portal_id and entry.fields != known.fields


def _is_edited(entry: RecordRow | None, known: RecordRow | None) -> bool:
    """Its snippet may differ with the query, and all its fields with the wrapper."""
    if entry is None or known is None or known.wrapper_id != entry.wrapper_id:
        return False
    return {**known.fields, "snippet": "", "url": ""} != {**entry.fields, "snippet": "", "url": ""}


def _finding(record: StoredDocument, leads_on: bool) -> Incoming:
    url = urldefrag(record.url or "").url
    return Incoming(
        record, [Link(url, record.title, record.text[:_CONTEXT])] if url and leads_on else [], _DEPTH
    )
