"""The topic tree, and filing in it from the top down."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass

MAIN = ""
"""The default hierarchy, which holds every topic that is not in a named one."""


@dataclass(frozen=True)
class Filing:
    topic: str
    confidence: float


def lineage(topic: str) -> list[str]:
    """A topic's ancestors from the top down, followed by the topic itself."""
    names = topic.split("/")
    return ["/".join(names[: depth + 1]) for depth in range(len(names))]


def within(topic: str, ancestor: str) -> bool:
    return topic == ancestor or topic.startswith(f"{ancestor}/")


class TopicTree:
    def __init__(self, paths: Iterable[str], hierarchies: Collection[str] = ()) -> None:
        self.topics = sorted({topic for path in paths for topic in lineage(path)}, key=lambda t: t.split("/"))
        self.hierarchies = [topic for topic in self.topics if topic in hierarchies]
        self._children: dict[str, list[str]] = {topic: [] for topic in [MAIN, *self.topics]}
        self._subtrees: dict[str, list[str]] = {topic: [] for topic in [MAIN, *self.topics]}
        for topic in self.topics:
            if topic not in hierarchies:
                self._children[topic.rpartition("/")[0]].append(topic)
            for above in {self.hierarchy(topic), *lineage(topic)}:
                self._subtrees[above].append(topic)

    def hierarchy(self, topic: str) -> str:
        top = topic.partition("/")[0]
        return top if top in self.hierarchies else MAIN

    def is_leaf(self, topic: str) -> bool:
        return not self._children[topic]

    def are_competitors(self, one: str, other: str) -> bool:
        """Whether the topics exclude each other: a page of one cannot be filed under the other."""
        return self.hierarchy(one) == self.hierarchy(other) and not (within(one, other) or within(other, one))

    def subtree(self, topic: str) -> list[str]:
        """A topic and all below it."""
        return self._subtrees[topic]

    def competitors(self, topic: str) -> set[str]:
        return set(self._subtrees[self.hierarchy(topic)]).difference(self._subtrees[topic], lineage(topic))

    def file(
        self, confidences: Mapping[str, float], thresholds: Mapping[str, float], *, look_ahead: bool
    ) -> list[Filing]:
        """At most one filing in each hierarchy, the most confident first.

        From the top down, the most confident sibling that reaches its threshold wins. With
        `look_ahead`, a parent is as confident as its best descendant: a broad topic is hard to
        learn from a few examples, and should not turn away what one of its children is sure of.
        """
        accepted = {topic: value for topic, value in confidences.items() if value >= thresholds[topic]}
        if look_ahead:
            for topic, value in list(accepted.items()):
                accepted |= {above: max(value, accepted.get(above, 0)) for above in lineage(topic)}
        ends = [self._descend(root, accepted) for root in [MAIN, *self.hierarchies]]
        filed = [
            end for end in ends if end in accepted and (end not in self.hierarchies or self.is_leaf(end))
        ]
        return sorted((Filing(topic, confidences[topic]) for topic in filed), key=lambda f: -f.confidence)

    def _descend(self, topic: str, accepted: Mapping[str, float]) -> str:
        while children := [child for child in self._children[topic] if child in accepted]:
            topic = max(children, key=accepted.__getitem__)
        return topic
