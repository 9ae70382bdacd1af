"""Storing and filing what result pages bring, each record once."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any
from urllib.parse import urldefrag

from bingo.extract.barriers import NO_TEXT
from bingo.extract.markup import one_line
from bingo.ingest import filing
from bingo.ingest.incoming import Incoming
from bingo.ingest.links import NewLinks, follow
from bingo.learning.classifier import Verdict
from bingo.learning.record_classifier import RecordClassifier
from bingo.model.document import Link, StoredDocument, Withheld
from bingo.model.frontier_entry import Source
from bingo.model.records import PortalRecord, UnwrappedPage, field_text
from bingo.model.urls import url_key
from bingo.project import Project
from bingo.store import Db
from bingo.store.content import documents, privacy
from bingo.store.crawl import frontier
from bingo.store.portals import portal_records
from bingo.store.portals.portal_records import RecordRow
from bingo.store.portals.portals import Portal

Listener = Callable[[Mapping[int, Verdict], NewLinks], None]
"""Is given the documents that were committed, and their links."""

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
        return one_line(field_text(self.fields.get("snippet")) or self.stored.text)


class RecordWriter:
    """Without a `classifier` there are no topics, and every record is indexed."""

    def __init__(
        self,
        project: Project,
        classifier: RecordClassifier | None,
        listener: Listener = lambda verdicts, links: None,
        run_id: int | None = None,
    ) -> None:
        """A crawl gives a `listener`, by which the records' links join its frontier."""
        self.project, self.classifier, self._listener, self._run_id = project, classifier, listener, run_id

    def write(
        self,
        portal: Portal,
        records: Sequence[PortalRecord],
        wrapper_id: int,
        listed_under: Collection[int] = (),
        *,
        refresh: bool = False,
        follow_all: bool = True,
    ) -> list[SavedRecord]:
        """Store what is new, or newly listed. Without `follow_all`, only filed records' URLs are queued."""
        pages = {each.stored.id: url_key(each.stored.url) for each in records if each.stored.url}

        def write(db: Db) -> tuple[list[SavedRecord], list[SavedRecord], NewLinks]:
            batch = _with_opt_outs(db, records, pages)
            known, reached = portal_records.load(db, [one.id for one in batch]), linked(db, {*pages.values()})
            rows = [
                RecordRow(
                    one.id,
                    portal.id,
                    wrapper_id,
                    record.fields,
                    _listings(known.get(one.id), listed_under),
                    pages.get(one.id),
                )
                for one, record in zip(batch, records, strict=True)
            ]
            saved = [
                SavedRecord(one, row.fields, verdict, one.id not in known, row.page_id in reached)
                for one, row, verdict in zip(batch, rows, self._verdicts(batch, rows), strict=True)
            ]
            scopes = privacy.scopes(db, known)
            news = {
                one.id: row
                for one, row in zip(batch, rows, strict=True)
                if (scopes.get(one.id) and not one.private_scope)
                or _supersedes(row, known.get(one.id), refresh)
            }
            changed = [each for each in saved if each.stored.id in news]
            incoming = [_incoming(each.stored, follow_all or bool(each.topic)) for each in changed]
            links = self._store(db, incoming, [each.verdict for each in changed])
            portal_records.save(db, list(news.values()))
            edited = (one for one in batch if refresh and _is_edited(news.get(one.id), known.get(one.id)))
            documents.note_changes(db, list(edited))
            return saved, changed, links

        saved, changed, links = self.project.store.retry_transaction(write)
        if changed:
            self._listener({each.stored.id: each.verdict for each in changed}, links)
        return saved

    def write_page(self, page: UnwrappedPage) -> tuple[Verdict, int]:
        """File the page itself, and follow its links. Also returns how many of those were new."""
        stored, links = page.stored, page.links
        # A noindex page stays out of the directory, but still shows what the portal is about.
        unmarked = replace(stored, withheld=None)
        [verdict] = self.classifier.classifier.classify([unmarked]) if self.classifier else [Verdict([], {})]
        if page.lists_excluded:
            stored = replace(stored, text="", barrier=NO_TEXT, withheld=Withheld.NOINDEX)
            links = [link._replace(context="") for link in links]
        filed = replace(verdict, filings=[]) if stored.withheld else verdict

        def write(db: Db) -> tuple[int, NewLinks]:
            known = frontier.load(db, [url_key(link.url) for link in links])
            return len(links) - len(known), self._store(db, [Incoming(stored, links, _DEPTH)], [filed])

        unknown, new_links = self.project.store.retry_transaction(write)
        self._listener({stored.id: filed}, new_links)
        return verdict, unknown

    def _verdicts(self, batch: Sequence[StoredDocument], rows: Sequence[RecordRow]) -> list[Verdict]:
        if self.classifier is None:
            return [Verdict([], {})] * len(batch)
        return self.classifier.classify(batch, [row.listed_under for row in rows])

    def _store(self, db: Db, incoming: Sequence[Incoming], verdicts: Sequence[Verdict]) -> NewLinks:
        if not incoming:
            return NewLinks([], {}, [])
        batch = [one.stored for one in incoming]
        documents.save(db, batch, self._run_id)
        if self.classifier:
            filing.file(db, self.classifier.classifier, batch, verdicts)
        else:
            self.project.indexer.add(db, (one for one in batch if not one.withheld))
        return follow(db, self.project.settings.crawl, incoming, verdicts)


def linked(db: Db, url_keys: Collection[int]) -> set[int]:
    """Those that the crawl knows from a link."""
    return {id_ for id_, entry in frontier.load(db, url_keys).items() if entry.source is not Source.PORTAL}


def _with_opt_outs(db: Db, records: Sequence[PortalRecord], pages: Mapping[int, int]) -> list[StoredDocument]:
    """A record is withheld if its page says noindex."""
    opted_out = portal_records.opted_out(db, set(pages.values()))
    batch = (record.stored for record in records)
    return [
        replace(one, withheld=Withheld.NOINDEX) if pages.get(one.id) in opted_out else one for one in batch
    ]


def _listings(known: RecordRow | None, more: Collection[int]) -> list[int]:
    return sorted({*(known.listed_under if known else ()), *more})


def _supersedes(row: RecordRow, known: RecordRow | None, refresh: bool) -> bool:
    """Snippets differ with the query, which alone is no reason to store a record again."""
    if known is None or row.listed_under != known.listed_under:
        return True
    is_newer = refresh or row.wrapper_id > known.wrapper_id
    return is_newer and row.portal_id == known.portal_id and row.fields != known.fields


def _is_edited(row: RecordRow | None, known: RecordRow | None) -> bool:
    """Its snippet may differ with the query, and all its fields with the wrapper."""
    if row is None or known is None or known.wrapper_id != row.wrapper_id:
        return False
    return {**known.fields, "snippet": "", "url": ""} != {**row.fields, "snippet": "", "url": ""}


def _incoming(record: StoredDocument, is_followed: bool) -> Incoming:
    url = urldefrag(record.url or "").url
    links = [Link(url, record.title, record.text[:_CONTEXT])] if url and is_followed else []
    return Incoming(record, links, _DEPTH)
