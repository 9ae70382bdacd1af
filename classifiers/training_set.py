"""What a model is trained on."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from classifiers.features import Floats
from classifiers.terms import Analyzer, Bag
from classifiers.tree import TopicTree

Link = tuple[int, int]


@dataclass(frozen=True)
class TopicExamples:
    """One topic's training data, as keys of `TrainingSet.texts`."""

    examples: Sequence[int] = ()
    counterexamples: Sequence[int] = ()
    query: int | None = None
    archetypes: Sequence[int] = ()  # of the last round
    threshold: float = 0.5


@dataclass(frozen=True)
class TrainingSet:
    """The input of a training. `crawled` texts are unlabelled; `background` texts belong to no topic."""

    analyzer: Analyzer
    tree: TopicTree
    texts: Mapping[int, Bag]
    by_topic: Mapping[str, TopicExamples]
    crawled: Sequence[int] = ()
    background: Sequence[Bag] = field(default=(), repr=False)
    is_further_language: bool = False
    urls: Mapping[int, str] = field(default_factory=dict, repr=False)
    links: Sequence[Link] = field(default=(), repr=False)  # that leave the texts
    embeddings: Floats | None = field(default=None, repr=False)  # of the texts, and then of the background

    def data_of(self, topics: Iterable[str]) -> list[TopicExamples]:
        """The training data of these topics, in the training set's order."""
        wanted = set(topics)
        return [data for topic, data in self.by_topic.items() if topic in wanted]
