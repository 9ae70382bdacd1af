"""Listing, adding and dropping a topic's examples. Nothing here takes a path on the server."""

import re
from collections.abc import Iterable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass

from bingo.errors import BusyError, InputError
from bingo.model.urls import is_web, normalize, url_key
from bingo.project import Project
from bingo.settings import TopicSettings, new_topic
from bingo.settings import topics as topic_settings
from bingo.settings.spelling import Spellings
from bingo.store import Db
from bingo.store.content import directory, topics
from bingo.store.content.topics import Origin
from bingo.store.crawl import frontier
from bingo.tuning.example_files import erase_unlisted
from bingo.tuning.uploads import Upload, is_uploaded, readable_entry, save

MAX_URLS = 1000


@dataclass(frozen=True)
class ExampleInfo:
    """An entry of bingo.toml, or a correction."""

    address: str | None
    positive: bool
    title: str = ""
    problem: str | None = None
    corrected_id: int | None = None


def given(project: Project, topic: str) -> TopicSettings:
    return next((each for each in project.settings.topic if each.path == topic), TopicSettings(path=topic))


def listed(project: Project, topic: str) -> list[ExampleInfo]:
    settings, shown = given(project, topic), project.settings.url_secrets.redact
    with project.store.transaction() as db:
        found = [*_entries(db, list(map(shown, settings.examples)), positive=True)]
        found += _entries(db, list(map(shown, settings.counterexamples)), positive=False)
        corrections = topics.labels(db, [Origin.CORRECTION])
        positive = {one.document_id: one.positive for one in corrections if one.topic == topic}
        corrected = directory.listings(db, positive)
    return found + [ExampleInfo(page.url, positive[page.id], page.title, None, page.id) for page in corrected]


def add(
    project: Project,
    path: str,
    urls: str,
    uploads: Sequence[Upload],
    *,
    positive: bool = True,
    rules: Sequence[str] = (),
) -> str:
    """Add a topic, or add to one. `urls` has one on each line. Nothing is saved unless all are valid."""
    entries = [*_urls(urls), *map(readable_entry, uploads)]
    topic = new_topic(path=path, urls=list(rules), **{"examples" if positive else "counterexamples": entries})
    Spellings(project.tree.topics).check(topic.path)
    for upload in uploads:
        save(project, upload)
    topic_settings.add(project.folder, [topic])
    return topic.path


def drop(project: Project, topic: str, entry: str, *, positive: bool = True) -> None:
    """A file that no other topic uses is erased from the store, and an upload from the disk as well."""
    shown = project.settings.url_secrets.redact

    def is_dropped(path: str, is_positive: bool, written: str) -> bool:
        return (path, is_positive, shown(written)) == (topic, positive, shown(entry))

    with ExitStack() as held:
        try:
            is_locked = not is_web(entry) and held.enter_context(project.lock()) is None
        except BusyError:
            if is_uploaded(entry):
                raise
            is_locked = False  # the next run erases it
        topic_settings.drop_examples(project.folder, is_dropped)
        if is_locked:
            erase_unlisted(project)


def _urls(text: str) -> list[str]:
    lines = [(number, line.strip()) for number, line in enumerate(text.splitlines(), 1) if line.strip()]
    if len(lines) > MAX_URLS:
        raise InputError(f"These are more than the limit of {MAX_URLS} URLs at once.")
    for number, line in lines:
        if not normalize(line):
            raise InputError(
                f'Line {number}: "{line[:200]}" is not a URL that starts with http:// or https://. '
                "To use a file, upload it."
            )
        if re.search(r"\shttps?://", line):
            raise InputError(f"Line {number} has several URLs. Give each a line of its own.")
    return [line for _, line in lines]


def _entries(db: Db, entries: Sequence[str], positive: bool) -> Iterable[ExampleInfo]:
    known = frontier.load(db, [_id(entry) for entry in entries])
    redirects = {id_: one.redirect_id for id_, one in known.items() if one.redirect_id}
    ids = [redirects.get(_id(entry), _id(entry)) for entry in entries]
    titles = {page.id: page.title for page in directory.listings(db, set(ids))}
    for entry, id_ in zip(entries, ids, strict=True):
        problem = (known[id_].outcome if id_ in known else None) or "not fetched yet"
        is_missing = is_web(entry) and id_ not in titles
        yield ExampleInfo(entry, positive, titles.get(id_, ""), problem if is_missing else None)


def _id(entry: str) -> int:
    return url_key(entry if is_web(entry) else "file:" + entry.replace("\\", "/"))
