"""Storing and filing what result pages bring, each record once."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from bingo.extract.barriers import NO_TEXT
from bingo.extract.markup import one_line
from bingo.ingest import filing, record_updates
from bingo.ingest.incoming import Incoming
from bingo.ingest.links import NewLinks, follow
from bingo.ingest.record_values import RecordTyper
from bingo.learning.classifier import Verdict
from bingo.learning.record_classifier import RecordClassifier
from bingo.model.document import Link, StoredDocument, Withheld
from bingo.model.frontier_entry import Source
from bingo.model.records import Fields, PortalRecord, UnwrappedPage, field_text
from bingo.model.urls import url_key, without_anchor
from bingo.project import Project
from bingo.store import Db
from bingo.store.content import documents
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
    fields: Fields
    verdict: Verdict
    is_new: bool
    is_linked: bool  # the crawl knows its URL from a link
    is_changed: bool  # it was stored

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
        self.typer = RecordTyper(project)
        self.has_written = False

    def write(
        self,
        portal: Portal,
        records: Sequence[PortalRecord],
        wrapper_id: int,
        listed_under: Collection[int] = (),
        *,
        edited: Collection[int] = (),
        follow_all: bool = True,
    ) -> list[SavedRecord]:
        """Store what is new, back, `edited`, newly listed, or read by a newer wrapper.

        Without `follow_all`, only filed records' URLs are queued.
        """

        def write(db: Db) -> tuple[list[SavedRecord], list[SavedRecord], NewLinks]:
            updates = record_updates.plan(db, portal.id, records, wrapper_id, listed_under, edited, schema)
            batch, rows = [one.stored for one in updates], [one.row for one in updates]
            reached = linked(db, {row.page_id for row in rows if row.page_id})
            saved = [
                SavedRecord(
                    one.stored,
                    one.row.fields,
                    verdict,
                    one.before is None,
                    one.row.page_id in reached,
                    one.is_due,
                )
                for one, verdict in zip(updates, self._verdicts(batch, rows), strict=True)
            ]
            changed = [each for each in saved if each.is_changed]
            incoming = [_incoming(each.stored, follow_all or bool(each.topic)) for each in changed]
            links = self._store(db, incoming, [each.verdict for each in changed])
            record_updates.finish(db, [one for one in updates if one.is_due])
            return saved, changed, links

        with self.typer.writing(portal.id, [each.fields for each in records]) as schema:
            saved, changed, links = self.project.store.retry_transaction(write)
        if changed:
            self.has_written = True
            self.typer.note_written(portal.id)
            self._listener({each.stored.id: each.verdict for each in changed}, links)
        return saved

    def follow(self, saved: Sequence[SavedRecord]) -> None:
        """Queue the URLs of records that were written without `follow_all`."""
        incoming, verdicts = (
            [_incoming(each.stored, True) for each in saved],
            [each.verdict for each in saved],
        )
        links = self.project.store.retry_transaction(
            lambda db: follow(db, self.project.settings.crawl, incoming, verdicts)
        )
        self._listener({each.stored.id: each.verdict for each in saved}, links)

    def write_details(self, portal_id: int, details: Mapping[int, Fields], **marks: Any) -> None:
        """Replace the fields that records have from their own pages. `marks` are fields of `RecordRow`."""

        def write(db: Db) -> None:
            known, before = portal_records.load(db, details), documents.load(db, details)
            rows = [replace(row, details=details[id_], **marks) for id_, row in known.items()]
            portal_records.save(db, rows)
            rows = [row for row in rows if row.fields != known[row.document_id].fields]
            rows = [row for row in rows if before[row.document_id].withheld is not Withheld.GONE]
            batch = [record_updates.document(before[row.document_id], row, schema) for row in rows]
            self._store(db, [Incoming(one, [], _DEPTH) for one in batch], self._verdicts(batch, rows))
            documents.note_changes(db, batch)

        with self.typer.writing(portal_id, list(details.values())) as schema:
            self.project.store.retry_transaction(write)
        self.typer.note_written(portal_id)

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
        if self.classifier is None or not batch:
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


def _incoming(record: StoredDocument, is_followed: bool) -> Incoming:
    url = without_anchor(record.url or "")
    links = [Link(url, record.title, record.text[:_CONTEXT])] if url and is_followed else []
    return Incoming(record, links, _DEPTH)
