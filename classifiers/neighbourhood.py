"""The part of the link graph that is being crawled, and what it tells of the pages not yet fetched."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any
from urllib.parse import unquote, urlsplit

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from classifiers.citation import Citation
from classifiers.features import Floats, Indices
from classifiers.model import Model

_MOST_READ = 5  # links to one page whose words are read


class _Numbering(dict[Any, int]):
    """Gives each new key the next number."""

    def __missing__(self, key: object) -> int:
        self[key] = number = len(self)
        return number

    def numbers(self, keys: Iterable[object]) -> Indices:
        return np.fromiter(map(self.__getitem__, keys), np.int32)


class Neighbourhood:
    """Pages and links by their keys. All arrays have a row for each page, and a column for each topic."""

    def __init__(
        self, model: Model, topics: Sequence[str], describe: Callable[[str], str] | None = None
    ) -> None:
        """`describe` says in other words what a name means, as a dictionary does."""
        self._model = model
        self._columns = [model.topics.index(topic) for topic in topics]
        self._describe = describe
        self._pages = _Numbering()
        self._words = _Numbering()
        self._links = np.empty((2, 0), np.int32)  # source, target
        self._names = np.empty((2, 0), np.int32)  # word, the page that it names
        self._fetched = np.zeros(0, bool)
        self._read = np.zeros(0)
        self._relevance = np.zeros((0, len(topics)))
        self._texts = np.zeros((0, len(topics), 3))  # summed scores of name, context and meaning

    @property
    def size(self) -> int:
        return self._links.shape[1]

    def add_pages(self, relevance: Mapping[int, Sequence[float]]) -> None:
        """Fetched pages, each with its confidence for every topic."""
        if relevance:
            rows = self._rows(relevance)
            self._fetched[rows] = True
            self._relevance[rows] = list(relevance.values())

    def add_links(self, links: Sequence[Citation]) -> None:
        sources, targets = (
            self._rows(link.source for link in links),
            self._rows(link.target for link in links),
        )
        self._links = np.hstack([self._links, [sources, targets]])
        analyzer = self._model.space.analyzer
        named, rows, bags = [], [], []
        for link, row in zip(links, targets.tolist(), strict=True):
            if self._read[row] < _MOST_READ:
                self._read[row] += 1
                address = _address_words(link.url)
                name = dict.fromkeys(analyzer.terms(f"{link.anchor} {address}"), 1.0)
                named += [(self._words[word], row) for word in name]
                if not self._fetched[row]:
                    meaning = self._meaning(link.anchor, address)
                    rows.append(row)
                    bags += [
                        name,
                        *(dict.fromkeys(analyzer.terms(text), 1.0) for text in (link.context, meaning)),
                    ]
        self._names = np.hstack([self._names, np.array(named, np.int32).reshape(-1, 2).T])
        scores = self._model.scores(bags)[:, self._columns].reshape(len(rows), 3, len(self._columns))
        np.add.at(self._texts, rows, scores.transpose(0, 2, 1))

    def _meaning(self, anchor: str, address: str) -> str:
        return self._describe(anchor) if self._describe else ""

    def relevance(self, keys: Iterable[int]) -> Floats:
        rows = self._rows(keys)
        return self._relevance[rows]

    def best_referrer(self, keys: Iterable[int]) -> Floats:
        """For each page and topic, the relevance of the best page that links there."""
        rows = self._rows(keys)
        best = np.zeros_like(self._relevance)
        np.maximum.at(best, self._links[1], self._relevance[self._links[0]])
        return best[rows]

    def evidence(self, keys: Iterable[int]) -> Floats:
        """Pages by topics by kinds of evidence."""
        rows = self._rows(keys)
        links = self._matrix(self._links, len(self._fetched))
        names = self._matrix(self._names, len(self._words))
        referrers, words = links.T.tocsr()[rows], names.T.tocsr()[rows]
        count = np.maximum(referrers.sum(axis=1), 1)[:, None]
        support = referrers @ self._relevance
        hubs = referrers @ self._outcome(links)
        texts = self._texts[rows] / np.maximum(self._read[rows], 1)[:, None, None]
        kinds = [
            np.ones_like(support),
            support / count,
            np.log1p(support),
            hubs / count,
            words @ self._outcome(names) / np.maximum(words.sum(axis=1), 1)[:, None],
            np.broadcast_to(np.log(count), support.shape),
        ]
        return np.concatenate([np.stack(kinds, axis=2), texts], axis=2)

    def _outcome(self, groups: sparse.csr_array) -> Floats:
        """How the fetched members of each group turned out."""
        return np.asarray(
            (groups @ self._relevance + 0.2) / (groups @ self._fetched.astype(float) + 2)[:, None]
        )

    def _matrix(self, pairs: Indices, groups: int) -> sparse.csr_array:
        return sparse.csr_array((np.ones(pairs.shape[1]), pairs), shape=(groups, len(self._fetched)))

    def _rows(self, keys: Iterable[int]) -> Indices:
        rows = self._pages.numbers(keys)
        if (missing := len(self._pages) - len(self._fetched)) > 0:
            self._fetched, self._read, self._relevance, self._texts = (
                _extended(array, missing)
                for array in (self._fetched, self._read, self._relevance, self._texts)
            )
        return rows


def _extended(array: NDArray[Any], rows: int) -> NDArray[Any]:
    return np.concatenate([array, np.zeros((rows, *array.shape[1:]), array.dtype)])


def _address_words(url: str) -> str:
    parts = urlsplit(url)
    return unquote(f"{parts.path} {parts.query}")
