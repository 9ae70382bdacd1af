"""The examples that the settings name: files, folders and URLs."""

import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path

from bingo.errors import InputError
from bingo.extract import UnreadableError, read
from bingo.files import read_bytes
from bingo.model.document import ParsedDocument
from bingo.model.urls import is_web
from bingo.project import Project
from bingo.settings import Settings, TopicSettings, suggestion
from bingo.store.content import privacy, topics
from bingo.store.content.topics import Origin

MAX_FILES = 5000
_SYSTEM_FILES = ("thumbs.db", "desktop.ini", "__macosx")


@dataclass(frozen=True)
class ExampleEntry:
    """One example or counterexample. A file has its `path`, and a URL of the form `file:notes/a.pdf`."""

    topic: str
    positive: bool
    url: str
    path: Path | None = None
    in_folder: bool = False
    problem: str | None = None  # why a file or folder cannot be read

    @property
    def problem_message(self) -> str:
        return f'The example "{self.url.removeprefix("file:")}" of {self.topic} {self.problem}'


@dataclass(frozen=True)
class Examples:
    given: Sequence[ExampleEntry]
    files: Mapping[str, ParsedDocument]  # those that could be read, by URL


def address(settings: Settings, entry: str) -> str:
    """The URL under which an example of the settings is stored."""
    if is_web(entry):
        return settings.url_secrets.redact(entry)
    return "file:" + entry.replace("\\", "/").rstrip("/")


def covers(entry_address: str, url: str) -> bool:
    """Whether an example entry names this document, or a folder that contains it."""
    return url == entry_address or (not is_web(url) and url.startswith(f"{entry_address}/"))


def given_examples(project: Project, topics: Sequence[TopicSettings] | None = None) -> list[ExampleEntry]:
    """The examples of these topics, or of all, with folders expanded to their files."""
    given = []
    for topic in project.settings.topic if topics is None else topics:
        for positive, entries in ((True, topic.examples), (False, topic.counterexamples)):
            for entry in entries:
                url = address(project.settings, entry)
                given += _expand(project, ExampleEntry(topic.path, positive, url), entry)
    return given


def _expand(project: Project, one: ExampleEntry, entry: str) -> list[ExampleEntry]:
    if is_web(entry):
        return [one]
    one = replace(one, path=(path := project.path(entry)))
    try:
        if path.is_file():
            return [one]
        if not path.is_dir():
            return [replace(one, problem=f"does not exist.{_hint(entry, path)}")]
        files = list(islice(files_in(path), MAX_FILES + 1))
    except OSError as error:
        return [replace(one, problem=f"cannot be read: {error.strerror}.")]
    if len(files) > MAX_FILES:
        return [replace(one, problem=f"holds more than the limit of {MAX_FILES} files.")]
    names = (file.relative_to(path).as_posix().encode(errors="replace").decode() for file in files)
    return [
        replace(one, url=f"{one.url}/{unicodedata.normalize('NFC', name)}", path=file, in_folder=True)
        for file, name in zip(files, names, strict=True)
    ] or [replace(one, problem="is an empty folder.")]


def files_in(folder: Path) -> Iterator[Path]:
    for path in filter(is_content, sorted(folder.iterdir())):
        if path.is_file():
            yield path
        elif path.is_dir() and not path.is_symlink():
            yield from files_in(path)


def is_content(path: Path) -> bool:
    """False for hidden files, and for the "_files" folder that a browser saves beside a page."""
    page = path.name.removesuffix("_files").removesuffix("-Dateien")
    parts = page != path.name and any(path.with_name(page + end).exists() for end in (".html", ".htm"))
    return not (parts or path.name.startswith((".", "~$")) or path.name.lower() in _SYSTEM_FILES)


def _hint(entry: str, path: Path) -> str:
    if entry.startswith("www."):
        return " If it is a web page, begin it with https://."
    neighbours = [file.name for file in path.parent.iterdir()] if path.parent.is_dir() else []
    return suggestion(path.name, neighbours) or f" Paths start at bingo.toml, so this one is {path}."


def read_examples(project: Project, topics: Sequence[TopicSettings] | None = None) -> Examples:
    """Parse the example files. One that cannot be read gets a `problem`."""
    given, files = [], {}
    for one in given_examples(project, topics):
        try:
            if one.path and not one.problem and one.url not in files:
                files[one.url] = read(one.url, read_bytes(one.path))
        except UnreadableError as error:
            one = replace(one, problem=f"is {error}.")
        except InputError as error:
            one = replace(one, problem=f"is of no use. {error}")
        given.append(one)
    return Examples(given, files)


def check_readable(project: Project, topics: Sequence[TopicSettings]) -> list[str]:
    """Raise if a new example is unusable. Unusable files in a usable folder are returned as warnings."""
    found = read_examples(project, topics)
    barriers = {url: f"is {page.barrier}." for url, page in found.files.items() if page.barrier}
    given = [replace(one, problem=one.problem or barriers.get(one.url)) for one in found.given]
    useless = [one for one in given if one.problem]
    usable = {(one.topic, one.positive) for one in given if not one.problem}
    for one in useless:
        if not one.in_folder or (one.topic, one.positive) not in usable:
            raise InputError(one.problem_message)
    return [f"{one.problem_message} It is passed over." for one in useless]


def topics_without_examples(project: Project, given: Sequence[ExampleEntry]) -> list[str]:
    """The leaf topics without usable examples, a query or a rule. Raises if no topic has any."""
    if not project.tree.topics:
        raise InputError(
            "There are no topics yet. Add one, with about ten examples.",
            tip="Run `bingo topic add TOPIC URL|FILE...`.",
        )
    with project.store.transaction() as db:
        corrected = {one.topic for one in topics.labels(db, [Origin.CORRECTION]) if one.positive}
        stored = privacy.files(db).values()
    usable = (one for one in given if not one.problem or any(covers(one.url, url) for url in stored))
    described = {topic.path for topic in project.settings.topic if project.analyzer.terms(topic.query)}
    ready = (corrected & {*project.tree.topics}) | described | {one.topic for one in usable if one.positive}
    ready |= {*project.settings.rules.topics}
    empty = [topic for topic in project.tree.topics if project.tree.is_leaf(topic) and topic not in ready]
    if not ready:
        if faulty := next((one for one in given if one.problem), None):
            raise InputError(faulty.problem_message)
        raise InputError(
            f"The topic {empty[0]} has no examples. Give it some, or describe it in words.",
            tip=f'Run `bingo topic add "{empty[0]}"` with URLs, files, --query WORDS or --urls PATTERN.',
        )
    return empty
