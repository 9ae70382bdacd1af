"""From what a wrapper reads to records in the directory, each stored once."""

from collections import Counter
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any
from urllib.parse import urldefrag

from bingo.crawl.recording import Finding, follow
from bingo.documents import Link
from bingo.documents.document import LONGEST_TITLE, one_line
from bingo.filing import Verdict, index_entry
from bingo.portals.judging import Judge
from bingo.portals.session import ResultPage
from bingo.project import Project
from bingo.store import Db, documents, frontier, index, portal_records, portals
from bingo.store.documents import Kind, Stored
from bingo.store.frontier import Place, Source
from bingo.store.portal_records import Entry
from bingo.store.portals import Portal
from bingo.urls import fits, key, resolve, url_key
from portal_wrapping.forms.reading import base_address
from portal_wrapping.identity import echoes, without
from portal_wrapping.wrappers import Record

Recorder = Callable[[Db, Sequence[Finding], Sequence[Verdict]], None]

_LONGEST_TEXT = 20_000
_CONTEXT = 200
_DEPTH = 1  # a result page is one step from its form


@dataclass(frozen=True)
class Catch:
    """A record on a result page."""

    stored: Stored
    fields: Mapping[str, Any]
    verdict: Verdict
    is_new: bool
    is_linked: bool  # the crawl knows its URL from a link

    @property
    def topic(self) -> str | None:
        return next((filing.topic for filing in self.verdict.filings), None)

    @property
    def snippet(self) -> str:
        return _text(self.fields.get("snippet")) or one_line(self.stored.text)


class Shelf:
    """Where records go: into a crawl through its `recorder`, or straight into the store.

    Without a `judge` there are no topics, and every record is indexed.
    """

    def __init__(
        self,
        project: Project,
        judge: Judge | None,
        recorder: Recorder | None = None,
        run_id: int | None = None,
    ) -> None:
        self.project, self.judge = project, judge
        self._record = recorder or self._store
        self._run_id = run_id
        self._echoes: dict[int, set[str]] = {}

    def identify(
        self, portal: Portal, page: ResultPage, found: Sequence[Record]
    ) -> list[tuple[Stored, Record]]:
        """The distinct records of a page, as documents. A record is known by its URL, or else by its text."""
        titled = [record for record in found if _text(record.get("title"))]
        urls = self._urls(portal, page, titled)
        titles = [_text(record["title"])[:LONGEST_TITLE] for record in titled]
        users = Counter(url for url, _ in set(zip(urls, titles, strict=True)))
        distinct = {}
        for record, url, title in zip(titled, urls, titles, strict=True):
            if url and any(fits(urldefrag(url).url, each) for each in self.project.settings.crawl.exclude):
                continue
            parts = (_text(value) for name, value in record.items() if name not in ("title", "url"))
            text = "\n".join(filter(None, parts))[:_LONGEST_TEXT]
            mark = _address_mark(portal, url) if url and users[url] == 1 else f"{portal.id} {title}\n{text}"
            stored = Stored(key(mark), url, title, text, Source.PORTAL, Kind.RECORD, request=page.request)
            distinct[stored.id] = stored, record
        return list(distinct.values())

    def put(
        self,
        portal: Portal,
        identified: Sequence[tuple[Stored, Record]],
        wrapper_id: int,
        listed_under: Collection[int] = (),
        *,
        refresh: bool = False,
        follow_all: bool = True,
    ) -> list[Catch]:
        """Store what is new, or newly listed. Without `follow_all`, only filed records lead the crawl on."""
        batch = [stored for stored, _ in identified]
        with self.project.store.transaction() as db:
            known = portal_records.load(db, [stored.id for stored in batch])
            linked = _linked(db, [stored.url for stored in batch if stored.url])
            entries = [
                Entry(stored.id, portal.id, wrapper_id, record, _listings(known.get(stored.id), listed_under))
                for stored, record in identified
            ]
            verdicts = self._verdicts(batch, entries)
            changed = [
                at
                for at, entry in enumerate(entries)
                if _supersedes(entry, known.get(entry.document_id), refresh)
            ]
            if changed:
                findings = [_finding(batch[at], follow_all or bool(verdicts[at].filings)) for at in changed]
                self._record(db, findings, [verdicts[at] for at in changed])
                portal_records.save(db, [entries[at] for at in changed])
                edited = (
                    at for at in changed if refresh and _is_edited(entries[at], known.get(batch[at].id))
                )
                documents.note_changes(db, [batch[at] for at in edited])
        return [
            Catch(stored, record, verdict, stored.id not in known, stored.url in linked)
            for (stored, record), verdict in zip(identified, verdicts, strict=True)
        ]

    def put_page(self, page: ResultPage, links: Sequence[Link]) -> tuple[Verdict, int]:
        """File a result page that has no wrapper, and follow its `links`. Also returns how many were new."""
        finding = Finding.of(page.document, Place(page.document.url, Source.PORTAL, _DEPTH), page.request)
        if page.submission.method == "POST":  # its URL is the same for every query
            finding = replace(
                finding, stored=replace(finding.stored, id=key(f"{page.document.url} {page.document.text}"))
            )
        # Marked noindex, it stays out of the directory, and still tells what the portal is about.
        unmarked = replace(finding.stored, withheld=None)
        [verdict] = self.judge.filer.judge([unmarked]) if self.judge else [Verdict([], {})]
        filed = replace(verdict, filings=[]) if finding.stored.withheld else verdict
        with self.project.store.transaction() as db:
            known = frontier.places(db, [url_key(link.url) for link in links])
            self._record(db, [replace(finding, links=links)], [filed])
        return verdict, len(links) - len(known)

    def _urls(self, portal: Portal, page: ResultPage, found: Sequence[Record]) -> list[str | None]:
        base = base_address(page.tree, page.document.url)
        urls = [_absolute(base, record.get("url")) for record in found]
        names = self._echoes.setdefault(portal.id, set(portal.echoes))
        if new := echoes(list(filter(None, urls)), page.values) - names:
            names |= new
            with self.project.store.transaction() as db:
                portals.change(db, portal.id, echoes=sorted(names))
        return [url and without(url, names) for url in urls]

    def _verdicts(self, batch: Sequence[Stored], entries: Sequence[Entry]) -> list[Verdict]:
        if self.judge is None:
            return [Verdict([], {})] * len(batch)
        return self.judge.verdicts(batch, [entry.listed_under for entry in entries])

    def _store(self, db: Db, findings: Sequence[Finding], verdicts: Sequence[Verdict]) -> None:
        batch = [finding.stored for finding in findings]
        documents.save(db, batch, self._run_id)
        if self.judge:
            self.judge.filer.file(db, batch, verdicts)
        else:
            index.add(db, [index_entry(self.project, one) for one in batch if not one.withheld])
        follow(db, self.project.settings.crawl, findings, verdicts)


