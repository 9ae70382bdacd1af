"""Finding by what is known of a document apart from its text: a signal such as its date, or a field."""

from collections.abc import Collection
from dataclasses import dataclass

from bingo.search.plan import SearchPlan
from bingo.search.readings import any_of
from bingo.store import Db
from bingo.store.search import matches, queries


@dataclass(frozen=True)
class SignalRetriever:
    plan: SearchPlan

    def candidates(self, db: Db, count: int) -> list[int]:
        """Only those with all words, since this order would not put them first."""
        plan, found = self.plan, []
        for reading in plan.readings:
            wanted = [clause.alternatives for clause in reading.clauses]
            words = (
                reading.words(any_of(reading.clauses))
                if plan.similar_to is not None
                else reading.words(*wanted)
            )
            found += matches.by_order(db, words, plan.filters, plan.order.order(db), count)
        return found

    def scores(self, db: Db, ids: Collection[int]) -> dict[int, float]:
        return queries.signal_scores(db, ids, self.plan.signals) if self.plan.signals.weights else {}
