"""All topics side by side: what teaches each, what it holds, and how well it is learned."""

from collections import defaultdict
from dataclasses import dataclass

from bingo.model.document import DocumentKind
from bingo.project import Project
from bingo.settings import TopicSettings
from bingo.store.content import directory, topics
from bingo.store.content.topics import Origin
from bingo.tuning.quality import TopicQuality, qualities
from classifiers.model import Interval

_UNKNOWN = TopicQuality(None, None, (), ())


@dataclass(frozen=True)
class TopicOverview:
    topic: str
    given: TopicSettings
    pages: int
    records: int
    examples: int  # the entries of bingo.toml, and the corrections
    counterexamples: int
    precision: Interval | None
    recall: Interval | None
    doubtful: int  # examples that would not be filed here if they were held out


def overview(project: Project) -> list[TopicOverview]:
    settings, measured = {topic.path: topic for topic in project.settings.topic}, qualities(project)
    corrected = defaultdict[tuple[str, bool], set[int]](set)
    with project.store.transaction() as db:
        pages, records = (
            directory.count_by_topic(db, kind) for kind in (DocumentKind.PAGE, DocumentKind.RECORD)
        )
        for one in topics.labels(db, [Origin.CORRECTION]):
            corrected[one.topic, one.positive].add(one.document_id)
        for one in topics.labels(db, [Origin.SETTINGS]):
            corrected[one.topic, one.positive].discard(one.document_id)
    found = []
    for path in project.tree.topics:
        given, quality = settings.get(path) or TopicSettings(path=path), measured.get(path, _UNKNOWN)
        examples = len(given.examples) + len(corrected[path, True])
        counterexamples = len(given.counterexamples) + len(corrected[path, False])
        counts = (pages.get(path, 0), records.get(path, 0), examples, counterexamples)
        found.append(
            TopicOverview(path, given, *counts, quality.precision, quality.recall, len(quality.missed))
        )
    return found
