"""BM25 and the cosine. bingo computes them itself, since InnoDB has neither and SQLite only one."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Self
from weakref import WeakKeyDictionary

from bingo.store import Db, Store
from bingo.store.search import changes, index
from bingo.store.search.fulltext import Phrase, Words

_SAMPLE = 1000
_GROWTH = 1.1  # the sample is drawn again when the log of changes has grown by this factor
_K1, _B = 1.2, 0.75
_KEY_TERMS = 12

Counts = Mapping[str, int]
"""How often a document has each token."""


@dataclass(frozen=True)
class TermStatistics:
    """Document frequencies, estimated from a sample. That is exact enough, and costs a crawl nothing."""

    documents: int
    mean_length: float
    frequencies: Counts  # in how many documents each token is
    sampled_at: int  # the number of the latest change when it was sampled

    @classmethod
    def sample(cls, db: Db, latest: int) -> Self:
        frequencies, lengths = Counter[str](), []
        for tokens in index.sample(db, _SAMPLE):
            frequencies.update(set(tokens))
            lengths.append(len(tokens))
        return cls(len(lengths), sum(lengths) / len(lengths) if any(lengths) else 1, frequencies, latest)

    def idf(self, term: str, language: str = "") -> float:
        frequency = self._frequency(term, language)
        return math.log(1 + (self.documents - frequency + 0.5) / (frequency + 0.5))

    def _frequency(self, term: str, language: str) -> int:
        return self.frequencies.get(index.token(term, language), 0)

    def key_terms(self, terms: Sequence[str], language: str) -> dict[str, float]:
        """The best terms for finding similar documents, each weighted by its frequency in this one."""
        weights = {term: 1 + math.log(count) for term, count in Counter(terms).items()}
        if self.documents < _SAMPLE:  # the sample is complete, so drop the terms that no other document has
            shared = {t: w for t, w in weights.items() if self._frequency(t, language) > 1}
            weights = shared or weights
        best = sorted(weights, key=lambda term: -weights[term] * self.idf(term, language))[:_KEY_TERMS]
        return {term: weights[term] for term in best}


_statistics: WeakKeyDictionary[Store, TermStatistics] = WeakKeyDictionary()


def term_statistics(store: Store, db: Db) -> TermStatistics:
    latest, known = changes.latest(db), _statistics.get(store)
    if known is None or latest > known.sampled_at * _GROWTH:
        known = _statistics[store] = TermStatistics.sample(db, latest)
    return known


class Relevance:
    """Both measures lie between 0 and 1."""

    def __init__(self, words: Words, known: TermStatistics, weights: Mapping[str, float]) -> None:
        self._mean_length, self._language = known.mean_length, words.language
        self._required = {Phrase((term,), each.as_prefix) for each in words.all_of for term in each.terms}
        self._weights = {
            word: known.idf(word.terms[0], words.language) * weights.get(word.terms[0], 1)
            for word in sorted({*self._required, *words.any_of}, key=repr)
        }

    def bm25(self, counts: Counts) -> float:
        """As a share of the highest possible score."""
        damping = _K1 * (1 - _B + _B * sum(counts.values()) / self._mean_length)
        reached = sum(weight * count / (count + damping) for weight, count in self._matches(counts))
        return reached / sum(self._weights.values())

    def cosine(self, counts: Counts) -> float:
        """Of SMART's lnc.ltc vectors."""
        product = sum(weight * (1 + math.log(count)) for weight, count in self._matches(counts))
        squares = sum(often * (1 + math.log(count)) ** 2 for count, often in Counter(counts.values()).items())
        return min(1.0, product / (math.sqrt(squares or 1) * math.hypot(*self._weights.values())))

    def _matches(self, counts: Counts) -> list[tuple[float, int]]:
        found = ((weight, self._count(word, counts)) for word, weight in self._weights.items())
        return [(weight, count) for weight, count in found if count]

    def _count(self, word: Phrase, counts: Counts) -> int:
        """A required word counts at least once: it may occur beyond the part of the text that was read."""
        token = index.token(word.terms[0], self._language)
        if word.as_prefix:
            return sum(count for other, count in counts.items() if other.startswith(token)) or 1
        return counts.get(token, 0) or int(word in self._required)
