"""Indexing documents for search, and rebuilding the index when the analyzer has changed."""

import logging
from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache

from bingo.model.document import StoredDocument
from bingo.store import Db, Store
from bingo.store.content import documents, privacy, properties
from bingo.store.search import index
from classifiers.terms import Analyzer

log = logging.getLogger(__name__)

_TITLE_WEIGHT = 3
_BATCH = 200
_STATE = "index"  # a property: `language`, `analyzer` version and, during a rebuild, the last entry `done`
_LONG_REBUILD = 2000  # entries

_analyzer_of = lru_cache(Analyzer)


class Indexer:
    def __init__(self, analyzer: Analyzer, terms_of_text: Callable[[str], list[str]] | None = None) -> None:
        self._analyzer = analyzer
        self._terms_of_text = terms_of_text or analyzer.terms

    def add(self, db: Db, batch: Iterable[StoredDocument]) -> None:
        """The only way into the directory. Unpublished private documents are removed from it instead."""
        given = list(batch)
        if not given:
            return
        published = privacy.published(db) if any(one.private_scope for one in given) else {}
        hidden = {one.id for one in given if one.private_scope and one.private_scope not in published}
        index.remove(db, hidden)
        # The language may have been changed while this process crawls.
        language = (properties.get(db, _STATE) or {}).get("language", self._analyzer.language)
        indexer = self if language == self._analyzer.language else Indexer(_analyzer_of(language))
        shown = (one for one in given if one.id not in hidden)
        rows = (index.IndexEntry(one.id, one.title, one.showable_text, indexer.terms(one)) for one in shown)
        index.add(db, rows)

    def terms(self, document: StoredDocument) -> Sequence[str]:
        analyzer = self._analyzer
        title = [*analyzer.terms(document.title), index.GAP]
        terms = title * _TITLE_WEIGHT + self._terms_of_text(document.text)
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

        def rebuild_some(db: Db) -> int:
            entries = index.following(db, done, _BATCH)
            batch = documents.load(db, list(entries.values()))
            index.replace_terms(db, {id_: self.terms(document) for id_, document in batch.items()})
            properties.put(db, _STATE, current | {"done": max(entries)} if entries else current)
            return max(entries, default=0)

        while done := store.retry_transaction(rebuild_some):
            pass
