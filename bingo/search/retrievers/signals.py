"""Ranking by what is known of a document apart from its text, such as its confidence or its date."""

from collections.abc import Sequence
from dataclasses import dataclass

from bingo.search.plan import SearchPlan
from bingo.store import Db
from bingo.store.search import queries


@dataclass(frozen=True)
class SignalRetriever:
    plan: SearchPlan

    def candidates(self, db: Db, count: int) -> list[int]:
        return queries.by_signals(db, self.plan.readings, self.plan.filters, self.plan.signals, count)

    def scores(self, db: Db, candidates: Sequence[int], page: slice) -> dict[int, float]:
        return signal_scores(db, self.plan, candidates[page])


def signal_scores(db: Db, plan: SearchPlan, ids: Sequence[int]) -> dict[int, float]:
    """In the order given."""
    found = queries.signal_scores(db, ids, plan.signals) if plan.signals.weights else {}
    return {id_: found.get(id_, 0.0) for id_ in ids}
