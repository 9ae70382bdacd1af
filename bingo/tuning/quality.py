"""Cross-validated precision and recall: each labelled page is scored by a fold that did not train on it."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from bingo.learning.classifier import DamagedModelError, TopicClassifier
from bingo.project import Project
from bingo.store.content import topics
from bingo.store.content.topics import Example
from classifiers.tree import lineage, within


@dataclass(frozen=True)
class Quality:
    precision: float | None  # None without labelled pages outside the topic
    recall: float | None  # None with fewer than two examples
    missed: Sequence[Example]  # its examples that would be filed elsewhere, or not at all
    strays: Sequence[Example]  # its counterexamples, and its rivals' examples, that it would take


def qualities(project: Project) -> dict[str, Quality]:
    """Of the topics that the stored model knows."""
    classifier = fitting_classifier(project)
    if classifier is None:
        return {}
    taught = project.store.retry_transaction(topics.taught)
    assessor = Assessor(classifier, taught)
    return {topic: assessor.quality(topic) for topic in classifier.model.topics}


def fitting_classifier(project: Project) -> TopicClassifier | None:
    """The stored model, without training. None if it is damaged, or knows a topic that today's tree lacks."""
    try:
        classifier = TopicClassifier.latest(project)
    except DamagedModelError:
        return None
    return (
        classifier
        if classifier and {*classifier.model.topics} <= {*classifier.topic_ids} <= {*project.tree.topics}
        else None
    )


class Assessor:
    """Files each labelled page once, and computes each topic's quality from that."""

    def __init__(self, classifier: TopicClassifier, taught: Sequence[Example]) -> None:
        self._classifier, self._taught = classifier, taught
        self._taken: defaultdict[str, set[int]] = defaultdict(set)  # the pages filed in or below each topic
        for page in {one.document_id for one in taught}:
            for filing in classifier.filings(held_out(classifier, page)):
                for topic in lineage(filing.topic):
                    self._taken[topic].add(page)

    def quality(self, topic: str) -> Quality:
        taught, taken, rivals = self._taught, self._taken[topic], self._classifier.project.tree.rivals(topic)
        examples = examples_of(taught, topic)
        learned = [one for one in examples if one.document_id in self._classifier.model.held_out]
        own = {one.document_id for one in examples}
        others = [
            *counterexamples_of(taught, topic),
            *(one for one in taught if one.positive and one.topic in rivals),
        ]
        outsiders = {one.document_id: one for one in others if one.document_id not in own}.values()
        missed = [one for one in learned if one.document_id not in taken]
        strays = [one for one in outsiders if one.document_id in taken]
        if len(learned) < 2:
            return Quality(None, None, missed, strays)
        found = len(learned) - len(missed)
        precision = found / (found + len(strays)) if outsiders and (found or strays) else None
        return Quality(precision, found / len(learned), missed, strays)


def examples_of(taught: Sequence[Example], topic: str) -> list[Example]:
    return [one for one in taught if one.positive and within(one.topic, topic)]


def counterexamples_of(taught: Sequence[Example], topic: str) -> list[Example]:
    return [one for one in taught if not one.positive and within(topic, one.topic)]


def held_out(classifier: TopicClassifier, page: int) -> Mapping[str, float]:
    """A labelled page's confidences from the fold that did not train on it."""
    return dict(zip(classifier.model.topics, classifier.model.held_out.get(page, ()), strict=False))


def held_out_topic(classifier: TopicClassifier, page: int, topic: str) -> str | None:
    """Where those confidences would file the page, in the hierarchy of `topic`."""
    hierarchy = classifier.project.tree.hierarchy
    filed = (filing.topic for filing in classifier.filings(held_out(classifier, page)))
    return next((each for each in filed if hierarchy(each) == hierarchy(topic)), None)
