"""Joining what the retrievers find into one order."""

from collections.abc import Mapping, Sequence

from bingo.project import Project
from bingo.search.plan import SearchPlan
from bingo.search.retrievers import Retriever
from bingo.search.retrievers.signals import SignalRetriever
from bingo.search.retrievers.words import WordRetriever
from bingo.search.statistics import term_statistics
from bingo.store import Db

_MEANING = 2.0  # what the cosine of the vectors weighs, where the best match of the words has 1


def ranked(project: Project, db: Db, plan: SearchPlan, count: int) -> dict[int, float]:
    """At least the best `count` matches, in order and with their scores."""
    words, signals = WordRetriever(plan, term_statistics(project.store, db)), SignalRetriever(plan)
    vectors, is_by_text = _vectors(project, db, plan), plan.is_by_text
    if plan.similar_to is not None and vectors:
        ids = vectors.candidates(db, count)
        texts = _scaled(vectors.scores(db, ids), sum(plan.text_weights.values()) or 1)
    else:
        ids = [] if is_by_text else signals.candidates(db, count)
        ids = ids or words.candidates(db, count)
        texts = words.scores(
            db, {*ids, *(vectors.candidates(db, count) if vectors and plan.is_loose else ())}
        )
        texts = (
            _fused(texts, vectors.scores(db, texts), sum(plan.text_weights.values()) or 1)
            if vectors
            else texts
        )
    others = signals.scores(db, texts)
    scores = {id_: text * is_by_text + others.get(id_, 0.0) for id_, text in texts.items()}
    if plan.is_short and is_by_text:
        scores = {id_: (score + (id_ in words.complete)) / 2 for id_, score in scores.items()}
    order: Sequence[int] = sorted(scores, key=lambda id_: (-scores[id_], -texts[id_], id_))
    return {id_: scores[id_] for id_ in (plan.sort.sorted(db, order) if plan.sort else order)}


def _vectors(project: Project, db: Db, plan: SearchPlan) -> Retriever | None:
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
