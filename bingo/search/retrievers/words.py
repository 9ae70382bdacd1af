"""Ranking by the query's words, mixed with any signals that the query gives a weight."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from bingo.search import syntax
from bingo.search.plan import SearchPlan
from bingo.search.relevance import Counts, Relevance, term_statistics
from bingo.search.retrievers.signals import signal_scores
from bingo.store import Db, Store
from bingo.store.search import index, queries

_TIER = 100
_FINE_TIER = 20  # if the rough order is BM25 already


@dataclass(frozen=True)
class WordRetriever:
    plan: SearchPlan
    store: Store

    @cached_property
    def _coverage(self) -> dict[str, float]:
        """A language in which some of the query's words are stop words answers only a part of it."""
        sizes = {words.language: syntax.size(words.all_of) + 1 for words in self.plan.readings}
        return {language: size / max(sizes.values()) for language, size in sizes.items()}

    def candidates(self, db: Db, count: int) -> list[int]:
        rough: dict[int, float] = {}
        for words in self.plan.readings:  # the engine's scores are not comparable between languages
            found = queries.by_text(db, words, self.plan.filters, count)
            weight = sum(self.plan.text_weights.values()) * self._coverage[words.language]
            best = max(found.values(), default=0) or 1
            rough |= {id_: weight / best * score for id_, score in found.items()}
        signals = signal_scores(db, self.plan, list(rough))
        return sorted(signals, key=lambda id_: (-signals[id_] - rough[id_], id_))[:count]

    def scores(self, db: Db, candidates: Sequence[int], page: slice) -> dict[int, float]:
        """Candidates are scored exactly in fixed tiers, so paging repeats nothing and skips nothing."""
        plan, known = self.plan, term_statistics(self.store, db)
        relevances = {words.language: Relevance(words, known, plan.term_weights) for words in plan.readings}
        size = _FINE_TIER if queries.has_bm25(db) and plan.text_weights == {"bm25": 1} else _TIER
        first, ranked = page.start - page.start % size, []
        for start in range(first, min(page.stop, len(candidates)), size):
            tier = candidates[start : start + size]
            signals = signal_scores(db, plan, tier)
            scores = {
                id_: signals.get(id_, 0.0) + self._text_score(relevances, counts)
                for id_, counts in index.token_counts(db, tier).items()
            }
            ranked += sorted(scores.items(), key=lambda pair: (-pair[1], pair[0]))
        return dict(ranked[page.start - first : page.stop - first])

    def _text_score(self, relevances: Mapping[str, Relevance], counts: Counts) -> float:
        language = index.language_of(next(iter(counts)))
        if language not in relevances:  # a crawl has just replaced the entry
            return 0.0
        weights = self.plan.text_weights.items()
        score: float = sum(weight * getattr(relevances[language], name)(counts) for name, weight in weights)
        return score * self._coverage[language]
