"""What was learned: a calibrated hyperplane for each topic, all applied in one sparse product."""

import io
import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import sparse
from scipy.special import expit

from classifiers.features import FeatureSpace, Floats, best
from classifiers.terms import Analyzer, Bag

FORMAT = 1
BORDER = 0.65  # the score at which the confidence is one half
_STEEPNESS = 6.0


def confidence(scores: Floats) -> Floats:
    return np.asarray(expit(_STEEPNESS * (scores - BORDER)))


@dataclass(frozen=True)
class Model:
    """A score is 0 for the usual page outside a topic, and 1 for the usual unseen example of it."""

    topics: Sequence[str]
    space: FeatureSpace
    weights: sparse.csr_array  # terms by topics
    offsets: Floats

    def scores(self, bags: Sequence[Bag]) -> Floats:
        """Pages by topics."""
        return np.asarray((self.space.vectors(bags) @ self.weights).toarray() + self.offsets)

    def confidences(self, bags: Sequence[Bag]) -> Floats:
        return confidence(self.scores(bags))

    def telling_terms(self, topic: str, count: int, bag: Bag | None = None) -> dict[str, float]:
        """The terms that speak most for a topic: in general, or on one page."""
        weights = self.weights[:, [self.topics.index(topic)]].toarray().ravel()
        if bag is not None:
            weights *= self.space.vectors([bag]).toarray().ravel()
        return {self.space.terms[at]: float(weights[at]) for at in best(weights, count) if weights[at] > 0}

    def to_bytes(self) -> bytes:
        names = {
            "format": FORMAT,
            "language": self.space.analyzer.language,
            "topics": self.topics,
            "terms": self.space.terms,
        }
        file = io.BytesIO()
        np.savez_compressed(
            file,
            names=np.frombuffer(json.dumps(names).encode(), np.uint8),
            idf=self.space.idf,
            weights=self.weights.data,
            columns=self.weights.indices,
            starts=self.weights.indptr,
            offsets=self.offsets,
        )
        return file.getvalue()

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        arrays = np.load(io.BytesIO(data))
        names = json.loads(arrays["names"].tobytes())
        if names["format"] != FORMAT:
            raise ValueError(f"the model has format {names['format']}, and this version reads {FORMAT}")
        space = FeatureSpace(Analyzer(names["language"]), names["terms"], arrays["idf"])
        shape = (len(space.idf), len(names["topics"]))
        weights = sparse.csr_array((arrays["weights"], arrays["columns"], arrays["starts"]), shape=shape)
        return cls(names["topics"], space, weights, arrays["offsets"])
