"""Pseudo-relevance feedback: what resembles the best hits of a question is likely to answer it too."""

import math
from collections import Counter, defaultdict
from collections.abc import Mapping

from bingo.search.statistics import TermStatistics

MAX_CHARACTERS = 3000  # of each document's tokens

_MODELS = 3


def resemblances(tokens: Mapping[int, str], known: TermStatistics) -> dict[int, float]:
    """Each document's cosine with the first few, of which the earlier count more."""
    vectors = {id_: _vector(each, known) for id_, each in tokens.items()}
    centre = defaultdict[str, float](float)
    for rank, (vector, length) in enumerate(list(vectors.values())[:_MODELS], 1):
        for token, weight in vector.items():
            centre[token] += weight / length / (rank + 2)
    scale = math.hypot(*centre.values()) or 1
    return {
        id_: math.fsum(vector[token] * centre[token] for token in vector.keys() & centre.keys())
        / length
        / scale
        for id_, (vector, length) in vectors.items()
    }


def _vector(tokens: str, known: TermStatistics) -> tuple[dict[str, float], float]:
    """With its length."""
    counts, idfs = Counter(tokens[:MAX_CHARACTERS].split()), known.shared_idfs
    weights = {token: count**0.5 * idfs[token] for token, count in counts.items() if token in idfs}
    return weights, math.hypot(*weights.values()) or 1
