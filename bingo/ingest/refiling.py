"""Filing stored documents again after the model has changed."""

from functools import partial

from bingo.ingest import filing
from bingo.learning.classifier import TopicClassifier
from bingo.learning.record_classifier import RecordClassifier
from bingo.learning.training import learn, stored_classifier
from bingo.learning.training_set import RECENT_PAGES
from bingo.model.document import DocumentKind
from bingo.project import Project
from bingo.store import Db
from bingo.store.content import directory, documents, models, topics
from bingo.store.content.models import Phase
from bingo.store.crawl import links
from bingo.store.portals import portal_records
from bingo.store.sql.statements import chunks
from classifiers.hits import authorities

_BATCH = 200
_RANKED_PAGES = 2000
_REFILED_A_PAGE = 3
_WELL_TRAINED_PAGES = 5000


def current_classifier(project: Project) -> TopicClassifier:
    """The latest model, or a new one if the user has changed the examples. Then all is filed again."""
    classifier = stored_classifier(project) or learn(project, Phase.LEARNING)
    if refile(classifier, before=classifier.version.first_id):
        rank_authorities(project)
    return classifier


def learn_in_crawl(project: Project, phase: Phase) -> TopicClassifier:
    """Retrain, and classify the latest pages again, since the frontier is ranked by them.

    They are filed again when the run ends.
    """
    classifier = learn(project, phase)
    latest = list(
        project.store.retry_transaction(
            lambda db: documents.load(db, documents.recent(db, RECENT_PAGES))
        ).values()
    )
    relevance = filing.relevance(classifier, zip(latest, classifier.classify(latest), strict=True))
    project.store.retry_transaction(lambda db: documents.note_relevance(db, relevance))
    return classifier


def refile_run(classifier: TopicClassifier, run_id: int, pages: int) -> None:
    """Skips pages that a well-trained model has filed, and earlier runs' pages if they are too many."""
    is_large = classifier.version.pages > _REFILED_A_PAGE * pages + _RANKED_PAGES
    before = classifier.project.store.retry_transaction(
        lambda db: models.first_beyond(db, classifier.version, _WELL_TRAINED_PAGES)
    )
    refile(classifier, before, run_id if is_large else None, reindex=False)


def refile(
    classifier: TopicClassifier, before: int, run_id: int | None = None, *, reindex: bool = True
) -> int:
    """File again, from their stored text, the pages that a model before this one classified."""
    done = 0
    while True:
        ids = classifier.project.store.retry_transaction(
            lambda db: documents.classified_before(db, before, _BATCH, run_id)
        )
        if not ids:
            return done
        refile_pages(classifier, ids, reindex=reindex)
        done += len(ids)


def refile_pages(classifier: TopicClassifier, ids: list[int], *, reindex: bool = True) -> None:
    def classify(db: Db, chunk: list[int]) -> None:
        batch = list(documents.load(db, chunk).values())
        verdicts = classifier.classify(batch)
        untouched = documents.lock_unchanged(db, batch)  # a revisit may have come in between
        kept = [at for at, page in enumerate(batch) if page.id in untouched]
        filing.file(
            db, classifier, [batch[at] for at in kept], [verdicts[at] for at in kept], reindex=reindex
        )

    for chunk in chunks(ids, _BATCH):
        classifier.project.store.retry_transaction(partial(classify, chunk=chunk))


def refile_records(records: RecordClassifier) -> None:
    """File again the records that were classified before the user last changed the examples."""
    classifier = records.classifier

    def refile_some(db: Db) -> bool:
        first_id = classifier.version.first_id
        if ids := documents.classified_before(db, first_id, _BATCH, kind=DocumentKind.RECORD):
            batch, rows = list(documents.load(db, ids).values()), portal_records.load(db, ids)
            filing.file(
                db, classifier, batch, records.classify(batch, [rows[r.id].listed_under for r in batch])
            )
        return bool(ids)

    while classifier.project.store.retry_transaction(refile_some):
        pass


def rank_authorities(project: Project) -> None:
    """Run HITS on the links that leave each topic's most confident pages."""
    topic_ids = project.store.retry_transaction(topics.ids).values()

    def rank(db: Db, topic_id: int) -> None:
        pages = set(directory.best_pages(db, topic_id, _RANKED_PAGES))
        directory.note_authorities(db, topic_id, authorities(links.pairs_leaving(db, pages), pages))

    for topic_id in topic_ids:
        project.store.retry_transaction(partial(rank, topic_id=topic_id))
