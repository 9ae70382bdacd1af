"""Finding by meaning: the documents nearest to a question, or to another document."""

import logging
from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import lru_cache
from statistics import median
from typing import Self

import numpy as np

from bingo.errors import BingoError
from bingo.project import Project
from bingo.project.embeddings import embedder
from bingo.search import syntax
from bingo.search.plan import SearchPlan
from bingo.search.vector_index import VectorIndex, vector_index
from bingo.store import Db
from bingo.store.search import index, queries, vectors
from classifiers.embeddings import Embedder
from classifiers.features import Floats

log = logging.getLogger(__name__)

MAX_WITHOUT_WORDS = 50  # hits that a search by words may gain
MIN_COSINE = 0.3  # of these
MIN_SIMILARITY = 0.2


@dataclass(frozen=True)
class VectorRetriever:
    plan: SearchPlan
    index: VectorIndex
    vector: Floats

    @classmethod
    def of(cls, project: Project, db: Db, plan: SearchPlan) -> Self | None:
        """None without a model, and as long as there are no vectors of it."""
        name = project.settings.learning.embeddings
        if not (name and name == vectors.model(db) and (known := vector_index(project.store, db, name))):
            return None
        if plan.similar_to is not None:
            vector = known.vector(plan.similar_to)
        else:
            model = _model(project)
            vector = model.vectors([syntax.plain_words(plan.query.text)])[0] if model else None
        return cls(plan, known, vector) if vector is not None and len(vector) == known.dimensions else None

    def candidates(self, db: Db, count: int) -> list[int]:
        """Phrases, exclusions and filters hold for them too."""
        if self.plan.similar_to is None:
            near = self.index.nearest(self.vector, MAX_WITHOUT_WORDS, MIN_COSINE)
        else:
            near = self.index.nearest(self.vector, count, MIN_SIMILARITY)
        passing = queries.passing(db, near, self.plan.filters)
        wanted = {reading.language: reading.words() for reading in self.plan.conditions}
        if any(words.all_of or words.none_of for words in wanted.values()):
            found = index.tokens(db, passing, whole=True).items()
            passing = {
                id_ for id_, own in found if (w := wanted.get(index.language_of(own))) and w.admit(own)
            }
        return [id_ for id_ in near if id_ in passing]

    def towards(self, best: Collection[int]) -> Self:
        """With its vector halfway to those of the best hits, as in Rocchio's feedback."""
        known = [vector for vector in map(self.index.vector, best) if vector is not None]
        moved = self.vector + np.mean(known, axis=0) if known else self.vector
        return replace(self, vector=moved / (np.linalg.norm(moved) or 1))

    def scores(self, db: Db, ids: Collection[int]) -> dict[int, float]:
        """Those that have no vector yet get the median, so that a new page is not put last."""
        cosines = self.index.cosines(self.vector, ids)
        usual = median(cosines.values()) if cosines else 0.0
        return {id_: min(max(cosines.get(id_, usual), 0.0), 1.0) for id_ in ids}


@lru_cache(maxsize=1)
def _model(project: Project) -> Embedder | None:
    """A model that cannot be loaded must not take the search down."""
    try:
        return embedder(project)
    except BingoError as error:
        log.warning("%s\nThe search goes on by words alone.", error)
        return None
