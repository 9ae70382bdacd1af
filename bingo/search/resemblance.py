"""Pseudo-relevance feedback: what resembles the best hits of a question is likely to answer it too."""

import math
from collections import Counter, defaultdict
from collections.abc import Mapping

from bingo.search.statistics import TermStatistics

MAX_CHARACTERS = 4000  # of each document's tokens

_MODELS = 3


def resemblances(tokens: Mapping[int, str], known: TermStatistics) -> dict[int, float]:
    """Each document's cosine with the first few, of which the earlier count more."""
    vectors = {id_: _vector(each, known) for id_, each in tokens.items()}
    centre = defaultdict[str, float](float)
    for rank, vector in enumerate(list(vectors.values())[:_MODELS], 1):
        for token, weight in vector.items():
            centre[token] += weight / (rank + 2)
    length = math.hypot(*centre.values()) or 1
    return {
        id_: sum(weight * centre[token] for token, weight in vector.items() if token in centre) / length
        for id_, vector in vectors.items()
    }


def _vector(tokens: str, known: TermStatistics) -> dict[str, float]:
    counts, idfs = Counter(tokens[:MAX_CHARACTERS].split()), known.shared_idfs
    weights = {token: math.sqrt(count) * idfs[token] for token, count in counts.items() if token in idfs}
    length = math.hypot(*weights.values()) or 1
    return {token: weight / length for token, weight in weights.items()}
