"""Indexing documents for search, and rebuilding the index when the analyzer has changed."""

import logging
from collections.abc import Callable, Iterable, Sequence
from functools import partial

from bingo.model.document import StoredDocument
from bingo.store import Db, Store
from bingo.store.content import documents, privacy, properties
from bingo.store.search import index
from classifiers.languages import code_of, language_of
from classifiers.terms import Analyzer, analyzer_for

log = logging.getLogger(__name__)

_TITLE_WEIGHT = 3
_BATCH = 200
_STATE = "index"  # a property: `language`, `analyzer` version and, during a rebuild, the last entry `done`
_LONG_REBUILD = 2000  # entries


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
        index.add(db, [self._entry(one, language) for one in given if one.id not in hidden])

    def _entry(self, document: StoredDocument, fallback: str) -> index.IndexEntry:
        language = document.language or fallback
        terms, written = (
            self._terms(document, analyzer_for(language)),
            "" if language == fallback else language,
        )
        return index.IndexEntry(
            document.id, document.title, document.showable_text, terms, written, document.values
        )

    def _terms(self, document: StoredDocument, analyzer: Analyzer) -> Sequence[str]:
        title = [*analyzer.terms(document.title), index.GAP]
        terms = title * _TITLE_WEIGHT + self._terms_of_text(document.text, analyzer.language)
        for term in analyzer.plain_terms(document.title) + analyzer.plain_terms(document.text):
            terms += [index.GAP, term]
        if analyzer.has_compounds:
            terms += [index.GAP, *(tail for term in dict.fromkeys(terms) for tail in analyzer.tails(term))]
        return terms

    def rebuild_if_stale(self, store: Store) -> None:
        """Rebuild if the language or the analyzer has changed. An interrupted rebuild is resumed."""
        current = {"language": self._analyzer.language, "analyzer": self._analyzer.version}
        state = store.retry_transaction(lambda db: properties.get(db, _STATE)) or {}
        if state == current:
            return
        done = state.get("done", 0) if current.items() <= state.items() else 0
        if len(store.retry_transaction(lambda db: index.following(db, done, _LONG_REBUILD))) == _LONG_REBUILD:
            log.warning("The search index is being rebuilt for %s.", self._analyzer.version)
        if not done:
            _detect_languages(store)

        def rebuild_some(db: Db) -> int:
            entries = index.following(db, done, _BATCH)
            batch = documents.load(db, list(entries.values()))
            index.replace_terms(db, [self._entry(one, self._analyzer.language) for one in batch.values()])
            properties.put(db, _STATE, current | {"done": max(entries)} if entries else current)
            return max(entries, default=0)

        while done := store.retry_transaction(rebuild_some):
            pass


def _detect_languages(store: Store) -> None:
    """Of the documents that have none, such as those that release 0.1.0 stored."""

    def detect_some(db: Db, after: int | None) -> int | None:
        ids = documents.without_language(db, after, _BATCH)
        found = {id_: language_of(one.title, one.text) for id_, one in documents.load(db, ids).items()}
        documents.note_languages(db, {id_: code for id_, code in found.items() if code})
        return max(ids, default=None)

    last = None
    while (last := store.retry_transaction(partial(detect_some, after=last))) is not None:
        pass
