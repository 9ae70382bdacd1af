"""The text scores of a search's candidates, in all their languages."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from heapq import nsmallest

from bingo.search.readings import Reading
from bingo.search.relevance import Relevance, Scores
from bingo.search.resemblance import resemblances
from bingo.search.statistics import TermStatistics
from bingo.store.search import index

MAX_READ_CLOSELY = 30
MIN_QUESTION = 4  # words, other than stop words

# What each measure adds to a relevance, beside BM25.
_TITLE, _DEFINITION, _ADJACENCY, _PROXIMITY = 0.3, 0.6, 0.2, 0.3
_RESEMBLANCE = 1.2  # times the best score without it


class TextScores:
    """Each measure gives a score of at most 1 for each document id."""

    def __init__(self, readings: Sequence[Reading], known: TermStatistics, tokens: Mapping[int, str]) -> None:
        self._known, self._tokens = known, tokens
        self._ids = defaultdict[str, list[int]](list)
        for id_ in sorted(tokens):
            self._ids[index.language_of(tokens[id_])].append(id_)
        self._relevances = {
            each.language: Relevance(each, known, [tokens[id_] for id_ in ids])
            for each in readings
            if (ids := self._ids[each.language])
        }
        # A language in which some of the query's words are stop words answers only a part of it.
        sizes = {each.language: each.size for each in readings}
        self._coverage = {
            language: (size + 1) / (max(sizes.values()) + 1) for language, size in sizes.items()
        }
        self._is_question = max(sizes.values()) >= MIN_QUESTION

    def complete(self) -> set[int]:
        """Those that lack no word."""
        found = (
            zip(self._ids[language], each.is_complete(), strict=True)
            for language, each in self._relevances.items()
        )
        return {id_ for pairs in found for id_, is_complete in pairs if is_complete}

    def bm25(self) -> dict[int, float]:
        return self._of_all(Relevance.bm25)

    def cosine(self) -> dict[int, float]:
        return self._of_all(Relevance.cosine)

    def relevance(self) -> dict[int, float]:
        """All the evidence. What is costly is only added for the best, which keeps them before the rest."""
        scores = self._of_all(_at_a_glance)
        for id_ in _best(scores):
            language = index.language_of(self._tokens[id_])
            each, at = self._relevances[language], bisect_left(self._ids[language], id_)
            scores[id_] += _PROXIMITY * each.proximity(at) * self._coverage[language]
        if self._is_question and scores:
            scale, best = (
                _RESEMBLANCE * max(scores.values()),
                {id_: self._tokens[id_] for id_ in _best(scores)},
            )
            for id_, cosine in resemblances(best, self._known).items():
                scores[id_] += scale * cosine
        most = (1 + _TITLE + _DEFINITION + _ADJACENCY + _PROXIMITY) * (1 + _RESEMBLANCE)
        return {id_: score / most for id_, score in scores.items()}

    def _of_all(self, measure: Callable[[Relevance], Scores]) -> dict[int, float]:
        """Rounded, since NumPy's sums may differ in their last bit between equal documents."""
        scores: dict[int, float] = {}
        for language, each in self._relevances.items():
            found = (measure(each) * self._coverage[language]).round(12).tolist()
            scores.update(zip(self._ids[language], found, strict=True))
        return scores


def _at_a_glance(each: Relevance) -> Scores:
    return (
        each.bm25() + _TITLE * each.title() + _DEFINITION * each.definition() + _ADJACENCY * each.adjacency()
    )


def _best(scores: Mapping[int, float]) -> list[int]:
    return nsmallest(MAX_READ_CLOSELY, scores, key=lambda id_: (-scores[id_], id_))
