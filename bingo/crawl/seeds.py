"""The start of a run: examples and start pages are read, and a model is made ready."""

import asyncio
import logging
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from urllib.parse import urljoin

from bingo.crawl.intake import Intake
from bingo.crawl.recording import Finding, follow
from bingo.crawl.rounds import training
from bingo.crawl.visits import Meeting, Visit, visit
from bingo.crawl.web import Web
from bingo.errors import BingoError, BusyError, InputError
from bingo.filing import Filer, Verdict
from bingo.learning import examples
from bingo.learning.learner import current_filer, stored_filer
from bingo.project import Project
from bingo.store import documents, frontier
from bingo.store.frontier import Place, Reach, Source, State
from bingo.urls import host_of, is_web, url_key

log = logging.getLogger(__name__)

_THIN = 30
_BATCH = 10


@dataclass(frozen=True)
class Seeding:
    filer: Filer
    fetched: int
    hosts: frozenset[str]  # of the examples and the start pages


async def ready_filer(web: Web) -> Filer:
    """A model that knows today's examples. While a crawl runs, it is the crawl's."""
    try:
        with web.project.lock():
            return (await sow(web)).filer
    except BusyError:
        if filer := stored_filer(web.project):
            return filer
        raise


async def sow(
    web: Web,
    run_id: int | None = None,
    start: Sequence[str] = (),
    meet: Meeting | None = None,
    filer_of: Callable[[Project], Filer] = current_filer,
) -> Seeding:
    """Pages that were fetched in an earlier run are taken from the store. `meet` sees the others."""
    project = web.project
    given = examples.given_examples(project)
    examples.check_topics(project, given)
    files = examples.read_files(given)
    seeds = {url: Place(url) for url in start} | {one.url: Place(one.url, Source.EXAMPLE) for one in given}
    pages = [place for place in seeds.values() if is_web(place.url)]
    intake = Intake(web, run_id)
    _store_files(project, run_id, [Finding.of(document, seeds[url]) for url, document in files.items()])
    visits = await _fetch(web, intake, _unfetched(project, pages), meet)
    _report(project, pages, visits)
    leading = [one.url for one in given if one.positive and is_web(one.url)]
    if run_id:
        visits += await _fetch(web, intake, _above(web, leading), meet)
    examples.enrol(project, given)
    filer = await training(filer_of, project)
    _report_gaps(filer)
    landed = [one.document.url for one in visits if one.document]
    return Seeding(filer, len(visits), frozenset(map(host_of, [*leading, *start, *landed])) - {""})


def sown(project: Project, filer: Filer | None) -> Seeding:
    """For a worker, which takes the examples and the model as they are in the store."""
    if filer is None or not set(filer.model.topics) <= set(project.tree.topics) <= set(filer.topic_ids):
        raise InputError("The database has no model of these topics. Run `bingo crawl` once in the project.")
    given = (url for topic in project.settings.topic for url in topic.examples)
    return Seeding(filer, 0, frozenset(map(host_of, [*given, *project.settings.crawl.start])) - {""})


def _above(web: Web, urls: Sequence[str]) -> list[Place]:
    """Where the frontier is thin, as it is after PDFs, start also from the folders above the examples."""
    project = web.project
    above = {url: Place(url, referrer_id=url_key(below)) for below in urls for url in _folders_above(below)}
    with project.store.transaction() as db:
        if len(frontier.best(db, Reach(), _THIN)) >= _THIN:
            return []
        known = frontier.places(db, [place.id for place in above.values()])
    untried = [place for place in above.values() if known.get(place.id, place).state is State.QUEUED]
    return sorted(untried, key=lambda place: -place.url.count("/"))[: web.budget.left // 4]


def _folders_above(url: str) -> list[str]:
    """The two nearest folders, and the home page."""
    parent = urljoin(url, ".." if url.endswith("/") else ".")
    return [parent, urljoin(parent, ".."), urljoin(url, "/")]


def _unfetched(project: Project, seeds: Sequence[Place]) -> list[Place]:
    with project.store.transaction() as db:
        known = frontier.places(db, [place.id for place in seeds])
    done = {id_ for id_, place in known.items() if place.state in (State.FETCHED, State.REDIRECTED)}
    return [place for place in seeds if place.id not in done]


async def _fetch(web: Web, intake: Intake, places: Sequence[Place], meet: Meeting | None) -> list[Visit]:
    """Visit places, and commit them a few at a time."""
    tasks = [asyncio.create_task(visit(web, place)) for place in places]
    done: list[Visit] = []
    try:
        for start in range(0, len(tasks), _BATCH):
            visits = await asyncio.gather(*tasks[start : start + _BATCH])
            if meet:
                meet(visits)
            intake.take(visits, None)
            done += visits
    finally:
        for task in tasks:
            task.cancel()
    return done


def _store_files(project: Project, run_id: int | None, findings: Sequence[Finding]) -> None:
    with project.store.transaction() as db:
        before = documents.load(db, [finding.stored.id for finding in findings])
        changed = [one for one in findings if before.get(one.stored.id) != one.stored]
        documents.save(db, [finding.stored for finding in changed], run_id)
        documents.note_changes(db, [one.stored for one in changed if one.stored.id in before])
        follow(db, project.settings.crawl, changed, [Verdict([], {})] * len(changed))


def _report(project: Project, pages: Sequence[Place], visits: Sequence[Visit]) -> None:
    """Name the seeds that failed. If all did, and nothing else leads anywhere, that ends the run."""
    failed = [one.place for one in visits if not one.document]
    if failed and len(failed) == len(pages):
        with project.store.transaction() as db:
            stranded = State.FETCHED not in frontier.count_by_state(db)
        if stranded:
            others = f" The other {len(failed) - 1} failed too." if len(failed) > 1 else ""
            raise BingoError(
                f"No page to start from could be fetched. {failed[0].url}: {failed[0].outcome}.{others}"
            )
    for place in failed:
        role = "example" if place.source is Source.EXAMPLE else "start page"
        log.warning("The %s %s was not fetched: %s.", role, place.url, place.outcome)


def _report_gaps(filer: Filer) -> None:
    project = filer.project
    if project.settings.language == "english" and not project.wordnet:
        log.warning("WordNet is missing, which weakens focus and queries. Run `bingo ontology fetch`.")
    for topic in project.tree.topics:
        if topic not in filer.model.topics and project.tree.is_leaf(topic):
            log.warning("The topic %s is left out, since none of its examples could be used.", topic)
