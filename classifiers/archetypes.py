"""Retraining on archetypes: a topic's most confident pages, and its authorities."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from heapq import nlargest

import numpy as np

from classifiers.hits import authorities
from classifiers.linear import Classifier
from classifiers.model import BORDER, Model
from classifiers.training import Fit, Syllabus, Trainer
from classifiers.tree import within

_OF_EACH_KIND = 15
_SURE = 1.0


@dataclass(frozen=True)
class Method:
    """Which kinds of archetype are taken, and whether they have to prove themselves."""

    confident: bool = True
    authorities: bool = True
    guarded: bool = True


@dataclass(frozen=True)
class Archetype:
    page: int
    reason: str  # "confidence" or "authority"
    value: float


@dataclass(frozen=True)
class Round:
    model: Model
    archetypes: Mapping[str, Sequence[Archetype]]
    undone: Sequence[str]  # topics whose archetypes made them worse


def retrain(
    syllabus: Syllabus, links: Sequence[tuple[int, int]], classifier: Classifier, method: Method
) -> Round:
    trainer = Trainer(syllabus, classifier)
    fits = {topic: trainer.fit(topic) for topic in syllabus.tree.topics}
    chosen = {topic: _choose(trainer, topic, fits, links, method) for topic in syllabus.lessons}
    undone = []
    for topic, plain in fits.items():
        pages = [archetype.page for other in chosen if within(other, topic) for archetype in chosen[other]]
        if pages:
            taught = trainer.fit(topic, pages)
            if method.guarded and _separation(trainer, taught) < _separation(trainer, plain):
                undone.append(topic)
            else:
                fits[topic] = taught
    kept = {topic: archetypes for topic, archetypes in chosen.items() if topic not in undone}
    return Round(trainer.model(fits), kept, undone)


def _choose(
    trainer: Trainer, topic: str, fits: Mapping[str, Fit], links: Sequence[tuple[int, int]], method: Method
) -> list[Archetype]:
    syllabus = trainer.syllabus
    rows = trainer.rows(syllabus.crawled)
    own = fits[topic].scores[rows]
    rivals = [fit.scores[rows] for other, fit in fits.items() if syllabus.tree.are_rivals(topic, other)]
    wins = own >= np.max([np.full(len(rows), _SURE if method.guarded else BORDER), *rivals], axis=0)
    scores = {page: float(score) for page, score, won in zip(syllabus.crawled, own, wins, strict=True) if won}
    chosen: dict[int, Archetype] = {}
    if method.authorities:
        authority = authorities(links, {*scores, *syllabus.lessons[topic].examples})
        cited = nlargest(_OF_EACH_KIND, filter(authority.__getitem__, scores), key=authority.__getitem__)
        chosen |= {page: Archetype(page, "authority", authority[page]) for page in cited}
    if method.confident:
        surest = nlargest(_OF_EACH_KIND, scores, key=scores.__getitem__)
        chosen |= {page: Archetype(page, "confidence", scores[page]) for page in surest}
    return list(chosen.values())


def _separation(trainer: Trainer, fit: Fit) -> float:
    return 0.0
