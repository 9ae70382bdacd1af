"""The examples that the settings name: files, folders and URLs."""

import logging
import re
import unicodedata
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

from bingo.documents import Document, UnreadableError, read
from bingo.errors import InputError
from bingo.files import read_bytes
from bingo.project import Project
from bingo.settings import suggestion
from bingo.store import documents, frontier, topics
from bingo.store.documents import Stored
from bingo.store.topics import Example, Origin
from bingo.urls import is_web, url_key

log = logging.getLogger(__name__)

MOST_FILES = 5000
_INDEX = re.compile(r"/(?:index|default|home)(?:\.\w+)?$")
_CLUTTER = ("thumbs.db", "desktop.ini", "__macosx")


@dataclass(frozen=True)
class Given:
    """One example or counterexample. A file has its `path`, and a URL of the form `file:notes/a.pdf`."""

    topic: str
    positive: bool
    url: str
    path: Path | None = None
    in_folder: bool = False


def given_examples(project: Project) -> list[Given]:
    """All that the settings name. Raises if a file is missing."""
    given = []
    for topic in project.settings.topic:
        for positive, entries in ((True, topic.examples), (False, topic.counterexamples)):
            for entry in entries:
                given += expand(project, topic.path, positive, entry)
    return given


def expand(project: Project, topic: str, positive: bool, entry: str) -> list[Given]:
    if is_web(entry):
        return [Given(topic, positive, entry)]
    path, url = project.path(entry), "file:" + entry.replace("\\", "/").rstrip("/")
    if path.is_file():
        return [Given(topic, positive, url, path)]
    if not path.is_dir():
        raise InputError(f'The example "{entry}" of {topic} does not exist.{_cure(entry, path)}')
    found = []
    for file in files_in(path):
        name = unicodedata.normalize(
            "NFC", file.relative_to(path).as_posix().encode(errors="replace").decode()
        )
        found.append(Given(topic, positive, f"{url}/{name}", file, in_folder=True))
        if len(found) > MOST_FILES:
            raise InputError(
                f'The folder "{entry}" of {topic} holds more than the limit of {MOST_FILES} files.'
            )
    return found


def files_in(folder: Path) -> Iterator[Path]:
    for path in filter(is_content, sorted(folder.iterdir())):
        if path.is_file():
            yield path
        elif path.is_dir() and not path.is_symlink():
            yield from files_in(path)


def is_content(path: Path) -> bool:
    """False for hidden files, and for the folder of parts that a browser saves beside a page."""
    page = path.name.removesuffix("_files").removesuffix("-Dateien")
    parts = page != path.name and any(path.with_name(page + end).exists() for end in (".html", ".htm"))
    return not (parts or path.name.startswith((".", "~$")) or path.name.lower() in _CLUTTER)


def _cure(entry: str, path: Path) -> str:
    if entry.startswith("www."):
        return " If it is a web page, begin it with https://."
    neighbours = [file.name for file in path.parent.iterdir()] if path.parent.is_dir() else []
    return suggestion(path.name, neighbours) or f" Paths start at bingo.toml, so this one is {path}."


def read_files(given: list[Given]) -> Mapping[str, Document]:
    """The files among the examples, by URL. In a folder, one of another format is passed over."""
    found = {}
    for one in given:
        if one.path:
            try:
                found[one.url] = read(one.url, read_bytes(one.path))
            except UnreadableError as error:
                if not one.in_folder:
                    raise InputError(f"The example {one.path} of {one.topic} is {error}.") from error
                log.warning("The example %s of %s is passed over: it is %s.", one.path, one.topic, error)
    return found


def check_topics(project: Project, given: list[Given]) -> None:
    """Raise if there is no tree, or if one of its leaves has nothing to be learned from."""
    if not project.tree.topics:
        raise InputError(
            "There are no topics yet. Add one, with about ten examples.",
            tip="Run `bingo topic add TOPIC URL|FILE...`.",
        )
    with project.store.transaction() as db:
        corrected = {one.topic for one in topics.taught(db, [Origin.CORRECTION]) if one.positive}
    described = {topic.path for topic in project.settings.topic if project.analyzer.terms(topic.query)}
    taught = corrected | described | {one.topic for one in given if one.positive}
    for topic in project.tree.topics:
        if project.tree.is_leaf(topic) and topic not in taught:
            raise InputError(
                f"The topic {topic} has no examples. Give it some, or describe it in words.",
                tip=f'Run `bingo topic add "{topic}"` with URLs, files or --query WORDS.',
            )


def enrol(project: Project, given: list[Given]) -> None:
    """Make the stored documents behind the examples the lessons of their topics."""
    with project.store.transaction() as db:
        places = frontier.places(db, {url_key(one.url) for one in given})
        id_of = {one.url: url_key(one.url) for one in given}
        id_of |= {url: places[id_].redirect_id or id_ for url, id_ in id_of.items() if id_ in places}
        stored = documents.load(db, set(id_of.values()))
        strays = _strays({url: stored[id_].url or "" for url, id_ in id_of.items() if id_ in stored})
        usable = [
            one
            for one in given
            if one.url not in strays and _is_usable(project, one, stored.get(id_of[one.url]))
        ]
        topics.keep_only(db, project.tree.topics)
        lessons = [Example(one.topic, id_of[one.url], Origin.SETTINGS, one.positive) for one in usable]
        topics.teach(db, lessons, in_place_of=[Origin.SETTINGS])


def _strays(landings: Mapping[str, str]) -> set[str]:
    """Dead addresses, as old bookmarks have: they lead to a home page, or several to one page."""
    moved = {url: landing for url, landing in landings.items() if _path(url) != _path(landing)}
    crowd = Counter(moved.values())
    strays = {
        url for url, landing in moved.items() if crowd[landing] > 1 or (_path(url) and not _path(landing))
    }
    for url in sorted(strays):
        log.warning("The example %s is not used: it seems gone, since it redirects to %s.", url, moved[url])
    return strays


def _path(url: str) -> str:
    """Without what two spellings of one page differ in."""
    parts = urlsplit(url)
    return _INDEX.sub("", parts.path).rstrip("/") + parts.query


def _is_usable(project: Project, one: Given, document: Stored | None) -> bool:
    if document is None:
        return False  # named in a warning when it could not be fetched or read
    name = one.path or one.url
    if document.barrier:
        log.warning("The example %s of %s is not used: it is %s.", name, one.topic, document.barrier)
    elif one.positive and project.analyzer.is_foreign(document.text):
        language = project.settings.language
        log.warning(
            'The example %s of %s does not read as %s. Is language = "%s" right?',
            name,
            one.topic,
            language.title(),
            language,
        )
    return not document.barrier
