"""Retraining on archetypes: a topic's most confident pages, and its authorities."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from heapq import nlargest

import numpy as np

from classifiers.hits import authorities
from classifiers.linear import Classifier
from classifiers.model import Model, confidence
from classifiers.training import SELECTED_TERMS, Fit, Trainer, TrainingSet
from classifiers.tree import within

_OF_EACH_KIND = 30
_SURE = 1.0  # a typical example scores 1
_NOISE = 0.03
_PAPER_TERMS = 2000

Link = tuple[int, int]


@dataclass(frozen=True)
class ArchetypeOptions:
    """Which kinds of archetype to use. `guarded` drops those that make a topic's classifier worse."""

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
    undone: Sequence[str]  # topics whose archetypes were dropped because they made the classifier worse


def retrain(
    training_set: TrainingSet, links: Sequence[Link], classifier: Classifier, method: ArchetypeOptions
) -> Round:
    """Always trains on the examples. Guarded rounds ignore earlier archetypes, so errors cannot add up."""
    trainer = Trainer(training_set, classifier, SELECTED_TERMS if method.guarded else _PAPER_TERMS)
    earlier = (
        {} if method.guarded else {topic: lesson.archetypes for topic, lesson in training_set.lessons.items()}
    )
    first = {topic: trainer.fit(topic, _below(topic, earlier)) for topic in training_set.tree.topics}
    if not training_set.crawled:
        return Round(trainer.model(first), {}, [])
    taught = [topic for topic, lesson in training_set.lessons.items() if lesson.examples or lesson.query]
    by_page = _links_by_page(links)
    chosen = {topic: _choose(trainer, topic, first, by_page, method) for topic in taught}
    pages = {topic: [archetype.page for archetype in archetypes] for topic, archetypes in chosen.items()}
    fits, undone = {}, []
    for topic, before in first.items():
        archetypes = _below(topic, pages)
        fits[topic] = trainer.fit(topic, archetypes, before if method.guarded else None)
        if method.guarded and archetypes and _has_drifted(trainer, topic, before, fits[topic]):
            fits[topic] = trainer.fit(topic, (), before)
            undone.append(topic)
    kept = {topic: archetypes for topic, archetypes in chosen.items() if topic not in undone}
    return Round(trainer.model(fits), kept, undone)


def _below(topic: str, pages: Mapping[str, Sequence[int]]) -> list[int]:
    return [page for other in pages if within(other, topic) for page in pages[other]]


def _links_by_page(links: Sequence[Link]) -> dict[int, list[Link]]:
    """Index each link by its source and by its target."""
    by_page = defaultdict(list)
    for link in links:
        for page in link:
            by_page[page].append(link)
    return by_page


def _won_pages(trainer: Trainer, topic: str, fits: Mapping[str, Fit], least: float) -> dict[int, float]:
    """The scores of the crawled pages that reach `least` and score no higher for a competing topic."""
    own = fits[topic].scores[trainer.crawled]
    positions = np.flatnonzero(own >= least)
    for rival in trainer.training_set.tree.rivals(topic):
        if len(positions):
            positions = positions[own[positions] >= fits[rival].scores[trainer.crawled[positions]]]
    return {trainer.training_set.crawled[at]: float(own[at]) for at in positions.tolist()}


def _choose(
    trainer: Trainer,
    topic: str,
    fits: Mapping[str, Fit],
    links: Mapping[int, list[Link]],
    method: ArchetypeOptions,
) -> list[Archetype]:
    training_set = trainer.training_set
    scores = _won_pages(trainer, topic, fits, _SURE if method.guarded else fits[topic].border)
    chosen: dict[int, Archetype] = {}
    if method.confident:
        for page in nlargest(_OF_EACH_KIND, scores, key=scores.__getitem__):
            chosen[page] = Archetype(
                page, "confidence", float(confidence(np.array(scores[page] - fits[topic].border)))
            )
    if method.authorities:
        root = {*scores, *training_set.lessons[topic].examples}
        authority = authorities((link for page in root for link in links.get(page, ())), root)
        for page in nlargest(_OF_EACH_KIND, filter(authority.__getitem__, scores), key=authority.__getitem__):
            chosen.setdefault(page, Archetype(page, "authority", authority[page]))
    return list(chosen.values())


def _has_drifted(trainer: Trainer, topic: str, before: Fit, after: Fit) -> bool:
    """Whether the held-out examples now rank lower among the crawled pages than before."""
    examples = trainer.examples(topic)

    def standing(fit: Fit) -> float:
        return float((fit.scores[examples, None] > fit.scores[trainer.crawled]).mean())

    return len(examples) > 1 and standing(after) < standing(before) - _NOISE
