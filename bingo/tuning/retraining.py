"""Retraining on what is stored, for real or as a dry run, and reporting what moves."""

import asyncio
import logging
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import chain

from bingo.crawl.seeds import SeedLoader, apply_examples, store_files
from bingo.fetch.http import HttpFetcher
from bingo.ingest import filing
from bingo.ingest.refiling import rank_authorities, refile_pages
from bingo.learning import training
from bingo.learning.classifier import DamagedModelError, TopicClassifier, UserLabels, Verdict
from bingo.learning.example_sync import sync_examples
from bingo.learning.examples import Examples, read_examples, topics_without_examples
from bingo.learning.record_classifier import RecordClassifier
from bingo.learning.thread import in_training_thread
from bingo.learning.training_set import TrainingInput
from bingo.model.document import DocumentKind, StoredDocument
from bingo.project import Project
from bingo.store import now
from bingo.store.content import directory, documents, models, privacy
from bingo.store.content.directory import Listing
from bingo.store.content.models import Phase
from bingo.store.portals import portal_records
from bingo.store.sql.statements import chunks

log = logging.getLogger(__name__)

_BATCH = 200
_NAMED = 10

Judged = Iterator[tuple[list[StoredDocument], list[Verdict]]]
Documents = Mapping[int, Listing | StoredDocument]
Filed = Mapping[int, Sequence[str]]  # the topics of each filed document


@dataclass(frozen=True)
class Move:
    """The documents that go from one topic to another. None is outside the directory."""

    old: str | None
    new: str | None
    pages: int
    records: int
    some: Sequence[Mapping[str, str | None]]  # the title and URL of a few


async def retrain(project: Project, fetcher: HttpFetcher) -> list[Move]:
    """Make the whole directory agree with a model that has seen the stored pages."""
    store = project.store
    with project.lock():
        before = store.retry_transaction(directory.all_filed)
        found = await _fetch(project, fetcher)
        store.retry_transaction(lambda db: store_files(db, project, found))
        apply_examples(project, found)
        version = store.retry_transaction(lambda db: training.current_version(db, project))
        classifier = _reusable(project, version, store.retry_transaction(documents.count))
        classifier = classifier or await in_training_thread(
            training.learn, project, version.phase if version else Phase.LEARNING
        )
        await in_training_thread(_refile_all, classifier)
        after = store.retry_transaction(directory.all_filed)
        return _moves(project, _topics(before), _topics(after), {one.id: one for one in (*before, *after)})


async def dry_run(project: Project, fetcher: HttpFetcher) -> list[Move]:
    """What `retrain` would move. New example URLs are fetched and kept, and nothing else is."""
    with project.lock():
        before = project.store.retry_transaction(directory.all_filed)
        found = await _fetch(project, fetcher)
        after, described = await in_training_thread(_try_out, project, found)
        return _moves(project, _topics(before), after, {one.id: one for one in before} | described)


async def _fetch(project: Project, fetcher: HttpFetcher) -> Examples:
    found = await asyncio.to_thread(read_examples, project)
    topics_without_examples(project, found.given)
    await SeedLoader(project, fetcher).fetch_examples(found)
    return found


def _reusable(
    project: Project, version: models.ModelVersion | None, pages: int, labels: UserLabels | None = None
) -> TopicClassifier | None:
    """The stored model, if it fits the user's labels, has seen all pages, and is whole."""
    if version is None or pages > version.pages:
        return None
    try:
        return TopicClassifier(project, version, TopicClassifier.stored(project, version).model, labels)
    except DamagedModelError as error:
        log.warning("%s A new one is trained.", error)
        return None


def _refile_all(classifier: TopicClassifier) -> None:
    store = classifier.project.store
    refile_pages(classifier, store.retry_transaction(documents.page_ids))
    for batch, verdicts in _classified_records(RecordClassifier(classifier)):
        with store.transaction() as db:
            filing.file(db, classifier, batch, verdicts)
    rank_authorities(classifier.project)


def _try_out(project: Project, found: Examples) -> tuple[Filed, dict[int, Listing | StoredDocument]]:
    """The store is changed just as for a retraining, read, and rolled back."""
    with project.store.transaction() as db:
        store_files(db, project, found)
        warnings = sync_examples(db, project, found).warnings
        labels, material, pages = UserLabels.read(db), TrainingInput.read(db), documents.page_ids(db)
        version = training.current_version(db, project)
        files = documents.load(db, privacy.files(db))
        db.rollback()
    for warning in warnings:
        log.warning("%s", warning)
    classifier = _reusable(project, version, len(pages), labels) or TopicClassifier(
        project,
        models.ModelVersion(0, now(), "", Phase.LEARNING, 0, 0),
        training.train(project, material).model,
        labels,
    )
    filed, described = {}, dict[int, Listing | StoredDocument]()
    for batch, verdicts in chain(
        _classified_pages(classifier, pages, files),
        _classified_records(RecordClassifier(classifier)),
    ):
        for document, verdict in zip(batch, verdicts, strict=True):
            if verdict.filings:
                filed[document.id] = [filing.topic for filing in verdict.filings]
                described[document.id] = replace(document, text="")
    return filed, described


def _classified_pages(
    classifier: TopicClassifier, ids: Sequence[int], files: Mapping[int, StoredDocument]
) -> Judged:
    for chunk in chunks(ids, _BATCH):
        with classifier.project.store.transaction() as db:
            stored = documents.load(db, chunk)
        batch = [files.get(id_) or stored[id_] for id_ in chunk if id_ in files or id_ in stored]
        yield batch, classifier.classify(batch)


def _classified_records(classifier: RecordClassifier) -> Judged:
    store = classifier.classifier.project.store
    for ids in store.retry_transaction(lambda db: list(portal_records.batches(db))):
        with store.transaction() as db:
            batch, entries = list(documents.load(db, ids).values()), portal_records.load(db, ids)
        yield batch, classifier.classify(batch, [entries[record.id].listed_under for record in batch])


def _topics(listed: Sequence[Listing]) -> Filed:
    return {each.id: each.topics for each in listed}


def _moves(project: Project, before: Filed, after: Filed, described: Documents) -> list[Move]:
    """The largest first. A document moves in each hierarchy by itself."""
    moved = defaultdict(list)
    for id_ in sorted(before.keys() | after.keys()):
        old, new = set(before.get(id_, ())), set(after.get(id_, ()))
        left, came = (
            {project.tree.hierarchy(t): t for t in sorted(topics)} for topics in (old - new, new - old)
        )
        for hierarchy in sorted(left | came):
            moved[left.get(hierarchy), came.get(hierarchy)].append(described[id_])
    return [_move(*way, moved[way]) for way in sorted(moved, key=lambda way: -len(moved[way]))]


def _move(old: str | None, new: str | None, moved: Sequence[Listing | StoredDocument]) -> Move:
    pages = sum(each.kind is DocumentKind.PAGE for each in moved)
    some = [{"title": each.title, "url": each.url} for each in moved[:_NAMED]]
    return Move(old, new, pages, len(moved) - pages, some)
