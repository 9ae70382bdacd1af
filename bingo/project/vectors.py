"""Embedding the directory's documents, a few at a time, so that the work can stop and be resumed anywhere."""

import numpy as np

from bingo.project.project import Project
from bingo.store import Db
from bingo.store.content import documents
from bingo.store.search import vectors
from classifiers.embeddings import Embedder, page_text

STORED_AS = np.dtype("<f2")

_BATCH = 16


class VectorWriter:
    def __init__(self, project: Project, embedder: Embedder) -> None:
        self._store, self._embedder = project.store, embedder
        self._after = 0  # the last entry that was looked at
        self.done = 0
        self._store.retry_transaction(lambda db: vectors.use_model(db, embedder.name))

    def count_missing(self) -> int:
        """The next step starts from the first of them."""
        self._after = 0
        return self._store.retry_transaction(vectors.count_missing)

    def step(self) -> bool:
        """Embed some of those that have no vector. False if there were none."""
        if not (texts := self._store.retry_transaction(self._next_texts)):
            return False
        rows = self._embedder.vectors(list(texts.values())).astype(STORED_AS)
        made = {entry: row.tobytes() for entry, row in zip(texts, rows, strict=True)}
        self._store.retry_transaction(lambda db: vectors.save(db, made))
        self._after, self.done = max(texts)[0], self.done + len(texts)
        return True

    def _next_texts(self, db: Db) -> dict[vectors.EntryKey, str]:
        ids = vectors.missing(db, self._after, _BATCH)
        loaded, titles = documents.load(db, list(ids.values())), documents.titles(db, list(ids.values()))
        known = loaded.keys() & titles.keys()
        return {
            (entry, id_): page_text(titles[id_], loaded[id_].text)
            for entry, id_ in ids.items()
            if id_ in known
        }
