"""Giving each record an id that is the same whichever query found it."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from urllib.parse import urldefrag

from bingo.extract.markup import LONGEST_TITLE, one_line, paragraphs
from bingo.model.document import DocumentKind, StoredDocument
from bingo.model.frontier_entry import Source
from bingo.model.http import Reply
from bingo.model.records import Fields, PortalRecord, field_text, record_text, strings
from bingo.model.urls import key, resolve, url_key
from bingo.portals.records.matching import stable_fields
from bingo.project import Project
from bingo.store.portals import portal_records, portals
from bingo.store.portals.portals import Portal
from classifiers.languages import language_of
from portal_wrapping.data import DataRecord
from portal_wrapping.identity import doubtful_parameters, parameters_of, query_parameters, without_parameters
from portal_wrapping.service import Values


class RecordIdentifier:
    """Learns which parameters of a portal's links only echo the query, or name the search."""

    def __init__(self, project: Project, portal: Portal) -> None:
        self._project, self._portal = project, portal
        self._query_parameters = set(portal.echoes)

    def identify(self, found: Sequence[Fields], reply: Reply, base: str, query: Values) -> list[PortalRecord]:
        """The distinct records of a reply, whose links are relative to `base`.

        A record is known by its URL, or else for now by its text: `matching` looks for it in the store.
        """
        titled = [record for record in found if _line(record.get("title"))]
        urls = self._urls(titled, base, query)
        titles = [_line(record["title"])[:LONGEST_TITLE] for record in titled]
        users = Counter(url for url, _ in set(zip(urls, titles, strict=True)))
        distinct = {}
        for record, url, title in zip(titled, urls, titles, strict=True):
            if url and self._project.settings.crawl.exclusion(url):
                continue
            text, address = paragraphs(record_text(record)), url if users[url] == 1 else None
            mark = self._address_mark(address) if address else f"{self._portal.id} {title}\n{text}"
            stored = StoredDocument(
                *(key(mark), url, title, text, Source.PORTAL, DocumentKind.RECORD),
                request=reply.number,
                private_scope=reply.private_scope,
                language=language_of(title, text),
            )
            distinct[stored.id] = PortalRecord(stored, record, bool(address))
        return list(distinct.values())

    def identify_data(self, found: Sequence[DataRecord], reply: Reply, query: Values) -> list[PortalRecord]:
        """One that has a key is known by it, whatever becomes of its URL and its text."""
        records = self.identify([each.fields for each in found if not each.key], reply, reply.url, query)
        for each in (each for each in found if each.key):
            for one in self.identify([each.fields], reply, reply.url, ()):
                stored = replace(one.stored, id=self.id_of_key(each.key))
                records.append(PortalRecord(stored, one.fields, has_key=True))
        return list({one.stored.id: one for one in records}.values())

    def id_of_key(self, own: str) -> int:
        return key(f"{self._portal.id} key {own}")

    def _urls(self, found: Sequence[Fields], base: str, query: Values) -> list[str | None]:
        urls = [_absolute(base, record.get("url")) for record in found]
        linked = [(url, record) for url, record in zip(urls, found, strict=True) if url]
        echoes = query_parameters([url for url, _ in linked], query) | self._changing(linked, base)
        if new := echoes - self._query_parameters:
            self._query_parameters |= new
            self._project.store.retry_transaction(
                lambda db: portals.change(db, self._portal.id, echoes=sorted(self._query_parameters))
            )
        return [url and without_parameters(url, self._query_parameters) for url in urls]

    def _changing(self, linked: Sequence[tuple[str, Fields]], base: str) -> set[str]:
        """The parameters, such as a search's id, by which alone a link differs from its stored record's."""
        doubtful = doubtful_parameters([url for url, _ in linked]) - self._query_parameters
        if not doubtful:
            return set()
        readings, ignored = [record for _, record in linked], doubtful | self._query_parameters
        rows = self._project.store.retry_transaction(
            lambda db: portal_records.with_titles(db, self._portal.id, readings)
        )
        stored = [(url, row.listed) for row in rows if (url := _absolute(base, row.listed.get("url")))]
        earlier = {(without_parameters(url, ignored), _facts(fields)): url for url, fields in stored}
        return {
            name
            for url, record in linked
            if (before := earlier.get((without_parameters(url, ignored), _facts(record))))
            for name in doubtful
            if parameters_of(before).get(name) != parameters_of(url)[name]
        }

    def _address_mark(self, url: str) -> str:
        """The same for all forms of a host, since a quick and an advanced search share their database."""
        page, fragment = urldefrag(url)
        return f"{self._portal.host} {url_key(page)}#{fragment}"


def _facts(fields: Fields) -> frozenset[tuple[str, str]]:
    return frozenset(stable_fields(fields).items())


def _absolute(base: str, written: object) -> str | None:
    reference = next(strings(written), "")
    url, fragment = resolve(base, reference) if reference else None, reference.partition("#")[2]
    return f"{urldefrag(url).url}#{one_line(fragment)}" if url and fragment else url


def _line(value: object) -> str:
    return one_line(field_text(value))
