"""The start of a run: examples and start pages are read, and a model is made ready."""

import asyncio
import logging
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from urllib.parse import urljoin

from bingo.crawl.batch_writer import BatchWriter
from bingo.crawl.visits import Meeting, Visit, visit
from bingo.errors import BingoError, BusyError, InputError
from bingo.extract.barriers import NO_TEXT
from bingo.extract.listings import LISTING
from bingo.fetch.http import Web
from bingo.ingest.links import Incoming, follow
from bingo.ingest.refiling import current_classifier
from bingo.learning import examples
from bingo.learning.classifier import TopicClassifier, Verdict
from bingo.learning.example_sync import notice_ids, sync_examples
from bingo.learning.examples import Examples, read_examples
from bingo.learning.thread import in_training_thread
from bingo.learning.training import stored_classifier
from bingo.model.frontier_entry import FrontierEntry, Source, UrlState
from bingo.model.urls import host_of, is_web, url_key
from bingo.project import Project
from bingo.settings import spelling
from bingo.store import Db
from bingo.store.content import documents, erasure
from bingo.store.crawl import frontier, runs
from bingo.store.crawl.frontier import FrontierFilter

log = logging.getLogger(__name__)

_THIN = 30
_BATCH = 10
_MOST_NAMED = 5


@dataclass(frozen=True)
class Seeds:
    classifier: TopicClassifier
    fetched: int
    hosts: frozenset[str]  # of the examples and the start pages


async def ready_classifier(web: Web) -> TopicClassifier:
    """A model that knows today's examples. While a crawl runs, it is the crawl's."""
    try:
        with web.project.lock():
            return (await load_seeds(web)).classifier
    except BusyError:
        if classifier := stored_classifier(web.project):
            return classifier
        raise


async def load_seeds(
    web: Web, run_id: int | None = None, start: Sequence[str] = (), meet: Meeting | None = None
) -> Seeds:
    """Pages that were fetched in an earlier run are taken from the store. `meet` sees the others."""
    project, intake = web.project, BatchWriter(web, run_id)
    found = await asyncio.to_thread(read_examples, project)
    untaught = examples.untaught_topics(project, found.given)
    project.store.retry_transaction(lambda db: store_files(db, project, found, run_id))
    start = list(map(project.settings.url_secrets.redact, start))
    visits = await fetch_examples(web, found, start, meet, intake)
    leading = [one.url for one in found.given if one.positive and is_web(one.url)]
    if run_id:
        visits += await _fetch(web, intake, _above(web, leading), meet)
    apply_examples(project, found)
    classifier = await in_training_thread(current_classifier, project)
    _report_gaps(classifier, found, untaught, run_id)
    landed = [one.document.url for one in visits if one.document]
    return Seeds(classifier, len(visits), frozenset(map(host_of, [*leading, *start, *landed])) - {""})


async def fetch_examples(
    web: Web,
    found: Examples,
    start: Sequence[str] = (),
    meet: Meeting | None = None,
    intake: BatchWriter | None = None,
) -> list[Visit]:
    """Those that are not stored yet. They are not filed."""
    seeds = {url: FrontierEntry(url) for url in start} | {
        one.url: FrontierEntry(one.url, Source.EXAMPLE) for one in found.given
    }
    pages = [entry for entry in seeds.values() if is_web(entry.url)]
    visits = await _fetch(web, intake or BatchWriter(web, None), _unfetched(web.project, pages), meet)
    _report(web.project, pages, visits)
    return visits


def apply_examples(project: Project, found: Examples) -> None:
    enrolment = project.store.retry_transaction(lambda db: sync_examples(db, project, found))
    if enrolment.erased:
        erasure.scrub(project.store)
    for warning in enrolment.warnings:
        log.warning("%s", warning)


def stored_seeds(project: Project, classifier: TopicClassifier | None) -> Seeds:
    """For a worker, which takes the examples and the model as they are in the store."""
    if classifier is None or not set(classifier.model.topics) <= set(project.tree.topics) <= set(
        classifier.topic_ids
    ):
        raise InputError("The database has no model of these topics. Run `bingo crawl` once in the project.")
    given = (url for topic in project.settings.topic for url in topic.examples)
    return Seeds(classifier, 0, frozenset(map(host_of, [*given, *project.settings.crawl.start])) - {""})


