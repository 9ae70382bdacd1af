"""Checks of the settings, the database, WordNet, the browser and the examples. They fetch nothing."""

import shutil
import stat
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path

from bingo.errors import BingoError
from bingo.fetch.browser import TURNED_OFF
from bingo.fetch.credentials import Credentials
from bingo.fetch.errors import NoBrowserError
from bingo.learning import examples
from bingo.learning.classifier import TopicClassifier
from bingo.model.frontier_entry import UrlState
from bingo.model.urls import is_web, url_key
from bingo.operations.browser import try_chromium
from bingo.operations.warnings import gone_examples
from bingo.project import Project
from bingo.project.opening import BlankStore
from bingo.settings import spelling
from bingo.store.content import documents
from bingo.store.crawl import frontier
from bingo.store.sql import integrity

_FEW_EXAMPLES = 4
_LOW_MEGABYTES = 1024


class Level(StrEnum):
    OK = "ok"
    WARNING = "warning"
    ERROR = "error"


@dataclass(frozen=True)
class Diagnosis:
    check: str
    level: Level
    message: str


_Notes = Iterator[tuple[Level, str]]


def examine(folder: Path) -> Iterator[Diagnosis]:
    try:
        project = Project.for_reading(folder)
    except BingoError as error:
        yield Diagnosis("settings", Level.ERROR, error.with_tip)
        return
    checks: dict[str, Callable[[Project], _Notes]] = {
        "settings": _settings,
        "database": _database,
        "wordnet": _wordnet,
        "browser": _browser,
        "examples": _examples,
    }
    for name, check in checks.items():
        try:
            yield from (Diagnosis(name, *note) for note in check(project))
        except BingoError as error:
            yield Diagnosis(name, Level.ERROR, error.with_tip)


def _settings(project: Project) -> _Notes:
    crawl = project.settings.crawl
    Credentials(project)
    ontologies = project.settings.portals.ontologies
    missing = [one for one in ontologies if not (is_web(one) or project.path(one).exists())]
    problems = ["crawl.contact is empty."] * (not crawl.contact)
    problems += [f"The ontology {name} does not exist." for name in missing]
    start = map(project.settings.url_secrets.redact, crawl.start)
    problems += [f"The start page {url} is refused: {why}." for url in start if (why := crawl.refusal(url))]
    problems += [
        f"The proxy for {host.name} cannot work: https pages cannot be fetched through an https:// proxy. "
        "Give its http:// address; those pages stay encrypted."
        for host in project.settings.host
        if host.proxy.lower().startswith("https:") and not host.name.startswith("http://")
    ]
    yield from [(Level.ERROR, problem) for problem in problems] or [(Level.OK, "bingo.toml is valid.")]
    yield from ((Level.WARNING, clash) for clash in spelling.clashes(project.tree.topics))
    if crawl.allow_private_addresses and not crawl.allowed_hosts:
        yield Level.WARNING, "Any page may lead the crawl into your network. Set crawl.allowed_hosts."
    if project.settings.has_secrets and (project.folder / "bingo.toml").stat().st_mode & stat.S_IROTH:
        advice = "Run `chmod o-r bingo.toml`."
        yield Level.WARNING, f"bingo.toml holds credentials, and all users may read it. {advice}"


def _database(project: Project) -> _Notes:
    if isinstance(store := project.store, BlankStore):
        level = Level.ERROR if store.is_emptied else Level.WARNING
        yield level, f"{store.reason} The first crawl creates it."
        return
    with project.store.snapshot() as db:
        faults, pages = list(integrity.faults(db)), documents.count(db)
    errors = [(Level.ERROR, f"{fault}.") for fault in faults]
    yield from errors or [(Level.OK, f"{project.store.name} is whole, with {pages} pages.")]
    TopicClassifier.latest(project)  # raises if the model is damaged
    if (free := shutil.disk_usage(project.folder).free // 2**20) < _LOW_MEGABYTES:
        yield Level.WARNING, f"Only {free} MB are free on the project's disk. `bingo prune` makes room."


def _wordnet(project: Project) -> _Notes:
    if project.settings.language != "english":
        yield Level.OK, "A German project does not use it."
    elif project.wordnet is None:
        yield Level.WARNING, "It is missing, which weakens focus and queries. Run `bingo ontology fetch`."
    elif project.wordnet.describe("entity"):
        yield Level.OK, f"It is in {project.wordnet.path}."
    else:
        yield Level.ERROR, f"{project.wordnet.path} is damaged. Delete it, and run `bingo ontology fetch`."


def _browser(project: Project) -> _Notes:
    if project.settings.crawl.render == "never":
        yield Level.OK, f"None is used, since {TURNED_OFF}."
        return
    try:
        found = try_chromium()
    except NoBrowserError as error:
        yield Level.WARNING, f"Pages that need JavaScript stay empty: {error}."
        return
    yield Level.OK, f"Chromium {found.version} is at {found.path}."
    if not found.has_sandbox:
        cure = "Crawl as another user than root, on a system that allows user namespaces."
        yield Level.WARNING, f"Chromium's sandbox cannot run, so pages' scripts run without it. {cure}"


def _examples(project: Project) -> _Notes:
    found = examples.read_examples(project)
    given = [one for one in found.given if not one.problem]
    for path in examples.topics_without_examples(project, found.given):
        yield Level.ERROR, f"The topic {path} has no examples, and crawls leave it out."
    for one in (one for one in found.given if one.problem):
        yield Level.WARNING if one.in_folder else Level.ERROR, one.problem_message
    unusable = _unusable(project, found)
    for url, reason in unusable.items():
        yield Level.WARNING, f"The example {url} is of no use: {reason}."
    with project.store.transaction() as db:
        yield from ((Level.WARNING, warning) for warning in gone_examples(db))
    usable = [one.topic for one in given if one.positive and one.url not in unusable]
    for topic in project.settings.topic:
        if topic.examples and (count := usable.count(topic.path)) < _FEW_EXAMPLES:
            yield Level.WARNING, f"{topic.path} has {count} usable examples. Give it about ten."
    yield Level.OK, f"{len(usable)} examples teach {len(project.tree.topics)} topics."


def _unusable(project: Project, found: examples.Examples) -> dict[str, str]:
    """Why examples are unusable, by URL. Web pages are checked against what earlier runs found."""
    reasons = {url: f"it is {page.barrier}" for url, page in found.files.items() if page.barrier}
    urls = {url_key(one.url): one.url for one in found.given if is_web(one.url)}
    with project.store.transaction() as db:
        entries = frontier.load(db, urls)
        pages = documents.load(db, [entry.redirect_id or id_ for id_, entry in entries.items()])
    for id_, url in urls.items():
        entry = entries.get(id_)
        page = pages.get(entry.redirect_id or id_) if entry else None
        if page and page.barrier:
            reasons[url] = f"it is {page.barrier}"
        elif not page and (refusal := project.settings.crawl.refusal(url)):
            reasons[url] = refusal
        elif not page and entry and entry.state in (UrlState.FAILED, UrlState.POSTPONED, UrlState.REFUSED):
            reasons[url] = entry.outcome or entry.state
    return reasons
