"""Retraining on archetypes: a topic's most confident pages, and its authorities."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from heapq import nlargest

import numpy as np

from classifiers.hits import authorities
from classifiers.linear import Classifier
from classifiers.model import Model, confidence
from classifiers.training import MAX_TERMS, Fit, Trainer, TrainingSet
from classifiers.tree import within

_MAX_PER_KIND = 30
_MIN_GUARDED_SCORE = 1.0  # a typical example scores 1
_DRIFT_TOLERANCE = 0.03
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
class RetrainResult:
    model: Model
    archetypes: Mapping[str, Sequence[Archetype]]
    undone: Sequence[str]  # topics whose archetypes were dropped because they made the classifier worse


def retrain(
    training_set: TrainingSet, links: Sequence[Link], classifier: Classifier, options: ArchetypeOptions
) -> RetrainResult:
    """Always trains on the examples. Guarded rounds ignore earlier archetypes, so errors cannot add up."""
    trainer = Trainer(training_set, classifier, MAX_TERMS if options.guarded else _PAPER_TERMS)
    earlier = (
        {} if options.guarded else {topic: data.archetypes for topic, data in training_set.by_topic.items()}
    )
    first = {topic: trainer.fit(topic, _subtree_pages(topic, earlier)) for topic in training_set.tree.topics}
    if not training_set.crawled:
        return RetrainResult(trainer.model(first), {}, [])
    trainable = [topic for topic, data in training_set.by_topic.items() if data.examples or data.query]
    by_page = _links_by_page(links)
    chosen = {topic: _choose(trainer, topic, first, by_page, options) for topic in trainable}
    pages = {topic: [archetype.page for archetype in archetypes] for topic, archetypes in chosen.items()}
    fits, undone = {}, []
    for topic, before in first.items():
        archetypes = _subtree_pages(topic, pages)
        fits[topic] = trainer.fit(topic, archetypes, before if options.guarded else None)
        if options.guarded and archetypes and _has_drifted(trainer, topic, before, fits[topic]):
            fits[topic] = trainer.fit(topic, (), before)
            undone.append(topic)
    kept = {topic: archetypes for topic, archetypes in chosen.items() if topic not in undone}
    return RetrainResult(trainer.model(fits), kept, undone)


def _subtree_pages(topic: str, pages: Mapping[str, Sequence[int]]) -> list[int]:
    return [page for other in pages if within(other, topic) for page in pages[other]]


def _links_by_page(links: Sequence[Link]) -> dict[int, list[Link]]:
    """Index each link by its source and by its target."""
    by_page = defaultdict(list)
    for link in links:
        for page in link:
            by_page[page].append(link)
    return by_page


def _candidates(trainer: Trainer, topic: str, fits: Mapping[str, Fit], least: float) -> dict[int, float]:
    """The scores of the crawled pages that reach `least` and score no higher for a competing topic."""
    own = fits[topic].scores[trainer.crawled]
    positions = np.flatnonzero(own >= least)
    for competitor in trainer.training_set.tree.competitors(topic):
        if len(positions):
            positions = positions[own[positions] >= fits[competitor].scores[trainer.crawled[positions]]]
    return {trainer.training_set.crawled[at]: float(own[at]) for at in positions.tolist()}


def _choose(
    trainer: Trainer,
    topic: str,
    fits: Mapping[str, Fit],
    links: Mapping[int, list[Link]],
    options: ArchetypeOptions,
) -> list[Archetype]:
    scores = _candidates(trainer, topic, fits, _MIN_GUARDED_SCORE if options.guarded else fits[topic].border)
    chosen: dict[int, Archetype] = {}
    if options.confident:
        for page in nlargest(_MAX_PER_KIND, scores, key=scores.__getitem__):
            margin = np.array(scores[page] - fits[topic].border)
            chosen[page] = Archetype(page, "confidence", float(confidence(margin)))
    if options.authorities:
        root = {*scores, *trainer.training_set.by_topic[topic].examples}
        authority = authorities((link for page in root for link in links.get(page, ())), root)
        for page in nlargest(_MAX_PER_KIND, filter(authority.__getitem__, scores), key=authority.__getitem__):
            chosen.setdefault(page, Archetype(page, "authority", authority[page]))
    return list(chosen.values())


def _has_drifted(trainer: Trainer, topic: str, before: Fit, after: Fit) -> bool:
    """Whether the held-out examples now rank lower among the crawled pages than before."""
    examples = trainer.examples(topic)

    def mean_rank(fit: Fit) -> float:
        return float((fit.scores[examples, None] > fit.scores[trainer.crawled]).mean())

    return len(examples) > 1 and mean_rank(after) < mean_rank(before) - _DRIFT_TOLERANCE
