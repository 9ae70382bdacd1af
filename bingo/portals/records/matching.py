"""Finding the stored record for a reading whose id is not known: it has no link, or had another."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import replace
from itertools import count

from bingo.model.records import HEAD, Fields, PortalRecord, field_text
from bingo.model.urls import key, url_key
from bingo.model.values import folded
from bingo.store import Db
from bingo.store.content import documents
from bingo.store.portals import portal_records, record_hits
from bingo.store.portals.portal_records import RecordRow
from portal_wrapping.field_names import is_passing
from portal_wrapping.identity import parameters_of, without_parameters

MAX_POOL = 50_000  # records among which one with another title is looked for

_WORD = re.compile(r"\w+")
_EXCERPT = re.compile(r"(?:\.\.\.|…)\W*\w")
_MIN_SHARED = 0.5  # of the words, with the same title
_MIN_CONTAINED = 0.8  # with another title
_MIN_WORDS = 4
_MAX_CANDIDATES = 50


class RecordMatcher:
    """`seen` are the ids that this harvest has seen. Such a record was neither edited nor misread since."""

    def __init__(self, portal_id: int, seen: Collection[int], *, is_thorough: bool) -> None:
        self._portal_id, self._seen, self._is_thorough = portal_id, seen, is_thorough
        self._pool: _Pool | None = None

    def match(
        self,
        db: Db,
        records: Sequence[PortalRecord],
        wrapper_id: int,
        query_id: int,
        varying: Collection[str],
    ) -> list[PortalRecord]:
        """The records, each with the id that it has or will have in the store."""
        known = portal_records.load(db, [each.stored.id for each in records if each.has_address])
        records = [self._without_shared_address(db, one, known.get(one.stored.id)) for one in records]
        ids = {
            at: one.stored.id
            for at, one in enumerate(records)
            if one.has_key or (one.has_address and one.stored.id in known)
        }
        ids |= self._by_url(db, {at: one for at, one in enumerate(records) if at not in ids})
        rest = {at: one for at, one in enumerate(records) if at not in ids}
        scored = self._scored(db, rest, wrapper_id, query_id, varying) if rest else []
        taken = set(ids.values())
        for _, at, id_ in sorted(scored, key=lambda each: -each[0]):
            if at not in ids and id_ not in taken:
                ids[at] = id_
                taken.add(id_)
        ids |= _free_ids(db, {at: one for at, one in rest.items() if at not in ids})
        matched = (replace(one, stored=replace(one.stored, id=ids[at])) for at, one in enumerate(records))
        return list({one.stored.id: one for one in matched}.values())

    def _without_shared_address(self, db: Db, record: PortalRecord, row: RecordRow | None) -> PortalRecord:
        """A link that records with quite other titles have at the same time leads to an author, or so."""
        if row is None or row.page_id is None or row.portal_id != self._portal_id:
            return record
        title = _title(record.fields)
        if title == _title(row.listed):
            return record
        is_other = _overlap(_words([title]), _words([_title(row.listed)]), min) <= _MIN_SHARED
        if (is_other and row.document_id in self._seen) or any(
            _title(one.listed) == title for one in portal_records.with_pages(db, [row.page_id])
        ):
            return replace(record, has_address=False)
        return record

    def _by_url(self, db: Db, records: dict[int, PortalRecord]) -> dict[int, int]:
        """Those that got their link from a later wrapper than their id."""
        places = {one.stored.url: at for at, one in records.items() if one.has_address}
        rows = portal_records.with_pages(db, {url_key(url) for url in places if url})
        own = documents.load(db, [row.document_id for row in rows if row.portal_id == self._portal_id])
        users = Counter(one.url for one in own.values())
        return {places[one.url]: id_ for id_, one in own.items() if one.url in places and users[one.url] == 1}

    def _scored(
        self,
        db: Db,
        records: dict[int, PortalRecord],
        wrapper_id: int,
        query_id: int,
        varying: Collection[str],
    ) -> list[tuple[float, int, int]]:
        """How well each reading fits each stored record that it may be."""
        namesakes = defaultdict(list)
        for row in portal_records.with_titles(db, self._portal_id, [one.fields for one in records.values()]):
            namesakes[_title(row.listed)].append(row)
        pairs = []
        for at, one in records.items():
            rows = namesakes[_title(one.fields)]
            same = [
                row
                for row in rows
                if stable_fields(row.listed, varying) == stable_fields(one.fields, varying)
            ]
            others = [] if same else self._with_other_titles(db, one, wrapper_id)
            pairs += [(at, row) for row in [*same, *rows[:_MAX_CANDIDATES], *others]]
        given = record_hits.digests(db, query_id, {row.document_id for _, row in pairs})
        scores = (
            (
                self._score(records[at], row, wrapper_id, row.document_id in given, varying),
                at,
                row.document_id,
            )
            for at, row in pairs
        )
        return [each for each in scores if each[0]]

    def _score(
        self, new: PortalRecord, row: RecordRow, wrapper_id: int, was_given: bool, varying: Collection[str]
    ) -> float:
        """0 if it is another record. `was_given` if the same query has given the stored one before."""
        old, read = row.listed, new.fields
        is_reread = row.wrapper_id != wrapper_id or not wrapper_id
        if new.has_address and _title(old) == _title(read) and _has_same_link(old, new):
            return 6
        if new.has_address and not (is_reread and (row.page_id is None or row.wrapper_id < wrapper_id)):
            return 0
        words = _all_words(old), _all_words(read)
        likeness = 1 + 0.9 * _overlap(*words, min) + 0.1 * _overlap(*words, max)
        if not new.has_address and _is_same(old, read, varying):
            return 3 + likeness
        if row.document_id in self._seen:
            return 0
        if _title(old) == _title(read):
            is_alike = _overlap(_words(_body(old)), _words(_body(read)), min) >= _MIN_SHARED
            is_unrelated = is_reread and not (old.keys() & read.keys()) - set(HEAD)
            is_elsewhere = (
                new.has_address and row.page_id is not None
            )  # it may be a namesake with its own link
            return 1 + likeness if is_alike or was_given or (is_unrelated and not is_elsewhere) else 0
        if is_reread:
            return likeness if _is_reading_of(old, read) else 0
        return likeness if _texts(old) == _texts(read) or _is_retitled(old, read, was_given) else 0

    def _with_other_titles(self, db: Db, record: PortalRecord, wrapper_id: int) -> list[RecordRow]:
        if not self._is_thorough:
            return []
        if self._pool is None:
            is_needed = not record.has_address or portal_records.count_waiting(
                db, self._portal_id, wrapper_id
            )
            ids = portal_records.ids(db, self._portal_id, MAX_POOL) if is_needed else []
            self._pool = _Pool(
                portal_records.load(db, [id_ for id_ in ids if id_ not in self._seen]).values()
            )
        near = [id_ for id_ in self._pool.near(record.fields) if id_ not in self._seen]
        return list(portal_records.load(db, near).values())


class _Pool:
    """Stored records by their words."""

    def __init__(self, rows: Iterable[RecordRow]) -> None:
        self._ids: defaultdict[str, list[int]] = defaultdict(list)
        for row in rows:
            for word in _all_words(row.listed):
                self._ids[word].append(row.document_id)

    def near(self, fields: Fields) -> list[int]:
        """Those that share the most of its rarest words."""
        rarest = sorted(
            (self._ids[word] for word in sorted(_all_words(fields)) if word in self._ids), key=len
        )
        shared = Counter(id_ for ids in rarest[:12] for id_ in ids[:1000])
        return [id_ for id_, _ in shared.most_common(5)]


def _free_ids(db: Db, records: dict[int, PortalRecord]) -> dict[int, int]:
    """The id of a text may belong to a record that had this text once."""
    used = portal_records.load(db, [one.stored.id for one in records.values() if not one.has_address])

    def free(id_: int) -> int:
        others = (key(f"{id_} {number}") for number in count())
        return next(other for other in others if not portal_records.load(db, [other])) if id_ in used else id_

    return {at: free(one.stored.id) for at, one in records.items()}


def _has_same_link(old: Fields, new: PortalRecord) -> bool:
    """Apart from parameters that were found to mean nothing after the old one was stored."""
    before, now = field_text(old.get("url")), field_text(new.fields.get("url"))
    dropped = parameters_of(now).keys() - parameters_of(new.stored.url or "").keys()
    return bool(dropped) and without_parameters(before, dropped) == without_parameters(now, dropped)


def _is_same(old: Fields, new: Fields, varying: Collection[str]) -> bool:
    """Whether they differ at most in what differs with the query, such as an excerpt."""
    if stable_fields(old, varying) != stable_fields(new, varying):
        return False
    snippets = [field_text(each.get("snippet")) for each in (old, new)]
    return snippets[0] == snippets[1] or "snippet" in varying or any(map(_EXCERPT.search, snippets))


def _is_reading_of(old: Fields, new: Fields) -> bool:
    """Whether two wrappers have cut the same record differently."""
    words = _all_words(old), _all_words(new)
    has_title = _words([old.get("title")]) <= words[1] or _words([new.get("title")]) <= words[0]
    return has_title and _overlap(*words, min) >= _MIN_CONTAINED


def _is_retitled(old: Fields, new: Fields, was_given: bool) -> bool:
    is_extended = _overlap(_words([_title(old)]), _words([_title(new)]), min) == 1
    return (was_given or is_extended) and _body(old) == _body(new) and len(_words(_body(old))) >= _MIN_WORDS


def stable_fields(fields: Fields, varying: Collection[str] = ()) -> dict[str, str]:
    """Those that are the same whichever query gives the record."""
    ignored = {"url", "snippet", *varying}
    return {
        name: field_text(value)
        for name, value in fields.items()
        if name not in ignored and not is_passing(name, field_text(value))
    }


def _title(fields: Fields) -> str:
    return folded(field_text(fields.get("title")))


def _body(fields: Fields) -> list[str]:
    return sorted(field_text(value) for name, value in fields.items() if name not in HEAD)


def _texts(fields: Fields) -> list[str]:
    return sorted(map(field_text, fields.values()))


def _words(values: Iterable[object]) -> set[str]:
    return {word for value in values for word in _WORD.findall(field_text(value).casefold())}


def _all_words(fields: Fields) -> set[str]:
    return _words(value for name, value in fields.items() if name != "url")


def _overlap(first: set[str], second: set[str], size: Callable[[int, int], int]) -> float:
    return len(first & second) / (size(len(first), len(second)) or 1)
