"""The trained model: a calibrated hyperplane for each topic, all applied in one sparse product."""

import io
import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import starmap
from typing import Any, NamedTuple, Self
from zipfile import ZIP_DEFLATED, ZipFile

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.special import expit

from classifiers.features import FeatureSpace, Floats, best
from classifiers.languages import code_of
from classifiers.terms import Bag, analyzer_for

FORMAT = 1
_STEEPNESS = 7.0


def confidence(margins: Floats) -> Floats:
    """Map margins to the range 0 to 1. A topic's border maps to 0.5."""
    return np.asarray(expit(_STEEPNESS * margins))


class Interval(NamedTuple):
    value: float
    low: float
    high: float


class Quality(NamedTuple):
    """An estimate for the crawled pages."""

    precision: Interval
    recall: Interval


@dataclass(frozen=True)
class Model:
    topics: Sequence[str]
    space: FeatureSpace
    weights: sparse.csr_array  # terms by topics
    offsets: Floats
    borders: Floats
    held_out: Mapping[int, Sequence[float]]  # each labelled page's cross-validated confidences
    qualities: Mapping[str, Quality] = field(default_factory=dict)
    embedding_planes: Floats | None = None  # dimensions by topics, and a last row of intercepts

    def scores(self, bags: Sequence[Bag]) -> Floats:
        """A texts x topics array: 0 for a text without informative terms, about 1 for a typical example."""
        return np.asarray((self.space.vectors(bags) @ self.weights).toarray())

    def confidences(self, bags: Sequence[Bag]) -> Floats:
        return confidence(self.margins(bags))

    def margins(self, bags: Sequence[Bag], boost_power: float = 1) -> Floats:
        """The offset is scaled by the share of known words, so that a foreign text is not accepted.

        A `boost_power` above 1 makes more allowance for texts that are shorter than the examples.
        """
        vectors = self.space.vectors(bags)
        known = vectors.power(2).sum(axis=1)[:, None]
        scores = self.space.boosts(bags) ** boost_power * (vectors @ self.weights).toarray()
        return np.asarray(scores + known * self.offsets - self.borders)

    def embedding_margins(self, embeddings: Floats) -> Floats:
        assert self.embedding_planes is not None
        return np.asarray(embeddings @ self.embedding_planes[:-1] + self.embedding_planes[-1])

    def top_terms(self, topic: str, count: int, bag: Bag | None = None) -> dict[str, float]:
        """The terms with the highest weight for a topic: overall, or in the page `bag`."""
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
            "length": self.space.length,
            "held_out": list(self.held_out.items()),
            "qualities": self.qualities,
            "embedding_planes": None if self.embedding_planes is None else self.embedding_planes.tolist(),
        }
        return _archive(
            names=np.frombuffer(json.dumps(names).encode(), np.uint8),
            idf=self.space.idf,
            weights=self.weights.data,
            columns=self.weights.indices,
            starts=self.weights.indptr,
            offsets=self.offsets,
            borders=self.borders,
        )

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        arrays = np.load(io.BytesIO(data))
        names = json.loads(arrays["names"].tobytes())
        if names["format"] != FORMAT:
            raise ValueError(f"the model has format {names['format']}, and this version reads {FORMAT}")
        analyzer = analyzer_for(code_of(names["language"]))
        space = FeatureSpace(analyzer, names["terms"], arrays["idf"], names.get("length", 0))
        shape = (len(space.idf), len(names["topics"]))
        weights = sparse.csr_array((arrays["weights"], arrays["columns"], arrays["starts"]), shape=shape)
        held_out = dict(names["held_out"])
        stored, planes = names.get("qualities", {}), names.get("embedding_planes")
        qualities = {topic: Quality(*starmap(Interval, pair)) for topic, pair in stored.items()}
        calibration = (arrays["offsets"], arrays["borders"])
        return cls(
            names["topics"], space, weights, *calibration, held_out, qualities, planes and np.array(planes)
        )


def _archive(**arrays: NDArray[Any]) -> bytes:
    """As `np.savez_compressed` writes it, but with the quickest compression."""
    file = io.BytesIO()
    with ZipFile(file, "w", ZIP_DEFLATED, compresslevel=1) as archive:
        for name, array in arrays.items():
            with archive.open(f"{name}.npy", "w", force_zip64=True) as member:
                np.save(member, array)
    return file.getvalue()
