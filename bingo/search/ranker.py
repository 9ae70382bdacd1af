"""Joining what the retrievers find into one order."""

from collections.abc import Mapping
from heapq import nsmallest
from typing import TYPE_CHECKING

from bingo.project import Project
from bingo.search.plan import SearchPlan
from bingo.search.retrievers import Retriever
from bingo.search.retrievers.signals import SignalRetriever
from bingo.search.retrievers.words import WordRetriever
from bingo.search.statistics import term_statistics
from bingo.store import Db

if TYPE_CHECKING:
    from bingo.search.retrievers.vectors import VectorRetriever

_FEEDBACK = 3  # the best hits, whose vectors join that of a question
_MEANING = 2.0  # what the cosine of the vectors weighs, where the best match of the words has 1


def ranked(project: Project, db: Db, plan: SearchPlan, count: int) -> dict[int, float]:
    """At least the best `count` matches, in order and with their scores."""
    words = WordRetriever(plan, term_statistics(project.store, db))
    texts = _text_scores(db, plan, words, _vectors(project, db, plan), count)
    others = SignalRetriever(plan).scores(db, texts)
    scores = {id_: text * plan.is_by_text + others.get(id_, 0.0) for id_, text in texts.items()}
    if plan.is_short:
        scores = {id_: (score + (id_ in words.complete)) / 2 for id_, score in scores.items()}
    order = sorted(scores, key=lambda id_: (-scores[id_], -texts[id_], id_))
    return {id_: scores[id_] for id_ in (plan.sort.sorted(db, order) if plan.sort else order)}


def _text_scores(
    db: Db, plan: SearchPlan, words: WordRetriever, vectors: "VectorRetriever | None", count: int
) -> dict[int, float]:
    """Of all candidates. In an order that ignores the text, they only break ties."""
    share = sum(plan.text_weights.values()) or 1
    if plan.similar_to is not None and vectors:
        return _scaled(vectors.scores(db, vectors.candidates(db, count)), share)
    finder: Retriever = words if plan.is_by_text else SignalRetriever(plan)
    ids = finder.candidates(db, count) or ([] if plan.is_by_text else words.candidates(db, count))
    if not vectors:
        return words.scores(db, set(ids))
    words.include(near := set(vectors.candidates(db, count) if plan.is_loose else ()))
    scores = words.scores(db, near.union(ids))
    fused = _fused(scores, vectors.scores(db, scores), share)
    if plan.is_short:
        return fused
    best = nsmallest(_FEEDBACK, fused, key=lambda id_: (-fused[id_], id_))
    return _fused(scores, vectors.towards(best).scores(db, scores), share)


def _vectors(project: Project, db: Db, plan: SearchPlan) -> "VectorRetriever | None":
    is_wanted = "relevance" in plan.text_weights or (plan.similar_to is not None and not plan.text_weights)
    if not (is_wanted and project.settings.learning.embeddings) or (plan.sort and plan.similar_to is None):
        return None
    from bingo.search.retrievers.vectors import VectorRetriever  # its libraries are slow to import

    return VectorRetriever.of(project, db, plan)


def _fused(words: Mapping[int, float], cosines: Mapping[int, float], share: float) -> dict[int, float]:
    best = max(words.values(), default=0) or 1
    return _scaled(
        {id_: words[id_] / best + _MEANING * cosines[id_] for id_ in words}, share / (1 + _MEANING)
    )


def _scaled(scores: Mapping[int, float], factor: float) -> dict[int, float]:
    return {id_: factor * score for id_, score in scores.items()}
