"""Ranking by the query's words, mixed with any signals that the query gives a weight."""

from collections.abc import Sequence
from dataclasses import dataclass

from bingo.search.plan import SearchPlan
from bingo.search.relevance import Relevance, term_statistics
from bingo.search.retrievers.signals import signal_scores
from bingo.store import Db, Store
from bingo.store.search import index, queries

_TIER = 100
_FINE_TIER = 20  # if the rough order is BM25 already


@dataclass(frozen=True)
class WordRetriever:
    plan: SearchPlan
    store: Store

    def candidates(self, db: Db, count: int) -> list[int]:
        found = queries.by_text(db, self.plan.words, self.plan.filters, count)
        share = sum(self.plan.text_weights.values()) / (max(found.values(), default=0) or 1)
        signals = signal_scores(db, self.plan, list(found))
        return sorted(signals, key=lambda id_: (-signals[id_] - share * found[id_], id_))

    def scores(self, db: Db, candidates: Sequence[int], page: slice) -> dict[int, float]:
        """Candidates are scored exactly in fixed tiers, so paging repeats nothing and skips nothing."""
        plan = self.plan
        relevance = Relevance(plan.words, term_statistics(self.store, db), plan.term_weights)
        measures = [(getattr(relevance, name), weight) for name, weight in plan.text_weights.items()]
        size = _FINE_TIER if queries.has_bm25(db) and plan.text_weights == {"bm25": 1} else _TIER
        first, ranked = page.start - page.start % size, []
        for start in range(first, min(page.stop, len(candidates)), size):
            tier = candidates[start : start + size]
            signals = signal_scores(db, plan, tier)
            scores = {
                id_: signals.get(id_, 0.0) + sum(weight * measure(counts) for measure, weight in measures)
                for id_, counts in index.token_counts(db, tier).items()
            }
            ranked += sorted(scores.items(), key=lambda pair: (-pair[1], pair[0]))
        return dict(ranked[page.start - first : page.stop - first])
