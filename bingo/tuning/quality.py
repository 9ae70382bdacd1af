"""How well a topic is learned: the estimate for the crawl, and the labelled pages that it gets wrong."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from bingo.learning.classifier import DamagedModelError, TopicClassifier
from bingo.project import Project
from bingo.store.content import topics
from bingo.store.content.topics import Example
from classifiers.model import Interval
from classifiers.tree import lineage, within


@dataclass(frozen=True)
class TopicQuality:
    """Labelled pages are judged by a fold that did not train on them."""

    precision: Interval | None  # None with too few examples or crawled pages, and where rules decide
    recall: Interval | None
    missed: Sequence[Example]  # its examples that would be filed elsewhere, or not at all
    false_positives: Sequence[Example]  # its counterexamples and competitors' examples that it would take


def qualities(project: Project) -> dict[str, TopicQuality]:
    """Of the topics that the stored model knows."""
    classifier = compatible_classifier(project)
    if classifier is None:
        return {}
    evaluator = Evaluator(classifier, project.store.retry_transaction(topics.labels))
    return {topic: evaluator.quality(topic) for topic in classifier.model.topics}


def compatible_classifier(project: Project) -> TopicClassifier | None:
    """The stored model, without training. None if it is damaged, or knows a topic that today's tree lacks."""
    try:
        classifier = TopicClassifier.latest(project)
    except DamagedModelError:
        return None
    if classifier and {*classifier.model.topics} <= {*classifier.topic_ids} <= {*project.tree.topics}:
        return classifier
    return None


class Evaluator:
    """Files each labelled page once, and computes each topic's quality from that."""

    def __init__(self, classifier: TopicClassifier, labels: Sequence[Example]) -> None:
        self._classifier, self._labels = classifier, labels
        self._filed: defaultdict[str, set[int]] = defaultdict(set)  # the pages filed in or below each topic
        for page in {one.document_id for one in labels}:
            for filing in classifier.filings(held_out(classifier, page)):
                for topic in lineage(filing.topic):
                    self._filed[topic].add(page)

    def quality(self, topic: str) -> TopicQuality:
        labels, filed, competitors = (
            self._labels,
            self._filed[topic],
            self._classifier.project.tree.competitors(topic),
        )
        examples = examples_of(labels, topic)
        learned = [one for one in examples if one.document_id in self._classifier.model.held_out]
        own = {one.document_id for one in examples}
        others = counterexamples_of(labels, topic)
        others += [one for one in labels if one.positive and one.topic in competitors]
        negatives = {one.document_id: one for one in others if one.document_id not in own}.values()
        missed = [one for one in learned if one.document_id not in filed]
        false_positives = [one for one in negatives if one.document_id in filed]
        is_ruled = topic in self._classifier.bounds or topic in self._classifier.rules.topics
        precision, recall = (None if is_ruled else self._classifier.model.quality(topic)) or (None, None)
        return TopicQuality(precision, recall, missed, false_positives)


def estimate_fields(name: str, estimate: Interval | None) -> dict[str, object]:
    """As in JSON."""
    return {name: estimate and estimate.value, f"{name}_range": estimate and [estimate.low, estimate.high]}


def examples_of(labels: Sequence[Example], topic: str) -> list[Example]:
    return [one for one in labels if one.positive and within(one.topic, topic)]


def counterexamples_of(labels: Sequence[Example], topic: str) -> list[Example]:
    return [one for one in labels if not one.positive and within(topic, one.topic)]


def held_out(classifier: TopicClassifier, page: int) -> Mapping[str, float]:
    """A labelled page's confidences from the fold that did not train on it."""
    return dict(zip(classifier.model.topics, classifier.model.held_out.get(page, ()), strict=False))


def held_out_topic(classifier: TopicClassifier, page: int, topic: str) -> str | None:
    """Where those confidences would file the page, in the hierarchy of `topic`."""
    hierarchy = classifier.project.tree.hierarchy
    filed = (filing.topic for filing in classifier.filings(held_out(classifier, page)))
    return next((each for each in filed if hierarchy(each) == hierarchy(topic)), None)
