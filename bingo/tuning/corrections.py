"""Correcting where a page is filed. Nothing here needs a new crawl."""

from collections.abc import Callable

from bingo.errors import InputError
from bingo.learning.topic_sync import sync_topics
from bingo.model.document import StoredDocument
from bingo.model.urls import url_key
from bingo.project import Project
from bingo.store import Db
from bingo.store.content import directory, documents, rejections, topics
from bingo.store.content.directory import FilingRow
from bingo.store.content.topics import Example, Origin
from bingo.store.crawl import frontier
from bingo.store.search import index
from bingo.tuning.explain import why_withheld
from classifiers.tree import within


def page_id(project: Project, address: str) -> int:
    """The stored page at an address, or behind its redirect."""
    id_ = url_key(address)
    with project.store.transaction() as db:
        id_ = frontier.redirects(db, [id_]).get(id_, id_)
        if documents.titles(db, [id_]):
            return id_
    tip = "To teach from it, use `bingo topic add`."
    raise InputError(f"{address} is not among the stored pages.", tip=tip)


def move_page(project: Project, id_: int, topic: str) -> None:
    """Pin a page to a topic. It becomes an example there, and a counterexample where it was."""
    _correct(project, lambda db: _move(db, project, _fileable(db, id_), topic))


def reject_page(project: Project, id_: int, topic: str | None) -> None:
    """Take a page out of a topic, or out of all."""
    _correct(project, lambda db: _reject(db, project, _stored(db, id_), topic))


def withdraw(project: Project, id_: int, topic: str) -> None:
    """Take a correction back. The page stays where it is until the next retraining."""

    def forget(db: Db) -> None:
        topics.forget(db, [Example(topic, id_, Origin.CORRECTION)])
        rejections.remove(db, id_)
        documents.mark_for_refiling(db, [id_])  # the labels may match the stored model again

    _correct(project, forget)


def _correct(project: Project, correction: Callable[[Db], None]) -> None:
    """A running crawl picks up a correction in its next round, but changed topics need the lock."""
    if project.store.retry_transaction(topics.ids).keys() != set(project.tree.topics):
        with project.lock(), project.store.transaction() as db:
            sync_topics(db, project)
    project.store.retry_transaction(correction)


def _move(db: Db, project: Project, page: StoredDocument, topic: str) -> None:
    hierarchy = project.tree.hierarchy
    (listing,) = directory.listings(db, [page.id])
    left = [old for old in listing.topics if hierarchy(old) == hierarchy(topic) and not within(topic, old)]
    topics.forget(db, [one for one in topics.corrections(db, [page.id]) if within(topic, one.topic)])
    labels = [Example(path, page.id, Origin.CORRECTION, path == topic) for path in [*left, topic]]
    topics.save_labels(db, labels)
    ids = topics.ids(db)
    directory.add_filing(db, FilingRow(page.id, ids.get(hierarchy(topic), 0), ids[topic], 1.0))
    rejections.remove(db, page.id)
    project.indexer.add(db, [page])


def _reject(db: Db, project: Project, page: StoredDocument, topic: str | None) -> None:
    (listing,) = directory.listings(db, [page.id])
    tops = [path for path in project.tree.topics if "/" not in path]
    rejected = [topic] if topic else list(dict.fromkeys([*listing.topics, *tops]))
    topics.save_labels(db, [Example(path, page.id, Origin.CORRECTION, False) for path in rejected])
    left = [old for old in listing.topics if any(within(old, path) for path in rejected)]
    if topic is None:
        rejections.add(db, page.id)
    directory.remove_filings(db, page.id, left)
    if len(left) == len(listing.topics):
        index.remove(db, [page.id])


def _fileable(db: Db, id_: int) -> StoredDocument:
    page = _stored(db, id_)
    if page.barrier:
        raise InputError(f"{page.url} cannot be an example: it is {page.barrier}.")
    if page.withheld:
        raise InputError(f"{page.url} is kept out of the directory: {why_withheld(db, page)}.")
    return page


def _stored(db: Db, id_: int) -> StoredDocument:
    if page := documents.load(db, [id_]).get(id_):
        documents.lock_unchanged(db, [page])  # so that a crawl cannot refile it at the same time
        return page
    raise InputError("This page is no longer stored.")
