"""The part of the link graph that is being crawled, and what it tells of the pages not yet fetched."""

from collections.abc import Callable, Iterable, Mapping, Sequence

import numpy as np

from classifiers.citation import Citation
from classifiers.embeddings import Embed, Likeness
from classifiers.features import Floats, Indices
from classifiers.model import Model
from classifiers.names import Names, own_name
from classifiers.tables import Membership, Numbering, mean, padded, peak, total
from classifiers.terms import Bag

_MOST_READ = 5  # links to one page whose words are read
_CAUTION = 4.0  # on the odds: a crawl that trusts its borderline pages follows them out of the topic
_CURIOSITY = 0.1
_STEPS_BACK = 3
_CREDIT = 0.7  # that a page gets for what was found through it


class Neighbourhood:
    """Pages and links by their keys. Arrays have a row for each page, and a column for each topic."""

    def __init__(
        self,
        model: Model,
        topics: Sequence[str],
        describe: Callable[[str], str] | None = None,
        embed: Embed | None = None,
    ) -> None:
        """`describe` says in other words what a name means, as a dictionary does."""
        self._model = model
        self._columns = [model.topics.index(topic) for topic in topics]
        self._pages = Numbering()
        self._links = Membership()
        self._finds = Membership()  # each page's first link
        self._names = Names(model.space.analyzer, self._score_bags, describe)
        self._likeness = Likeness(embed) if embed else None
        self._fetched = np.zeros((0, 1))
        self._read = np.zeros((0, 1))
        self._relevance, self._name_sums, self._context_sums = (np.zeros((0, len(topics))) for _ in range(3))

    @property
    def size(self) -> int:
        return len(self._links)

    def add_pages(self, relevance: Mapping[int, Sequence[float]]) -> None:
        """Fetched pages, each with its confidence for every topic."""
        if relevance:
            rows = self._rows(relevance)
            self._fetched[rows] = 1
            confidences = np.array(list(relevance.values()))
            self._relevance[rows] = confidences / (confidences + _CAUTION * (1 - confidences))

    def add_titles(self, titles: Mapping[int, str]) -> None:
        """Names for fetched pages that no link has named, as the examples."""
        if self._likeness:
            for row, title in zip(self._rows(titles).tolist(), titles.values(), strict=True):
                self._likeness.name(row, title)

    def add_links(self, links: Sequence[Citation]) -> None:
        """The first link to a page is taken for the one that it was found through."""
        sources = self._rows(link.source for link in links)
        targets = self._rows(link.target for link in links)
        rows, names, contexts = [], [], []
        for link, source, target in zip(links, sources.tolist(), targets.tolist(), strict=True):
            self._links.add(source, target)
            read = self._read[target, 0]
            if not read:
                self._finds.add(source, target)
                if self._likeness:
                    self._likeness.name(target, own_name(link.anchor, link.url))
            if read < _MOST_READ:
                self._read[target, 0] += 1
                name = self._names.add(target, link.anchor, link.url)
                if not self._fetched[target, 0]:
                    rows.append(target)
                    names.append(name)
                    contexts.append(link.context)
        np.add.at(self._name_sums, rows, self._score(names))
        np.add.at(self._context_sums, rows, self._score(contexts))

    def relevance(self, keys: Iterable[int]) -> Floats:
        rows = self._rows(keys)
        return self._relevance[rows]

    def best_referrer(self, keys: Iterable[int]) -> Floats:
        """The relevance of the best page that links to each page."""
        rows = self._rows(keys)
        links = self._links.matrix(len(self._pages), len(self._pages))
        best = np.zeros_like(self._relevance)
        np.maximum.at(best, links.col, self._relevance[links.row])
        return best[rows]

    def evidence(self, keys: Iterable[int]) -> dict[str, Floats]:
        """All that speaks for or against each page being on each topic, by kind."""
        rows = self._rows(keys)
        links = self._links.matrix(len(self._pages), len(self._pages))
        relevance, fetched = self._relevance, self._fetched
        surprise = relevance - fetched * relevance.sum(axis=0) / max(fetched.sum(), 1)
        kinds = self._names.evidence(surprise, fetched)
        name = self._name_sums / np.maximum(self._read, 1)
        expected = np.where(fetched, relevance, np.clip(name + kinds["word meaning"], 0, 1))
        kinds |= {
            "name": name,
            "likeness": self._likeness.evidence(relevance, fetched)
            if self._likeness
            else np.zeros_like(name),
            "context": self._context_sums / np.maximum(self._read, 1),
            "referrers": mean(links.T, relevance),
            "support": np.log1p(total(links.T, relevance)),
            "popularity": np.log1p(total(links.T, np.ones_like(relevance))),
            "fetched siblings": mean(links.T, total(links, relevance) / (total(links, fetched) + 1)),
            "all siblings": peak(links.T, mean(links, expected)),
        }
        return {kind: values[rows] for kind, values in kinds.items()}

    def promise(self, keys: Iterable[int]) -> Floats:
        """What a page may lead to, though off-topic itself, as lists and menus are.

        It is judged by pages of a like name. Where none has been tried, one try tells of many.
        """
        rows = self._rows(keys)
        finds = self._finds.matrix(len(self._pages), len(self._pages))
        gain = np.zeros_like(self._relevance)
        for _ in range(_STEPS_BACK):
            gain = _CREDIT * np.tanh(total(finds, np.maximum(self._relevance, gain) ** 2))
        led = self._names.record(gain * (1 - self._relevance), self._fetched)
        return np.asarray(np.maximum(led, _CURIOSITY * self._names.novelty(self._fetched))[rows])

    def _score(self, texts: Sequence[str]) -> Floats:
        terms = self._model.space.analyzer.terms
        return self._score_bags([dict.fromkeys(terms(text), 1.0) for text in texts])

    def _score_bags(self, bags: Sequence[Bag]) -> Floats:
        return self._model.scores(bags)[:, self._columns]

    def _rows(self, keys: Iterable[int]) -> Indices:
        rows = self._pages.numbers(keys)
        tables = (self._fetched, self._read, self._relevance, self._name_sums, self._context_sums)
        self._fetched, self._read, self._relevance, self._name_sums, self._context_sums = (
            padded(table, len(self._pages)) for table in tables
        )
        return rows
