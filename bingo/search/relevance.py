"""How well documents answer a search. bingo computes that itself, so that both engines agree.

Each measure lies between 0 and 1.
"""

import math
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import islice, pairwise, repeat

import numpy as np
from numpy.typing import NDArray

from bingo.search.readings import Clause, Reading
from bingo.search.statistics import TermStatistics
from bingo.store.search import index
from bingo.store.search.fulltext import Phrase
from classifiers.identifiers import IDENTIFIER

MAX_POSITIONS = 1000  # of the search's words in one document

_K1, _B = 1.2, 0.75
_SYNONYM = 0.5  # what an occurrence of one counts

Scores = NDArray[np.float64]


class Relevance:
    """Of some entries in one language, given by their tokens. Arrays have an item for each."""

    def __init__(self, reading: Reading, known: TermStatistics, entries: Sequence[str]) -> None:
        self._language, self._clauses, self._entries = reading.language, reading.clauses, entries
        self._idfs = np.array(
            [c.weight * known.idf(_frequency(c, known, self._language)) for c in self._clauses]
        )
        self._weights = self._idfs / self._idfs.sum()
        self._needles = [
            (number, phrase.needle(self._language), 1.0 if phrase in clause.phrases else _SYNONYM)
            for number, clause in enumerate(self._clauses)
            for phrase in clause.alternatives
        ]
        self._damping = _K1 * (1 - _B + _B * (_count(entries, " ") - 1) / known.mean_length)
        self._counts = np.zeros((len(self._clauses), len(entries)))
        for number, needle, share in self._needles:
            # Without its first space, which two in a row share. Hardly any token ends in another one.
            self._counts[number] += share * _count(entries, needle[1:])

    def is_complete(self) -> list[bool]:
        return [bool(each) for each in self._counts.min(axis=0)]

    def bm25(self) -> Scores:
        return np.asarray(self._weights @ (self._counts / (self._counts + self._damping)))

    def cosine(self) -> Scores:
        """Of SMART's lnc.ltc vectors."""
        products = self._idfs @ ((self._counts > 0) * (1 + np.log(self._counts.clip(_SYNONYM))))
        lengths = np.array(list(map(_length, self._entries))) * np.linalg.norm(self._idfs)
        return np.asarray(np.minimum(1.0, products / lengths))

    def title(self) -> Scores:
        """How much of the search is in the title, and how little else."""
        titles, shares = self._titles, np.zeros_like(self._counts)
        for number, needle, share in self._needles:
            shares[number] = np.maximum(shares[number], share * _count(titles, needle).clip(max=1))
        exactness = np.count_nonzero(shares, axis=0) / (_count(titles, " ") - 1).clip(1)
        return np.asarray(self._weights @ shares * (1 + exactness.clip(max=1)) / 2)

    def definition(self) -> Scores:
        """How much of the search is identifiers that name the document, or a section of it."""
        scores = np.zeros(len(self._entries))
        for weight, clause in zip(self._weights, self._clauses, strict=True):
            if IDENTIFIER.fullmatch(clause.typed):
                name = clause.phrases[0]
                in_heading = Phrase((index.IN_HEADING + name.terms[0],)).needle(self._language)
                counts = _count(self._titles, name.needle(self._language)) + _count(self._entries, in_heading)
                scores += weight * counts.clip(max=1)
        return scores

    def adjacency(self) -> Scores:
        """BM25 of the pairs of words that follow each other in the search."""
        scores = np.zeros(len(self._entries))
        firsts = (clause.phrases[0].needle(self._language).rstrip() for clause in self._clauses)
        for at, (one, other) in enumerate(pairwise(firsts)):
            both = np.flatnonzero(self._counts[at] * self._counts[at + 1])
            counts = _count(map(self._entries.__getitem__, both.tolist()), f"{one}{other} ")
            scores[both] += self._weights[at : at + 2].min() * counts / (counts + self._damping[both])
        return scores

    def proximity(self, at: int) -> float:
        """BM25 of the words that stand near another one of the search, as by Büttcher and others (2006)."""
        if np.count_nonzero(self._counts[:, at]) < 2:
            return 0.0
        near, tokens = [0.0] * len(self._clauses), self._entries[at]
        found = (
            (self._clause_of[m[0]], m.start()) for m in islice(self._any.finditer(tokens), MAX_POSITIONS)
        )
        for (one, start), (other, end) in pairwise(found):
            if one != other:
                closeness = tokens.count(" ", start, end) ** -2
                near[one] += closeness
                near[other] += closeness
        counts = np.array(near)
        return float(self._weights @ (counts / (counts + self._damping[at])))

    @cached_property
    def _titles(self) -> list[str]:
        gap = Phrase((index.GAP,)).needle(self._language)
        return [tokens[: tokens.find(gap) + 1] for tokens in self._entries]

    @cached_property
    def _clause_of(self) -> dict[str, int]:
        return {needle.rstrip(): number for number, needle, _ in self._needles}

    @cached_property
    def _any(self) -> re.Pattern[str]:
        return re.compile("|".join(re.sub(" $", "(?= )", needle) for _, needle, _ in self._needles))


def _frequency(clause: Clause, known: TermStatistics, language: str) -> int:
    """A synonym does not become rare by standing for a rare word."""
    return max(known.frequency(clause.phrases, language), known.frequency(clause.synonyms, language))


def _count(texts: Iterable[str], needle: str) -> Scores:
    return np.fromiter(map(str.count, texts, repeat(needle)), float)


def _length(tokens: str) -> float:
    frequencies = Counter(Counter(tokens.split()).values())
    return math.sqrt(sum(often * (1 + math.log(count)) ** 2 for count, often in frequencies.items()) or 1)