def _address_mark(portal: Portal, url: str) -> str:
    """The same for all forms of a host, since a quick and an advanced search share their database."""
    return f"{portal.host} {url_key(url)}#{urldefrag(url).fragment}"


def _linked(db: Db, urls: Sequence[str]) -> set[str]:
    places = frontier.places(db, set(map(url_key, urls)))
    return {url for url in urls if (place := places.get(url_key(url))) and place.source is not Source.PORTAL}


def _listings(known: Entry | None, more: Collection[int]) -> list[int]:
    return sorted({*(known.listed_under if known else ()), *more})


def _supersedes(entry: Entry, known: Entry | None, refresh: bool) -> bool:
    """Snippets differ with the query, which alone is no reason to store a record again."""
    if known is None or entry.listed_under != known.listed_under:
        return True
    is_newer = refresh or entry.wrapper_id > known.wrapper_id
    return is_newer and entry.portal_id == known.portal_id and entry.fields != known.fields


def _is_edited(entry: Entry, known: Entry | None) -> bool:
    """Its snippet may differ with the query, and all its fields with the wrapper."""
    if known is None or known.wrapper_id != entry.wrapper_id:
        return False
    return {**known.fields, "snippet": "", "url": ""} != {**entry.fields, "snippet": "", "url": ""}


def _finding(record: Stored, leads_on: bool) -> Finding:
    url = urldefrag(record.url or "").url
    return Finding(
        record, [Link(url, record.title, record.text[:_CONTEXT])] if url and leads_on else [], _DEPTH
    )


def _absolute(base: str, written: object) -> str | None:
    reference = next(_strings(written), "")
    url, fragment = resolve(base, reference) if reference else None, reference.partition("#")[2]
    return f"{url}#{one_line(fragment)}" if url and fragment else url


def _text(value: object) -> str:
    return one_line(", ".join(_strings(value)))


def _strings(value: object) -> Iterator[str]:
    """A labelled wrapper may give lists and nested records."""
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for part in value.values() if isinstance(value, dict) else value:
            yield from _strings(part)
