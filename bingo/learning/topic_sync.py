"""Updating the store's topics to match `bingo.toml`, where one may have been renamed by hand."""

from collections import defaultdict
from collections.abc import Collection, Mapping

from bingo.learning.examples import address, covers
from bingo.model.urls import is_web, url_key
from bingo.project import Project
from bingo.store import Db
from bingo.store.content import privacy, topics
from bingo.store.content.topics import Origin
from bingo.store.crawl import frontier

_SHARED_EXAMPLES = 0.5


def sync_topics(db: Db, project: Project) -> None:
    stored, wanted = set(topics.ids(db)), set(project.tree.topics)
    if stored == wanted:
        return
    gone, added = _stored_examples(db, stored - wanted), _given_examples(db, project, wanted - stored)
    for old, new in _renames(gone, added).items():
        topics.rename(db, old, new)
    topics.keep_only(db, project.tree.topics)


def _renames(gone: Mapping[str, set[int]], new: Mapping[str, set[int]]) -> dict[str, str]:
    """Match topics by shared examples, then parents by their children, then a last pair without examples."""
    renames: dict[str, str] = {}

    def pair(old: str, path: str) -> None:
        if old in gone and path in new and old not in renames and path not in renames.values():
            renames[old] = path

    overlaps = ((len(ids & others), old, path) for old, ids in gone.items() for path, others in new.items())
    for shared, old, path in sorted((each for each in overlaps if each[0]), reverse=True):
        if shared >= _SHARED_EXAMPLES * min(len(gone[old]), len(new[path])):
            pair(old, path)
    for old, path in list(renames.items()):
        while "/" in old and "/" in path:
            old, path = old.rpartition("/")[0], path.rpartition("/")[0]
            pair(old, path)
    rest = [old for old in gone if old not in renames], [path for path in new if path not in renames.values()]
    if len(rest[0]) == len(rest[1]) == 1 and not (gone[rest[0][0]] or new[rest[1][0]]):
        pair(rest[0][0], rest[1][0])
    return renames


def _stored_examples(db: Db, paths: Collection[str]) -> dict[str, set[int]]:
    found = defaultdict(set)
    for one in topics.labels(db, [Origin.SETTINGS]):
        found[one.topic].update([one.document_id] * one.positive)
    return {path: found[path] for path in paths}


def _given_examples(db: Db, project: Project, paths: Collection[str]) -> dict[str, set[int]]:
    """By topic, the document ids of the examples in the settings, fetched or not."""
    files, found = privacy.files(db), {path: set[int]() for path in paths}
    for topic in (topic for topic in project.settings.topic if topic.path in paths):
        urls = [address(project.settings, entry) for entry in topic.examples]
        ids = {url_key(url) for url in urls if is_web(url)}
        redirects = frontier.redirects(db, ids)
        local = [url for url in urls if not is_web(url)]
        own_files = (id_ for id_, url in files.items() if any(covers(entry, url) for entry in local))
        found[topic.path] = {*(redirects.get(id_, id_) for id_ in ids), *own_files}
    return found