def _above(web: Web, urls: Sequence[str]) -> list[FrontierEntry]:
    """Where the frontier is thin, as it is after PDFs, start also from the folders above the examples."""
    project = web.project
    above = {
        url: FrontierEntry(url, referrer_id=url_key(below)) for below in urls for url in _folders_above(below)
    }
    with project.store.transaction() as db:
        if len(frontier.best(db, FrontierFilter(), _THIN)) >= _THIN:
            return []
        known = frontier.load(db, [entry.id for entry in above.values()])
    untried = [entry for entry in above.values() if known.get(entry.id, entry).state is UrlState.QUEUED]
    return sorted(untried, key=lambda entry: -entry.url.count("/"))[: web.budget.left // 4]


def _folders_above(url: str) -> list[str]:
    """The two nearest folders, and the home page."""
    parent = urljoin(url, ".." if url.endswith("/") else ".")
    return [parent, urljoin(parent, ".."), urljoin(url, "/")]


def _unfetched(project: Project, seeds: Sequence[FrontierEntry]) -> list[FrontierEntry]:
    """With the examples that came as a barrier or a notice: without a model, no revisit would mend them."""
    with project.store.transaction() as db:
        known = frontier.load(db, [entry.id for entry in seeds])
        done = {
            id_: entry.redirect_id or id_
            for id_, entry in known.items()
            if entry.state in (UrlState.FETCHED, UrlState.REDIRECTED)
        }
        pages = documents.load(
            db, {done[one.id] for one in seeds if one.source is Source.EXAMPLE and one.id in done}
        )
    useless = notice_ids(pages.values()) | {
        id_ for id_, page in pages.items() if page.barrier not in (None, NO_TEXT, LISTING)
    }
    return [entry for entry in seeds if entry.id not in done or done[entry.id] in useless]


async def _fetch(
    web: Web, intake: BatchWriter, entries: Sequence[FrontierEntry], meet: Meeting | None
) -> list[Visit]:
    """Visit places, and commit them a few at a time."""
    tasks = [asyncio.create_task(visit(web, entry)) for entry in entries]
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


def store_files(db: Db, project: Project, found: Examples, run_id: int | None = None) -> None:
    findings = [
        Incoming.of(document, FrontierEntry(url, Source.EXAMPLE)) for url, document in found.files.items()
    ]
    before = documents.load(db, [finding.stored.id for finding in findings])
    changed = [one for one in findings if before.get(one.stored.id) != one.stored]
    documents.save(db, [finding.stored for finding in changed], run_id)
    documents.note_changes(db, [one.stored for one in changed if one.stored.id in before])
    follow(db, project.settings.crawl, changed, [Verdict([], {})] * len(changed))


def _report(project: Project, pages: Sequence[FrontierEntry], visits: Sequence[Visit]) -> None:
    """Name the seeds that failed. If all did, and nothing else leads anywhere, that ends the run."""
    failed = [one.entry for one in visits if not one.document]
    if failed and len(failed) == len(pages):
        with project.store.transaction() as db:
            stranded = UrlState.FETCHED not in frontier.count_by_state(db)
        if stranded:
            others = f" The other {len(failed) - 1} failed too." if len(failed) > 1 else ""
            raise BingoError(
                f"No page to start from could be fetched. {failed[0].url}: {failed[0].outcome}.{others}"
            )
    for entry in failed:
        role = "example" if entry.source is Source.EXAMPLE else "start page"
        log.warning("The %s %s was not fetched: %s.", role, entry.url, entry.outcome)


def _report_gaps(
    classifier: TopicClassifier, found: Examples, untaught: Collection[str], run_id: int | None
) -> None:
    """What the user has to mend is kept as the run's warnings too, for a night when nobody reads along."""
    project = classifier.project
    if project.settings.language == "english" and not project.wordnet:
        log.warning("WordNet is missing, which weakens focus and queries. Run `bingo ontology fetch`.")
    left_out = [
        f"The topic {topic} is left out, since "
        + ("it has no examples." if topic in untaught else "none of its examples could be used.")
        for topic in project.tree.topics
        if topic not in classifier.model.topics and project.tree.is_leaf(topic)
    ]
    for warning in (*left_out, *spelling.clashes(project.tree.topics)):
        log.warning("%s", warning)
    unread = [one.complaint for one in found.given if one.problem and not one.in_folder]
    if run_id and (warnings := [*unread[:_MOST_NAMED], *left_out[:_MOST_NAMED]]):
        project.store.retry_transaction(lambda db: runs.warn(db, run_id, warnings))
