"""Rounds of training, and keeping the directory in step with them."""

import json
import logging
from functools import partial
from hashlib import blake2b

from bingo.errors import BingoError
from bingo.learning.classifier import DamagedModelError, TopicClassifier
from bingo.learning.training_set import RECENT_PAGES, TrainingInput, build_training_set
from bingo.model.urls import is_web
from bingo.project import Project
from bingo.store import Db
from bingo.store.content import directory, documents, models, topics
from bingo.store.content.models import Phase
from bingo.store.content.topics import Example, Origin
from bingo.store.crawl import links
from bingo.store.sql.statements import chunks
from classifiers.archetypes import ArchetypeOptions, Round, retrain
from classifiers.hits import authorities
from classifiers.linear import registered

log = logging.getLogger(__name__)

_BATCH = 200
_RANKED_PAGES = 2000
_REFILED_A_PAGE = 3
_SEASONED_PAGES = 5000


def current_classifier(project: Project) -> TopicClassifier:
    """The latest model, or a new one if the user has changed what is taught. Then all is filed again."""
    classifier = stored_classifier(project) or learn(project, Phase.LEARNING)
    if refile(classifier, before=classifier.version.first_id):
        rank_authorities(project)
    return classifier


def stored_classifier(project: Project) -> TopicClassifier | None:
    """The latest model, unless the teaching has changed since, or it is damaged."""
    version = project.store.retry_transaction(lambda db: fitting_version(db, project))
    try:
        return TopicClassifier.stored(project, version) if version else None
    except DamagedModelError as error:
        log.warning("%s A new one has to be trained.", error)
        return None


def fitting_version(db: Db, project: Project) -> models.ModelVersion | None:
    """The latest, if it was trained on what is taught now."""
    version = models.latest(db)
    return version if version and version.teaching == _labels_digest(db, project) else None


def train(project: Project, material: TrainingInput) -> Round:
    """Choose archetypes and train, but store nothing."""
    training_set = build_training_set(project, material)
    if not training_set.lessons:
        raise BingoError("No example could be used, so there is nothing to learn from.")
    graph = [link for link in material.links if link[0] in training_set.texts]
    return retrain(training_set, graph, registered(project.settings.learning.classifier), method(project))


def learn(project: Project, phase: Phase) -> TopicClassifier:
    """One round of training, whose model is stored."""
    # The digest is taken first, so that a correction made meanwhile still counts as a change.
    teaching, material = project.store.retry_transaction(
        lambda db: (_labels_digest(db, project), TrainingInput.read(db))
    )
    result = train(project, material)
    for topic in result.undone:
        log.debug("The archetypes of %s made it worse, and were dropped.", topic)
    archetypes = [
        Example(topic, archetype.page, Origin(archetype.reason), value=archetype.value)
        for topic, chosen in result.archetypes.items()
        for archetype in chosen
    ]
    data = result.model.to_bytes()

    def store(db: Db) -> models.ModelVersion:
        topics.teach(db, archetypes, in_place_of=topics.ARCHETYPES)
        return models.add(db, teaching, phase, documents.count(db), data)

    return TopicClassifier(project, project.store.retry_transaction(store), result.model)


def method(project: Project) -> ArchetypeOptions:
    learning = project.settings.learning
    return ArchetypeOptions(
        confident=learning.archetypes,
        authorities=learning.archetypes and learning.authorities,
        guarded=project.settings.crawl.strategy != "paper",
    )


def learn_in_crawl(project: Project, phase: Phase) -> TopicClassifier:
    """A round, after which the latest pages are judged again, since the frontier is ranked by them.

    They are filed again when the run ends.
    """
    classifier = learn(project, phase)
    latest = list(
        project.store.retry_transaction(
            lambda db: documents.load(db, documents.recent(db, RECENT_PAGES))
        ).values()
    )
    verdicts = classifier.judge(latest)
    project.store.retry_transaction(lambda db: classifier.note_relevance(db, latest, verdicts))
    return classifier


def refile_run(classifier: TopicClassifier, run_id: int, pages: int) -> None:
    """What a seasoned model has judged stays. Earlier runs' pages are refiled unless that dwarfs the run."""
    is_large = classifier.version.pages > _REFILED_A_PAGE * pages + _RANKED_PAGES
    before = classifier.project.store.retry_transaction(
        lambda db: models.first_beyond(db, classifier.version, _SEASONED_PAGES)
    )
    refile(classifier, before, run_id if is_large else None, reindex=False)


def refile(
    classifier: TopicClassifier, before: int, run_id: int | None = None, *, reindex: bool = True
) -> int:
    """File again, from their stored text, the pages that a model before this one judged."""
    done = 0
    while True:
        with classifier.project.store.transaction() as db:
            ids = documents.judged_before(db, before, _BATCH, run_id)
        if not ids:
            return done
        judge_again(classifier, ids, reindex=reindex)
        done += len(ids)


def judge_again(classifier: TopicClassifier, ids: list[int], *, reindex: bool = True) -> None:
    def judge(db: Db, chunk: list[int]) -> None:
        batch = list(documents.load(db, chunk).values())
        verdicts = classifier.judge(batch)
        untouched = documents.lock_unchanged(db, batch)  # a revisit may have come in between
        kept = [at for at, page in enumerate(batch) if page.id in untouched]
        classifier.file(db, [batch[at] for at in kept], [verdicts[at] for at in kept], reindex=reindex)

    for chunk in chunks(ids, _BATCH):
        classifier.project.store.retry_transaction(partial(judge, chunk=chunk))


def rank_authorities(project: Project) -> None:
    """Run HITS on the links that leave each topic's most confident pages."""
    with project.store.transaction() as db:
        topic_ids = topics.ids(db).values()

    def rank(db: Db, topic_id: int) -> None:
        pages = set(directory.best_pages(db, topic_id, _RANKED_PAGES))
        directory.note_authorities(db, topic_id, authorities(links.pairs_leaving(db, pages), pages))

    for topic_id in topic_ids:
        project.store.retry_transaction(partial(rank, topic_id=topic_id))


def _labels_digest(db: Db, project: Project) -> str:
    """A digest of all that the user has said about what to learn."""
    settings = project.settings
    taught = topics.taught(db)
    pages = documents.load(db, [example.document_id for example in taught])
    # A file changes when its user edits it. A web page that changes is no new teaching.
    content = {id_: page.url if is_web(page.url or "") else page.text for id_, page in pages.items()}
    facts = [
        settings.model_dump(include={"language", "hierarchies"}),
        settings.learning.model_dump(exclude={"links", "embeddings"}),
        settings.crawl.strategy,
        project.wordnet is not None,
        project.analyzer.version,
        sorted((topic.path, topic.query, topic.threshold) for topic in settings.topic),
        [(one.topic, one.positive, one.origin, content[one.document_id]) for one in taught],
    ]
    return blake2b(json.dumps(facts).encode(), digest_size=16).hexdigest()
