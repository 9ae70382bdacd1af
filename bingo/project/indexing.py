"""Indexing documents for search, and rebuilding the index when the analyzer has changed."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial

from bingo.model.document import StoredDocument
from bingo.model.values import scalars
from bingo.progress import progress
from bingo.store import Db, Store
from bingo.store.content import documents, privacy, properties
from bingo.store.search import index
from classifiers import identifiers
from classifiers.languages import code_of, language_of
from classifiers.terms import Analyzer, analyzer_for

_RULES_VERSION = 1  # increment on any change here that gives an entry other terms
_TITLE_WEIGHT = 3
_LONGEST_HEADING = 120
_NOT_SEARCHED = ("published",)
_BATCH = 200
_STATE = "index"  # a property: `language`, the versions and, during a rebuild, the last entry `done`


class Indexer:
    def __init__(self, analyzer: Analyzer, terms_of_text: Callable[[str, str], list[str]]) -> None:
        """`analyzer` is the project's. `terms_of_text` takes a text and its language."""
        self._analyzer = analyzer
        self._terms_of_text = terms_of_text

    def add(self, db: Db, batch: Iterable[StoredDocument]) -> None:
        """The only way into the directory. Unpublished private documents are removed from it instead."""
        given = list(batch)
        if not given:
            return
        published = privacy.published(db) if any(one.private_scope for one in given) else {}
        hidden = {one.id for one in given if one.private_scope and one.private_scope not in published}
        index.remove(db, hidden)
        # The language may have been changed while this process crawls.
        language = code_of((properties.get(db, _STATE) or {}).get("language", self._analyzer.language))
        index.add(db, self._entries(db, [one for one in given if one.id not in hidden], language))

    def _entries(self, db: Db, batch: Sequence[StoredDocument], fallback: str) -> list[index.IndexEntry]:
        titles = documents.titles(db, [one.id for one in batch])
        return [self._entry(one, titles.get(one.id, one.title), fallback) for one in batch]

    def _entry(self, document: StoredDocument, title: str, fallback: str) -> index.IndexEntry:
        language = document.language or fallback
        terms = self._terms(title, document, analyzer_for(language))
        written = "" if language == fallback else language
        return index.IndexEntry(document.id, title, document.showable_text, terms, written, document.values)

    def _terms(self, title: str, document: StoredDocument, analyzer: Analyzer) -> Sequence[str]:
        """The title comes first, and ends at the first gap."""
        terms = [*_own_terms(title, analyzer), index.GAP] * _TITLE_WEIGHT
        text, beside = document.text, _said_beside(document)
        for value in beside:
            terms += [*_own_terms(value, analyzer), index.GAP]
        terms += self._terms_of_text(identifiers.with_signs_spelled(text), analyzer.language)
        terms += identifiers.terms(text) + _in_headings(document)
        for term in analyzer.plain_terms(" ".join([title, *beside])) + analyzer.plain_terms(text):
            terms += [index.GAP, term]
        if analyzer.has_compounds:
            terms += [index.GAP, *(tail for term in dict.fromkeys(terms) for tail in analyzer.tails(term))]
        return terms

    def rebuild_if_stale(self, store: Store) -> None:
        """Rebuild if the language or the analyzer has changed. An interrupted rebuild is resumed."""
        current = {
            "language": self._analyzer.language,
            "analyzer": self._analyzer.version,
            "rules": _RULES_VERSION,
        }
        state = store.retry_transaction(lambda db: properties.get(db, _STATE)) or {}
        if state == current:
            return
        done = state.get("done", 0) if current.items() <= state.items() else 0
        if not done:
            _detect_languages(store)

        def rebuild_some(db: Db) -> int:
            entries = index.following(db, done, _BATCH)
            batch = documents.load(db, list(entries.values()))
            index.replace_terms(db, self._entries(db, list(batch.values()), self._analyzer.language))
            properties.put(db, _STATE, current | {"done": max(entries)} if entries else current)
            return max(entries, default=0)

        left = store.retry_transaction(lambda db: index.count(db, after=done))
        with progress("Rebuilding the search index", left) as advance:
            while done := store.retry_transaction(rebuild_some):
                advance(_BATCH)


def _own_terms(text: str, analyzer: Analyzer) -> list[str]:
    return analyzer.terms(identifiers.with_signs_spelled(text)) + identifiers.terms(text)


def _in_headings(document: StoredDocument) -> list[str]:
    lines = (document.text[start : start + _LONGEST_HEADING] for start, _ in document.sections)
    headings = "\n".join(line.partition("\n")[0].partition("(")[0] for line in lines)
    return [index.IN_HEADING + term for term in identifiers.terms(headings)]


def _said_beside(document: StoredDocument) -> list[str]:
    """The values that its title and text do not have."""
    values = (
        one for name, value in document.values.items() if name not in _NOT_SEARCHED for one in scalars(value)
    )
    return [one for one in map(str, values) if one != document.title and one not in document.text]


def _detect_languages(store: Store) -> None:
    """Of the documents that have none, such as those that release 0.1.0 stored."""

    def detect_some(db: Db, after: int | None) -> int | None:
        ids = documents.without_language(db, after, _BATCH)
        found = {id_: language_of(one.title, one.text) for id_, one in documents.load(db, ids).items()}
        documents.note_languages(db, {id_: code for id_, code in found.items() if code})
        return max(ids, default=None)

    last = None
    with progress(
        "Detecting languages", store.retry_transaction(documents.count_without_language)
    ) as advance:
        while (last := store.retry_transaction(partial(detect_some, after=last))) is not None:
            advance(_BATCH)
