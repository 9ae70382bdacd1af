"""The part of the link graph that is being crawled, and its evidence about unfetched pages."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial

import numpy as np

from classifiers.citation import Citation
from classifiers.embeddings import Embedder, NameRegression
from classifiers.features import Floats, Indices
from classifiers.multilingual import MultilingualModel
from classifiers.names import Names, own_name
from classifiers.tables import Membership, Numbering, mean, padded, peak, total
from classifiers.terms import Bag, analyzer_for
from classifiers.url_shapes import Shapes

_MAX_ANALYZED_LINKS = 5  # only the text of the first links to a page is analyzed
_ODDS_DIVISOR = 12.0  # a crawl that trusts its borderline pages follows them out of the topic
_KEY_TERMS = 3
_REFERRER_WEIGHT = 0.5  # in a quick score, relative to the link's words
_STEPS_BACK = 3
_DISCOUNT = 0.7  # for each step from a relevant page back to those that led to it


class Neighbourhood:
    """Pages and links by their keys. Arrays have a row for each page, and a column for each topic."""

    def __init__(
        self,
        model: MultilingualModel,
        topics: Sequence[str],
        describe: Callable[[str], str] | None = None,
        embedder: Embedder | None = None,
    ) -> None:
        """`describe` returns the dictionary definition of a name."""
        self._model, self._columns = model, [model.topics.index(topic) for topic in topics]
        language = (
            "en" if "en" in model.models else next(iter(model.models), "en")
        )  # the dictionary is English
        # Not a method: a reference cycle through `Names` would keep old neighbourhoods in memory.
        score_bags = partial(_scores, model, language, self._columns)
        self._pages = Numbering()
        self._links = Membership()
        self._first_links = Membership()  # each page's first link
        self._names = Names(analyzer_for(language), score_bags, describe)
        self._shapes = Shapes()
        self._topic_names = [set(analyzer_for(language).terms(topic.rpartition("/")[2])) for topic in topics]
        self._key_terms = [model.top_terms(topic, _KEY_TERMS) for topic in topics]
        self._regression = NameRegression(embedder) if embedder else None
        self._fetched = np.zeros((0, 1), np.float32)
        self._read: list[int] = []
        self._relevance, self._name_sums, self._context_sums = np.zeros((3, 0, len(topics)), np.float32)

    @property
    def size(self) -> int:
        return len(self._links)

    def __contains__(self, key: int) -> bool:
        return key in self._pages

    def add_pages(self, relevance: Mapping[int, Sequence[float]]) -> None:
        """Fetched pages, each with its confidence for every topic."""
        if relevance:
            rows = self._rows(relevance)
            self._fetched[rows] = 1
            confidences = np.array(list(relevance.values()))
            self._relevance[rows] = confidences / (confidences + _ODDS_DIVISOR * (1 - confidences))

    def add_seeds(self, seeds: Mapping[int, tuple[str, str]]) -> None:
        """The URL and title of fetched pages that were not found by a link, such as the examples."""
        for row, (url, title) in zip(self._rows(seeds).tolist(), seeds.values(), strict=True):
            self._names.add(row, title, url)
            self._shapes.add_page(row, url, title)
            if self._regression:
                self._regression.name(row, title)

    def add_links(self, links: Sequence[Citation]) -> None:
        """The first link to a page counts as the one through which it was found."""
        sources = self._rows(link.source for link in links)
        targets = self._rows(link.target for link in links)
        self._links.extend(sources.tolist(), targets.tolist())
        rows, names, contexts = [], [], []
        for link, source, target in zip(links, sources.tolist(), targets.tolist(), strict=True):
            read = self._read[target]
            if not read:
                self._shapes.add_page(target, link.url, link.anchor)
                self._first_links.add(source, target)
                if self._regression:
                    self._regression.name(target, own_name(link.anchor, link.url))
            if read < _MAX_ANALYZED_LINKS:
                self._read[target] += 1
                name = self._names.add(target, link.anchor, link.url)
                if not self._fetched[target, 0]:
                    rows.append(target)
                    names.append(name)
                    contexts.append(link.context)
        self._shapes.add_links(sources.tolist(), targets.tolist())
        if rows:
            scores = self._score(names + contexts)
            np.add.at(self._name_sums, rows, scores[: len(rows)])
            np.add.at(self._context_sums, rows, scores[len(rows) :])

    def quick_scores(self, links: Sequence[Citation]) -> Floats:
        """A rough score for each link, from its page and its words alone."""
        words = self._score([f"{link.anchor} {link.url.split('/', 3)[-1]}" for link in links])
        referrers = self.relevance(link.source for link in links)
        return np.asarray((words + _REFERRER_WEIGHT * referrers).max(axis=1))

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
        """The link scorer's features by kind, each as a pages x topics array.

        A kind that does not depend on the topic has one column.
        """
        rows = self._rows(keys)
        links = self._links.matrix(len(self._pages), len(self._pages))
        relevance, fetched = self._relevance, self._fetched
        residuals = relevance - fetched * relevance.sum(axis=0) / max(fetched.sum(), 1)
        kinds = self._names.evidence(residuals, fetched)
        read = np.maximum(np.array(self._read, np.float32), 1)[:, None]
        name = self._name_sums / read
        expected = np.where(fetched, relevance, np.clip(name + kinds["word meaning"], 0, 1))
        support = total(links.T, relevance)
        kinds |= {
            "name": name,
            "embedding": self._regression.evidence(relevance, fetched) if self._regression else 0 * fetched,
            "context": self._context_sums / read,
            "referrers": mean(links.T, relevance),
            "support": np.log1p(support),
            "popularity": np.log1p(total(links.T, np.ones_like(fetched))),
            "fetched siblings": mean(links.T, total(links, relevance) / (total(links, fetched) + 1)),
            "all siblings": peak(links.T, mean(links, expected)),
        }
        kinds |= self._shapes.evidence(relevance, residuals, fetched)
        gain = self._gains()
        kinds |= {
            "topic's name": self._names.named_with(self._topic_names, len(fetched)),
            "defined by topic's name": self._names.defined_with(self._topic_names, len(fetched)),
            "key terms": self._names.named_with(self._key_terms, len(fetched)),
            "novelty": self._names.novelty(fetched),
            "named like a hub": self._names.token_means(gain, fetched),
            "found on a hub": peak(links.T, gain),
        }
        need = np.broadcast_to(self._need_of_hubs(support), (len(rows), len(self._columns)))
        return {kind: values.take(rows, axis=0) for kind, values in kinds.items()} | {"need of hubs": need}

    def _need_of_hubs(self, support: Floats) -> Floats:
        """For each topic, about the share of its fetched pages to which none of the others links."""
        isolated = self._relevance * np.exp(-support)
        return np.asarray((isolated.sum(axis=0) + 1) / (self._relevance.sum(axis=0) + 1))

    def _gains(self) -> Floats:
        """How far each page has led to relevant ones while off topic itself, like a list or a menu."""
        first_links = self._first_links.matrix(len(self._pages), len(self._pages))
        gain: Floats = np.zeros_like(self._relevance)
        for _ in range(_STEPS_BACK):
            gain = _DISCOUNT * np.tanh(total(first_links, np.maximum(self._relevance, gain) ** 2))
        return gain * (1 - self._relevance)

    def _score(self, texts: Sequence[str]) -> Floats:
        return self._model.phrase_scores(texts)[:, self._columns].astype(np.float32)

    def _rows(self, keys: Iterable[int]) -> Indices:
        rows = self._pages.numbers(keys)
        self._read += [0] * (len(self._pages) - len(self._read))
        tables = (self._fetched, self._relevance, self._name_sums, self._context_sums)
        self._fetched, self._relevance, self._name_sums, self._context_sums = (
            padded(table, len(self._pages)) for table in tables
        )
        return rows


def _scores(model: MultilingualModel, language: str, columns: list[int], bags: Sequence[Bag]) -> Floats:
    return model.scores(bags, language)[:, columns].astype(np.float32)
