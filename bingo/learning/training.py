"""Training a model, storing it, and checking whether the stored one is still current."""

import json
import logging
from collections.abc import Sequence
from dataclasses import dataclass
from hashlib import blake2b

from bingo.errors import BingoError
from bingo.learning.classifier import DamagedModelError, TopicClassifier
from bingo.learning.training_set import TrainingInput, training_sets
from bingo.model.urls import is_web
from bingo.project import Project
from bingo.store import Db
from bingo.store.content import documents, models, topics
from bingo.store.content.models import Phase
from bingo.store.content.topics import Example, Origin
from classifiers.archetypes import ArchetypeOptions
from classifiers.linear import registered
from classifiers.multilingual import MultilingualModel
from classifiers.retraining import retrain

log = logging.getLogger(__name__)


def stored_classifier(project: Project) -> TopicClassifier | None:
    """The latest model, unless it is damaged, or the labels or settings have changed since."""
    version = project.store.retry_transaction(lambda db: current_version(db, project))
    try:
        return TopicClassifier.stored(project, version) if version else None
    except DamagedModelError as error:
        log.warning("%s A new one has to be trained.", error)
        return None


def current_version(db: Db, project: Project) -> models.ModelVersion | None:
    """The latest model version, if it was trained on the current labels and settings."""
    version = models.latest(db)
    return version if version and version.labels_digest == _labels_digest(db, project) else None


@dataclass(frozen=True)
class Trained:
    model: MultilingualModel
    archetypes: Sequence[Example]


def train(project: Project, inputs: TrainingInput) -> Trained:
    """Choose archetypes and train in each language, but store nothing."""
    classifier, trained, archetypes = registered(project.settings.learning.classifier), [], []
    for training_set in training_sets(project, inputs):
        result = retrain(training_set, classifier, method(project))
        trained.append(result.model)
        archetypes += [
            Example(topic, archetype.page, Origin(archetype.reason), value=archetype.value)
            for topic, chosen in result.archetypes.items()
            for archetype in chosen
        ]
    if not (trained or project.settings.rules):
        raise BingoError("No example could be used, so there is nothing to learn from.")
    return Trained(MultilingualModel.of(*trained), archetypes)


def learn(project: Project, phase: Phase) -> TopicClassifier:
    """One round of training, whose model is stored."""
    # The digest is taken first, so that a correction made meanwhile still counts as a change.
    digest, inputs = project.store.retry_transaction(
        lambda db: (_labels_digest(db, project), TrainingInput.read(db))
    )
    result = train(project, inputs)
    data = result.model.to_bytes()

    def store(db: Db) -> models.ModelVersion:
        topics.save_labels(db, result.archetypes, in_place_of=topics.ARCHETYPES)
        return models.add(db, digest, phase, documents.count(db), data)

    return TopicClassifier(project, project.store.retry_transaction(store), result.model)


def method(project: Project) -> ArchetypeOptions:
    learning, is_paper = project.settings.learning, project.settings.crawl.strategy == "paper"
    authorities = True if is_paper and learning.authorities is None else learning.authorities
    return ArchetypeOptions(learning.archetypes, learning.archetypes and authorities, is_paper)


def _labels_digest(db: Db, project: Project) -> str:
    """A digest of the labels and of the settings that affect training."""
    settings = project.settings
    labels = topics.labels(db)
    pages = documents.load(db, [example.document_id for example in labels])
    # Editing an example file counts as a change of the labels. A change to a web page does not.
    content = {id_: page.url if is_web(page.url or "") else page.text for id_, page in pages.items()}
    facts = [
        settings.model_dump(include={"language", "hierarchies"}),
        settings.learning.model_dump(exclude={"links"}),
        settings.crawl.strategy,
        project.wordnet is not None,
        project.analyzer.version,
        sorted((topic.path, topic.query, topic.threshold, topic.urls) for topic in settings.topic),
        [(one.topic, one.positive, one.origin, content[one.document_id]) for one in labels],
    ]
    return blake2b(json.dumps(facts).encode(), digest_size=16).hexdigest()
