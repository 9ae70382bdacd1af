"""A training set as vectors, and the rows that each topic learns from."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from heapq import nsmallest
from itertools import islice
from statistics import median

import numpy as np
from scipy import sparse

from classifiers.features import FeatureSpace, Floats, Indices, best, strongest
from classifiers.self_training import Sample, cosines
from classifiers.structure import structure_vectors
from classifiers.terms import Bag
from classifiers.training_set import TrainingSet
from classifiers.tree import lineage

_COMPARED_TERMS = 200  # of a page
_SHORT = 0.25  # crawled pages with less than this share of the examples' terms
_BEGINNING, _MIN_BEGINNING = 1.25, 20  # times their number of terms, and the least number
_NEAREST_PAGES = 30  # to the examples, which a topic always sees
_MAX_PAGES = 500  # that one topic learns from
_MAX_COMPARED_AT_ONCE = 3000  # texts
_MAX_COMPARED = 100  # examples, and as many negatives


@dataclass(frozen=True)
class TopicRows:
    """A parent learns from all topics below it."""

    examples: Indices
    queries: Indices
    negatives: Indices  # counterexamples, and the competitors' examples and queries
    crawled: Indices

    @property
    def positives(self) -> Indices:
        return np.concatenate([self.examples, self.queries])


class Corpus:
    def __init__(self, training_set: TrainingSet, *, text_only: bool = False) -> None:
        """Unless `text_only`, paths and links count too when pages are compared."""
        self.training_set = training_set
        texts, background = training_set.texts, training_set.background
        # The empty text is always a negative, so that even a single topic has one.
        bags = [*texts.values(), {}, *background]
        lengths = [len(texts[key]) for data in training_set.by_topic.values() for key in data.examples]
        self.space = FeatureSpace.of(training_set.analyzer, bags, len(background), median(lengths or [0]))
        vectors = self.space.vectors(bags)
        self.keys = list(texts)
        self._rows = {key: row for row, key in enumerate(texts)}
        self.vectors = self._boosted(vectors, bags).sorted_indices()  # or each fit would sort them
        self._compared = self._comparable(vectors, bags)
        self._structure = None if text_only else structure_vectors(training_set, len(bags))
        self.empty = len(texts)
        embeddings = training_set.embeddings
        self.embeddings = (
            None if embeddings is None else sparse.csr_array(np.insert(embeddings, self.empty, 0, axis=0))
        )
        self.background = np.arange(self.empty, len(bags))
        self._crawled = self.rows(training_set.crawled)
        by_topic = training_set.by_topic.values()
        self._counterexamples = self.rows(key for data in by_topic for key in data.counterexamples)

    def _boosted(self, vectors: sparse.csr_array, bags: Sequence[Bag]) -> sparse.csr_array:
        boosts = self.space.boosts(bags)
        boosts[self.rows(data.query for data in self.training_set.by_topic.values())] = 1
        values = vectors.data * np.repeat(boosts[:, 0], np.diff(vectors.indptr))
        return sparse.csr_array((values, vectors.indices.copy(), vectors.indptr.copy()), shape=vectors.shape)

    def _comparable(self, vectors: sparse.csr_array, bags: Sequence[Bag]) -> sparse.csr_array:
        """Short pages are unlike long examples whatever their topic, so then only beginnings are compared."""
        texts = self.training_set.texts
        usual = median([len(texts[key]) for key in self.training_set.crawled] or [self.space.length])
        if usual >= _SHORT * self.space.length:
            return self._boosted(strongest(vectors, _COMPARED_TERMS), bags)
        length = max(round(_BEGINNING * usual), _MIN_BEGINNING)
        beginnings = [dict(islice(bag.items(), length)) for bag in bags[: len(texts)]]
        return strongest(self.space.vectors([*beginnings, *bags[len(texts) :]]), _COMPARED_TERMS)

    def rows(self, keys: Iterable[int | None]) -> Indices:
        return np.array([self._rows[key] for key in dict.fromkeys(keys) if key is not None], dtype=int)

    def of_topic(self, topic: str) -> TopicRows:
        tree, data_of = self.training_set.tree, self.training_set.data_of
        below = data_of(tree.subtree(topic))
        examples = self.rows(key for data in below for key in data.examples)
        queries = self.rows(data.query for data in below)
        against: list[int | None] = [key for data in data_of(lineage(topic)) for key in data.counterexamples]
        against += [key for data in data_of(tree.competitors(topic)) for key in (*data.examples, data.query)]
        positives = np.concatenate([examples, queries])
        negatives = np.setdiff1d(self.rows(against), positives)
        undecided = np.setdiff1d(self._counterexamples, np.r_[positives, negatives])  # those of other topics
        return TopicRows(
            examples, queries, negatives, self._pages(np.r_[self._crawled, undecided], positives)
        )

    def sample(self, rows: TopicRows) -> Sample:
        examples, queries = _spaced(rows.examples, _MAX_COMPARED), _spaced(rows.queries, _MAX_COMPARED)
        likeness = self._compared[rows.negatives] @ self._compared[rows.positives].sum(axis=0)
        negatives = rows.negatives[best(likeness, _MAX_COMPARED)]
        chosen = np.r_[examples, queries, rows.crawled, negatives, self.background]
        by_text, kernel = (
            (np.asarray(one.take(chosen, 0).take(chosen, 1)) for one in self._all_similarities)
            if self._is_compared_once(len(chosen))
            else self._similarities(chosen)
        )
        return Sample(by_text, kernel, len(examples), len(queries), len(rows.crawled), len(negatives))

    def _is_compared_once(self, sampled: int) -> bool:
        """Whether comparing all texts is less work than comparing each topic's sample."""
        texts = self.vectors.shape[0]
        return bool(
            texts <= _MAX_COMPARED_AT_ONCE and texts**2 < len(self.training_set.by_topic) * sampled**2
        )

    @cached_property
    def _all_similarities(self) -> tuple[Floats, Floats]:
        return self._similarities(np.arange(self.vectors.shape[0]))

    def _similarities(self, rows: Indices) -> tuple[Floats, Floats]:
        """By text alone, and with paths and links."""
        by_text = cosines(self._compared[rows])
        return by_text, by_text if self._structure is None else by_text + cosines(self._structure[rows])

    def _pages(self, pages: Indices, positives: Indices) -> Indices:
        """Those nearest to the examples, and a sample by key, which one more page hardly changes."""
        if len(pages) <= _MAX_PAGES:
            return pages
        likeness = (self._compared @ self._compared[positives].sum(axis=0))[pages]
        ranked = pages[best(likeness, len(likeness))]
        others = nsmallest(_MAX_PAGES - _NEAREST_PAGES, ranked[_NEAREST_PAGES:], key=self.keys.__getitem__)
        return np.sort(np.concatenate([ranked[:_NEAREST_PAGES], others]))


def _spaced(rows: Indices, count: int) -> Indices:
    return rows.take(np.linspace(0, len(rows) - 1, min(count, len(rows))).astype(int))
