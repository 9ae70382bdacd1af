"""How many documents have a term. A sample is exact enough, and costs a crawl nothing."""

import math
from bisect import bisect_left
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self
from weakref import WeakKeyDictionary

from bingo.store import Db, Store
from bingo.store.search import changes, index
from bingo.store.search.fulltext import Alternatives, Phrase

_SAMPLE = 1000
_GROWTH = 1.1  # the sample is drawn again when the log of changes has grown by this factor
_KEY_TERMS = 12


@dataclass(frozen=True)
class TermStatistics:
    total: int  # the documents of the directory
    documents: int  # of the sample
    mean_length: float
    frequencies: Mapping[str, int]  # in how many of these each token is
    sampled_at: int  # the number of the latest change when it was sampled

    @classmethod
    def sample(cls, db: Db, latest: int) -> Self:
        frequencies, lengths = Counter[str](), []
        for tokens in index.sample(db, _SAMPLE):
            frequencies.update(set(tokens))
            lengths.append(len(tokens))
        mean = sum(lengths) / len(lengths) if any(lengths) else 1
        return cls(index.count(db), len(lengths), mean, frequencies, latest)

    def frequency(self, phrases: Alternatives, language: str) -> int:
        """In how many documents of the sample one of them is, at most."""
        return min(self.documents, sum(self._of_phrase(phrase, language) for phrase in phrases))

    def matches(self, phrases: Alternatives, language: str) -> float:
        """The same for the whole directory."""
        return self.frequency(phrases, language) * self.total / (self.documents or 1)

    def idf(self, frequency: int) -> float:
        return math.log(1 + (self.documents - frequency + 0.5) / (frequency + 0.5))

    def key_terms(self, terms: Sequence[str], language: str) -> dict[str, float]:
        """The best terms for finding similar documents, each weighted by its frequency in this one."""
        weights = {term: 1 + math.log(count) for term, count in Counter(terms).items()}
        known = {term: self.frequencies.get(index.token(term, language), 0) for term in weights}
        if self.documents < _SAMPLE:  # the sample is complete, so drop the terms that no other document has
            weights = {term: weight for term, weight in weights.items() if known[term] > 1} or weights
        best = sorted(weights, key=lambda term: -weights[term] * self.idf(known[term]))[:_KEY_TERMS]
        return {term: weights[term] for term in best}

    @cached_property
    def shared_idfs(self) -> dict[str, float]:
        """Of the tokens that several documents have."""
        return {token: self.idf(count) for token, count in self.frequencies.items() if count > 1}

    @cached_property
    def _tokens(self) -> list[str]:
        return sorted(self.frequencies)

    def _of_phrase(self, phrase: Phrase, language: str) -> int:
        tokens = phrase.needle(language).split()
        if not phrase.as_prefix:
            return min(self.frequencies.get(token, 0) for token in tokens)
        start, end = (bisect_left(self._tokens, tokens[0] + last) for last in ("", "~"))
        return sum(map(self.frequencies.__getitem__, self._tokens[start:end]))


_statistics: WeakKeyDictionary[Store, TermStatistics] = WeakKeyDictionary()


def term_statistics(store: Store, db: Db) -> TermStatistics:
    latest, known = changes.latest(db), _statistics.get(store)
    if known is None or latest > known.sampled_at * _GROWTH:
        known = _statistics[store] = TermStatistics.sample(db, latest)
    return known
