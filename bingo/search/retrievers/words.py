"""Finding by the query's words. The engine narrows the directory down, and bingo ranks what is left."""

from collections.abc import Collection, Mapping, Sequence
from itertools import accumulate
from math import ceil

from bingo.search.plan import SearchPlan
from bingo.search.readings import Clause, Reading
from bingo.search.scoring import MIN_QUESTION, TextScores
from bingo.search.statistics import TermStatistics
from bingo.store import Db
from bingo.store.search import index, matches

MIN_SCORED = 40  # of a question's candidates
MAX_MATCHES = 5000  # of all the words by which a question's candidates are found

_USUALLY_SCORED = 150
_MIN_TELLING = 2  # words, whose combinations alone can order the candidates


class WordRetriever:
    def __init__(self, plan: SearchPlan, known: TermStatistics) -> None:
        self._plan, self._known = plan, known
        self._tail: dict[int, float] = {}  # those not worth scoring, each with its share of the rarer words
        self.complete: set[int] = set()  # those scored that lack no word

    def candidates(self, db: Db, count: int) -> list[int]:
        return [id_ for reading in self._plan.readings for id_ in self._candidates(db, reading, count)]

    def _candidates(self, db: Db, reading: Reading, count: int) -> list[int]:
        def having(*clauses: Clause) -> list[int]:
            words = reading.words(*(clause.alternatives for clause in clauses))
            return matches.by_text(db, words, self._plan.filters, count)

        optional = [clause for clause in reading.clauses if not clause.is_strict]
        found = having() if reading.words().all_of else []
        if reading.words().all_of and (len(found) < count or not optional):
            return found
        if len(optional) < MIN_QUESTION:
            found += (complete := having(*optional))
            if len(complete) == count or len(optional) == 1:
                return found
        some, are_too_many = self._with_some(db, reading, optional, count)
        return found + some + (having(*optional) if are_too_many and len(optional) >= MIN_QUESTION else [])

    def _with_some(
        self, db: Db, reading: Reading, clauses: Sequence[Clause], count: int
    ) -> tuple[list[int], bool]:
        """Those with the most of the rarer words, and whether more than `count` have all of these."""
        known, language, filters = self._known, reading.language, self._plan.filters
        ordered = sorted(clauses, key=lambda clause: known.frequency(clause.alternatives, language))
        sums = accumulate(known.matches(clause.alternatives, language) for clause in ordered)
        rare = ordered[: max(1, sum(total <= MAX_MATCHES for total in sums))]
        idfs = (each.weight * known.idf(known.frequency(each.alternatives, language)) for each in rare)
        weighted = [
            (reading.words(c.alternatives), ceil(10 * idf)) for c, idf in zip(rare, idfs, strict=True)
        ]
        is_question = len(clauses) >= MIN_QUESTION
        has_many_ties = (
            not is_question or sum(known.frequency(c.alternatives, language) > 0 for c in rare) < _MIN_TELLING
        )
        found = matches.by_weight(db, weighted, filters, count, with_scores=has_many_ties)
        if is_question and self._plan.is_by_relevance:
            self._tail |= _tail(found)
        if len(found) == count:
            return list(found), min(found.values()) == sum(weight for _, weight in weighted)
        # Too few have those. The other words are tried one by one, since each costs more than the last.
        ids = list(found)
        for clause in ordered[len(rare) :]:
            if len(set(ids)) >= count:
                break
            ids += matches.by_text(db, reading.words(clause.alternatives), filters, count)
        return ids, False

    def include(self, ids: Collection[int]) -> None:
        """Have these scored in full, since another retriever thinks much of them."""
        self._tail = {id_: share for id_, share in self._tail.items() if id_ not in ids}

    def scores(self, db: Db, ids: Collection[int]) -> dict[int, float]:
        """Without weights for the text, BM25 breaks ties. A similar document's key terms have no order."""
        tokens = index.tokens(db, [id_ for id_ in ids if id_ not in self._tail])
        texts, scores = TextScores(self._plan.readings, self._known, tokens), dict[int, float]()
        self.complete = texts.complete() if self._plan.is_short else set()
        relevance = texts.relevance if self._plan.similar_to is None else texts.cosine
        measures = {"relevance": relevance, "bm25": texts.bm25, "cosine": texts.cosine}
        for name, weight in (self._plan.text_weights or {"bm25": 1.0}).items():
            for id_, score in measures[name]().items():
                scores[id_] = scores.get(id_, 0.0) + weight * score
        least = min(filter(None, scores.values()), default=0.0)
        return scores | {id_: least * self._tail[id_] for id_ in ids if id_ in self._tail}


def _tail(weights: Mapping[int, int]) -> dict[int, float]:
    """It begins where the weight changes, and so at the same place in both engines."""
    ranked = list(weights.values())
    if len(ranked) <= 2 * _USUALLY_SCORED:
        return {}
    border = ranked[_USUALLY_SCORED]
    if border == ranked[2 * _USUALLY_SCORED] and ranked[MIN_SCORED] > border:  # too many are equal
        border += 1
    return {id_: weight / border for id_, weight in weights.items() if weight < border}
