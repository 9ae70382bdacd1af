"""Listing, adding and dropping a topic's examples. Nothing here takes a path on the server."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from bingo.errors import InputError
from bingo.project import Project
from bingo.settings import TopicSettings, new_topic
from bingo.settings import topics as topic_settings
from bingo.store import Db, directory, erasure, frontier, topics
from bingo.store.topics import Origin
from bingo.tuning.uploads import Upload, is_uploaded, readable_entry, save
from bingo.urls import is_web, normalize, url_key

MOST_URLS = 1000


@dataclass(frozen=True)
class Lesson:
    """An entry of bingo.toml, or a correction."""

    address: str | None
    positive: bool
    title: str = ""
    problem: str | None = None
    corrected_id: int | None = None


def given(project: Project, topic: str) -> TopicSettings:
    return next((each for each in project.settings.topic if each.path == topic), TopicSettings(path=topic))


def lessons(project: Project, topic: str) -> list[Lesson]:
    settings = given(project, topic)
    with project.store.transaction() as db:
        found = [*_entries(db, settings.examples, True), *_entries(db, settings.counterexamples, False)]
        said = {one.document_id: one for one in topics.taught(db, [Origin.CORRECTION]) if one.topic == topic}
        corrected = directory.listings(db, said)
    return found + [Lesson(page.url, said[page.id].positive, page.title, None, page.id) for page in corrected]


def add(project: Project, path: str, urls: str, uploads: Sequence[Upload], *, positive: bool = True) -> str:
    """Add a topic, or add to one. `urls` has one on each line. Nothing is saved unless all is right."""
    entries = [*_urls(urls), *map(readable_entry, uploads)]
    topic = new_topic(path=path, **{"examples" if positive else "counterexamples": entries})
    for upload in uploads:
        save(project, upload)
    topic_settings.add(project.folder, [topic])
    return topic.path


def drop(project: Project, topic: str, entry: str) -> None:
    """An upload that no other topic uses is deleted, so that it leaves the directory too."""
    others = (each for each in project.settings.topic if each.path != topic)
    is_needed = any(entry in (*each.examples, *each.counterexamples) for each in others)
    if is_uploaded(entry) and not is_needed:
        with project.lock(), project.store.transaction() as db:
            erasure.erase(db, [_id(entry)])
            topic_settings.drop_examples(project.folder, lambda *pair: pair == (topic, entry))
        project.path(entry).unlink(missing_ok=True)
    else:
        topic_settings.drop_examples(project.folder, lambda *pair: pair == (topic, entry))


def _urls(text: str) -> list[str]:
    lines = [(number, line.strip()) for number, line in enumerate(text.splitlines(), 1) if line.strip()]
    if len(lines) > MOST_URLS:
        raise InputError(f"These are more than the limit of {MOST_URLS} URLs at once.")
    for number, line in lines:
        if not normalize(line):
            raise InputError(
                f'Line {number}: "{line[:200]}" is not a URL that starts with http:// or https://. '
                "To use a file, upload it."
            )
        if re.search(r"\shttps?://", line):
            raise InputError(f"Line {number} has several URLs. Give each a line of its own.")
    return [line for _, line in lines]


def _entries(db: Db, entries: Sequence[str], positive: bool) -> Iterable[Lesson]:
    places = frontier.places(db, [_id(entry) for entry in entries])
    landings = {id_: place.redirect_id for id_, place in places.items() if place.redirect_id}
    ids = [landings.get(_id(entry), _id(entry)) for entry in entries]
    titles = {page.id: page.title for page in directory.listings(db, set(ids))}
    for entry, id_ in zip(entries, ids, strict=True):
        place = places.get(id_)
        problem = (place and place.outcome) or "not fetched yet"
        yield Lesson(
            entry, positive, titles.get(id_, ""), problem if is_web(entry) and id_ not in titles else None
        )


def _id(entry: str) -> int:
    return url_key(entry if is_web(entry) else "file:" + entry.replace("\\", "/"))
