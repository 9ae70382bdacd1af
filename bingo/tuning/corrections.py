"""Correcting the directory. Nothing here needs a new crawl."""

from bingo.errors import InputError
from bingo.filing import index_entry
from bingo.project import Project
from bingo.settings import new_topic
from bingo.settings import topics as topic_settings
from bingo.store import Db, directory, documents, frontier, index, topics
from bingo.store.directory import Shelving
from bingo.store.documents import Stored, Withheld
from bingo.store.topics import Example, Origin
from bingo.urls import normalize, url_key
from classifiers.tree import within

_WITHHELD = {
    Withheld.NOINDEX: "it asks not to be indexed",
    Withheld.COPY: "it is a copy of another page",
    Withheld.GONE: "it is gone",
}


def page_id(project: Project, url: str) -> int:
    """The stored page at an address, or behind its redirect."""
    id_ = url_key(normalize(url) or f"file:{url.removeprefix('file:')}")
    with project.store.transaction() as db:
        place = frontier.places(db, [id_]).get(id_)
        id_ = (place and place.redirect_id) or id_
        if documents.titles(db, [id_]):
            return id_
    raise InputError(f"{url} is not among the stored pages. To teach from it, use `bingo topic add`.")


def move_page(project: Project, id_: int, topic: str) -> None:
    """File a page under a topic for good. It becomes an example there, and a counterexample where it was."""
    tree = project.tree
    with project.lock(), project.store.transaction() as db:
        page = _stored(db, id_)
        if page.barrier:
            raise InputError(f"{page.url} cannot be an example: it is {page.barrier}.")
        if page.withheld:
            raise InputError(f"{page.url} is kept out of the directory: {_WITHHELD[page.withheld]}.")
        (listing,) = directory.listings(db, [page.id])
        left = [old for old in listing.topics if tree.hierarchy(old) == tree.hierarchy(topic)]
        lessons = [Example(old, page.id, Origin.CORRECTION, False) for old in left if not within(topic, old)]
        overruled = [one for one in topics.taught(db, [Origin.CORRECTION]) if one.document_id == page.id]
        topics.keep_only(db, tree.topics)
        topics.forget(db, [one for one in overruled if within(topic, one.topic)])
        topics.teach(db, [*lessons, Example(topic, page.id, Origin.CORRECTION)])
        ids = topics.ids(db)
        directory.shelve(db, Shelving(page.id, ids.get(tree.hierarchy(topic), 0), ids[topic], 1.0))
        index.add(db, [index_entry(project, page)])


def reject_page(project: Project, id_: int, topic: str | None) -> None:
    """Take a page out of a topic, or out of all."""
    with project.lock(), project.store.transaction() as db:
        page = _stored(db, id_)
        (listing,) = directory.listings(db, [page.id])
        tops = [path for path in project.tree.topics if "/" not in path]
        rejected = [topic] if topic else list(dict.fromkeys([*listing.topics, *tops]))
        topics.keep_only(db, project.tree.topics)
        topics.teach(db, [Example(path, page.id, Origin.CORRECTION, False) for path in rejected])
        left = [old for old in listing.topics if any(within(old, path) for path in rejected)]
        directory.unshelve(db, page.id, left)
        if len(left) == len(listing.topics):
            index.remove(db, [page.id])


def withdraw(project: Project, id_: int, topic: str) -> None:
    """Take a correction back. The page stays where it is until the next retraining."""
    with project.lock(), project.store.transaction() as db:
        topics.keep_only(db, project.tree.topics)
        topics.forget(db, [Example(topic, id_, Origin.CORRECTION)])


def _stored(db: Db, id_: int) -> Stored:
    if page := documents.load(db, [id_]).get(id_):
        return page
    raise InputError("This page is no longer stored.")


def move_topic(project: Project, typed_old: str, typed_new: str) -> str:
    old, new = project.topic(typed_old), new_topic(path=typed_new).path
    if new in project.tree.topics:
        raise InputError(f'There is a topic "{new}" already. To merge two, move the examples in bingo.toml.')
    if within(new, old):
        raise InputError(f'"{old}" cannot be moved below itself.')
    with project.lock(), project.store.transaction() as db:
        topics.move(db, old, new)
        topic_settings.move(project.folder, old, new)
    return new


def remove_topic(project: Project, typed: str) -> str:
    with project.lock():
        topic_settings.remove(project.folder, path := project.topic(typed))
    return path
