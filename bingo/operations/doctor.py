"""Checks of all that a crawl depends on. They fetch nothing."""

import shutil
import stat
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path

from bingo.crawl.credentials import Credentials
from bingo.errors import BingoError
from bingo.learning import examples
from bingo.operations.warnings import gone_examples
from bingo.project import Project
from bingo.store import documents, frontier, integrity
from bingo.store.frontier import State
from bingo.urls import is_web, url_key

_FEW_EXAMPLES = 4
_LITTLE_ROOM = 2**30


class Level(StrEnum):
    OK = "ok"
    WARNING = "warning"
    ERROR = "error"


@dataclass(frozen=True)
class Finding:
    check: str
    level: Level
    message: str


_Notes = Iterator[tuple[Level, str]]


def examine(folder: Path) -> Iterator[Finding]:
    try:
        project = Project(folder)
    except BingoError as error:
        yield Finding("settings", Level.ERROR, error.with_tip)
        return
    checks: dict[str, Callable[[Project], _Notes]] = {
        "settings": _settings,
        "database": _database,
        "wordnet": _wordnet,
        "examples": _examples,
    }
    for name, check in checks.items():
        try:
            yield from (Finding(name, *note) for note in check(project))
        except BingoError as error:
            yield Finding(name, Level.ERROR, error.with_tip)


def _settings(project: Project) -> _Notes:
    crawl = project.settings.crawl
    Credentials(project)
    missing = [
        one for one in project.settings.portals.ontologies if not (is_web(one) or project.path(one).exists())
    ]
    problems = ["crawl.contact is empty."] * (not crawl.contact)
    problems += [f"The ontology {name} does not exist." for name in missing]
    problems += [
        f"The start page {url} is refused: {why}." for url in crawl.start if (why := crawl.refusal(url))
    ]
    yield from [(Level.ERROR, problem) for problem in problems] or [(Level.OK, "bingo.toml is valid.")]
    if crawl.allow_private_addresses and not crawl.allowed_hosts:
        yield Level.WARNING, "Any page may lead the crawl into your network. Set crawl.allowed_hosts."
    if project.settings.has_secrets and (project.folder / "bingo.toml").stat().st_mode & stat.S_IROTH:
        yield (
            Level.WARNING,
            "bingo.toml holds credentials, and all users may read it. Run `chmod o-r bingo.toml`.",
        )


def _database(project: Project) -> _Notes:
    with project.store.snapshot() as db:
        faults, pages = list(integrity.faults(db)), documents.count(db)
    yield from [(Level.ERROR, f"{fault}.") for fault in faults] or [
        (Level.OK, f"{project.store.name} is whole, with {pages} pages.")
    ]
    if (free := shutil.disk_usage(project.folder).free) < _LITTLE_ROOM:
        yield (
            Level.WARNING,
            f"Only {free // 2**20} MB are free on the project's disk. `bingo prune` makes room.",
        )


def _wordnet(project: Project) -> _Notes:
    if project.settings.language != "english":
        yield Level.OK, "A German project does not use it."
    elif project.wordnet is None:
        yield Level.WARNING, "It is missing, which weakens focus and queries. Run `bingo ontology fetch`."
    elif project.wordnet.describe("entity"):
        yield Level.OK, f"It is in {project.wordnet.path}."
    else:
        yield Level.ERROR, f"{project.wordnet.path} is damaged. Delete it, and run `bingo ontology fetch`."


def _examples(project: Project) -> _Notes:
    given = examples.given_examples(project)
    examples.check_topics(project, given)
    unusable = _unusable(project, given)
    for url, reason in unusable.items():
        yield Level.WARNING, f"The example {url} is of no use: {reason}."
    with project.store.transaction() as db:
        yield from ((Level.WARNING, warning) for warning in gone_examples(db))
    usable = [one.topic for one in given if one.positive and one.url not in unusable]
    for topic in project.settings.topic:
        if topic.examples and usable.count(topic.path) < _FEW_EXAMPLES:
            yield (
                Level.WARNING,
                f"{topic.path} has {usable.count(topic.path)} usable examples. Give it about ten.",
            )
    yield Level.OK, f"{len(usable)} examples teach {len(project.tree.topics)} topics."


def _unusable(project: Project, given: list[examples.Given]) -> dict[str, str]:
    """By the files, and by what earlier runs found of the URLs."""
    reasons = {
        url: f"it is {page.barrier}" for url, page in examples.read_files(given).items() if page.barrier
    }
    urls = {url_key(one.url): one.url for one in given if is_web(one.url)}
    with project.store.transaction() as db:
        places = frontier.places(db, urls)
        pages = documents.load(db, [place.redirect_id or id_ for id_, place in places.items()])
    for id_, url in urls.items():
        place = places.get(id_)
        page = pages.get(place.redirect_id or id_) if place else None
        if page and page.barrier:
            reasons[url] = f"it is {page.barrier}"
        elif not page and (refusal := project.settings.crawl.refusal(url)):
            reasons[url] = refusal
        elif not page and place and place.state in (State.FAILED, State.POSTPONED, State.REFUSED):
            reasons[url] = place.outcome or place.state
    return reasons
