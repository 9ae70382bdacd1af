"""The stored vectors in a Faiss index, which follows the database. Its search is exact."""

import threading
from collections.abc import Collection, Sequence
from weakref import WeakKeyDictionary

import numpy as np

from bingo.project.vectors import STORED_AS
from bingo.store import Db, Store
from bingo.store.search import vectors
from bingo.store.search.vectors import VectorRow
from bingo.store.sql.statements import chunks
from classifiers.features import Floats

_LATE_ROWS = 1000  # MySQL's writers may commit out of turn
_MIN_OUTDATED = 1000


class VectorIndex:
    """It keeps the vectors of documents that have left the directory, so check what it finds."""

    def __init__(self, model: str) -> None:
        self.model, self.dimensions = model, 0
        self._rows: set[int] = set()
        self._latest = 0
        self._documents: list[int] = []  # by position in the index
        self._positions: dict[int, int] = {}  # of each document's latest vector
        self._lock = threading.Lock()

    def __len__(self) -> int:
        return len(self._positions)

    @property
    def is_bloated(self) -> bool:
        return len(self._documents) > 2 * len(self._positions) + _MIN_OUTDATED

    def follow(self, db: Db) -> None:
        with self._lock:
            if (latest := vectors.latest(db)) != self._latest:
                new = [
                    id_ for id_ in vectors.ids_after(db, self._latest - _LATE_ROWS) if id_ not in self._rows
                ]
                for ids in chunks(new):
                    self._add(list(vectors.load(db, ids)))
                self._latest = latest

    def nearest(self, vector: Floats, count: int, least: float) -> list[int]:
        with self._lock:
            cosines, positions = self._index.search(vector[None], count)
            found = (
                at for at, cosine in zip(positions[0], cosines[0], strict=True) if at >= 0 and cosine >= least
            )
            return [self._documents[at] for at in found if self._positions[self._documents[at]] == at]

    def cosines(self, vector: Floats, ids: Collection[int]) -> dict[int, float]:
        """Of those that have a vector."""
        known = [id_ for id_ in ids if id_ in self._positions]
        return (
            dict(zip(known, (self._vectors(known) * vector).sum(axis=1).tolist(), strict=True))
            if known
            else {}
        )

    def vector(self, id_: int) -> Floats | None:
        return self._vectors([id_])[0] if id_ in self._positions else None

    def _vectors(self, ids: Sequence[int]) -> Floats:
        with self._lock:
            return np.asarray(self._index.reconstruct_batch([self._positions[id_] for id_ in ids]))

    def _add(self, rows: Sequence[VectorRow]) -> None:
        import faiss

        if not rows:
            return
        matrix = np.frombuffer(b"".join(row.vector for row in rows), STORED_AS).reshape(len(rows), -1)
        if not self.dimensions:
            self.dimensions = matrix.shape[1]
            kind = faiss.ScalarQuantizer.QT_fp16
            self._index = faiss.IndexScalarQuantizer(self.dimensions, kind, faiss.METRIC_INNER_PRODUCT)
        faiss.omp_set_num_threads(1)
        self._index.add(matrix.astype(np.float32))
        self._positions |= {row.document_id: at for at, row in enumerate(rows, len(self._documents))}
        self._documents += [row.document_id for row in rows]
        self._rows.update(row.id for row in rows)


_indexes: WeakKeyDictionary[Store, VectorIndex] = WeakKeyDictionary()


def vector_index(store: Store, db: Db, model: str) -> VectorIndex:
    known = _indexes.get(store)
    if known is None or known.model != model or known.is_bloated:
        known = _indexes[store] = VectorIndex(model)
    known.follow(db)
    return known
