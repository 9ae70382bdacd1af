"""The start of a run: examples and start pages are read, and a model is made ready."""

import asyncio
import logging
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from urllib.parse import urljoin

from bingo.crawl.batch_writer import BatchWriter
from bingo.crawl.revisits.rereading import really_differs
from bingo.crawl.visits import PageListener, Visit, visit_now
from bingo.errors import BingoError, BusyError, InputError
from bingo.extract.barriers import NO_TEXT
from bingo.extract.listings import LISTING
from bingo.fetch.http import HttpFetcher
from bingo.ingest.incoming import Incoming, as_stored, followable
from bingo.ingest.links import follow
from bingo.ingest.refiling import current_classifier
from bingo.learning import examples
from bingo.learning.classifier import TopicClassifier, Verdict
from bingo.learning.example_sync import notice_ids, sync_examples
from bingo.learning.examples import Examples, read_examples
from bingo.learning.thread import in_training_thread
from bingo.learning.training import stored_classifier
from bingo.model.document import StoredDocument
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
_MAX_NAMED = 5


@dataclass(frozen=True)
class Seeds:
    classifier: TopicClassifier
    fetched: int
    hosts: frozenset[str]  # of the examples and the start pages


class SeedLoader:
    """Pages that an earlier run has fetched are taken from the store. `on_pages` sees the others."""

    def __init__(
        self,
        project: Project,
        fetcher: HttpFetcher,
        run_id: int | None = None,
        on_pages: PageListener | None = None,
    ) -> None:
        self._project, self._fetcher, self._run_id, self._on_pages = project, fetcher, run_id, on_pages
        self._writer = BatchWriter(project, fetcher.gates.robots, run_id)

    async def load(self, start: Sequence[str] = ()) -> Seeds:
        project, run_id = self._project, self._run_id
        found = await asyncio.to_thread(read_examples, project)
        without_examples = examples.topics_without_examples(project, found.given)
        project.store.retry_transaction(lambda db: store_files(db, project, found, run_id))
        start = list(map(project.settings.url_secrets.redact, start))
        leading = [one.url for one in found.given if one.positive and is_web(one.url)]
        ruled = _rule_starts(project, [*leading, *start]) if run_id else []
        visits = await self.fetch_examples(found, start)
        visits += await self._fetch(_unfetched(project, list(map(FrontierEntry, ruled))))
        leading += ruled
        if run_id:
            visits += await self._fetch(_above(project, leading)[: self._fetcher.gates.budget.left // 4])
        apply_examples(project, found)
        classifier = await in_training_thread(current_classifier, project)
        _report_gaps(classifier, found, without_examples, run_id)
        landed = [one.document.url for one in visits if one.document]
        return Seeds(classifier, len(visits), frozenset(map(host_of, [*leading, *start, *landed])) - {""})

    async def fetch_examples(self, found: Examples, start: Sequence[str] = ()) -> list[Visit]:
        """Those that are not stored yet. They are not filed."""
        seeds = {url: FrontierEntry(url) for url in start}
        seeds |= {one.url: FrontierEntry(one.url, Source.EXAMPLE) for one in found.given}
        pages = [entry for entry in seeds.values() if is_web(entry.url)]
        visits = await self._fetch(_unfetched(self._project, pages))
        _report(self._project, pages, visits)
        return visits

    async def _fetch(self, entries: Sequence[FrontierEntry]) -> list[Visit]:
        """Commits a few at a time."""
        tasks = [asyncio.create_task(visit_now(self._fetcher, entry)) for entry in entries]
        done: list[Visit] = []
        try:
            for start in range(0, len(tasks), _BATCH):
                visits = await asyncio.gather(*tasks[start : start + _BATCH])
                if self._on_pages:
                    self._on_pages(visit.document for visit in visits if visit.document)
                self._writer.write(visits, None)
                done += visits
        finally:
            for task in tasks:
                task.cancel()
        return done


async def ready_classifier(project: Project, fetcher: HttpFetcher) -> TopicClassifier:
    """A model that knows today's examples. While a crawl runs, it is the crawl's."""
    try:
        with project.lock():
            return (await SeedLoader(project, fetcher).load()).classifier
    except BusyError:
        if classifier := stored_classifier(project):
            return classifier
        raise


def apply_examples(project: Project, found: Examples) -> None:
    synced = project.store.retry_transaction(lambda db: sync_examples(db, project, found))
    if synced.erased:
        erasure.scrub(project.store)
    for warning in synced.warnings:
        log.warning("%s", warning)


def stored_seeds(project: Project, classifier: TopicClassifier | None) -> Seeds:
    """For a worker, which takes the examples and the model as they are in the store."""
    topics = set(project.tree.topics)
    if not (classifier and set(classifier.model.topics) <= topics <= set(classifier.topic_ids)):
        raise InputError("The database has no model of these topics. Run `bingo crawl` once in the project.")
    given = (url for topic in project.settings.topic for url in topic.examples)
    start = [*project.settings.crawl.start, *project.settings.rules.start_pages()]
    return Seeds(classifier, 0, frozenset(map(host_of, [*given, *start])) - {""})


def _rule_starts(project: Project, given: Sequence[str]) -> list[str]:
    """A rule's folder, on a host that has no example or start page. It is no fault if it does not exist."""
    hosts, settings = set(map(host_of, given)), project.settings
    urls = settings.rules.start_pages()
    return [url for url in urls if host_of(url) not in hosts and not settings.crawl.refusal(url)]


def _above(project: Project, urls: Sequence[str]) -> list[FrontierEntry]:
    """The folders above the examples, if the examples have few links, as PDFs do."""
    above = {url: FrontierEntry(url, referrer_id=url_key(one)) for one in urls for url in _folders_above(one)}
    with project.store.transaction() as db:
        if len(frontier.best(db, FrontierFilter(), _THIN)) >= _THIN:
            return []
        known = frontier.load(db, [entry.id for entry in above.values()])
    untried = [entry for entry in above.values() if known.get(entry.id, entry).state is UrlState.QUEUED]
    return sorted(untried, key=lambda entry: -entry.url.count("/"))


def _folders_above(url: str) -> list[str]:
    """The two nearest folders, and the home page."""
    parent = urljoin(url, ".." if url.endswith("/") else ".")
    return [parent, urljoin(parent, ".."), urljoin(url, "/")]


def _unfetched(project: Project, seeds: Sequence[FrontierEntry]) -> list[FrontierEntry]:
    """Includes examples that came as a barrier or a notice, since no revisit runs without a model."""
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


def store_files(db: Db, project: Project, found: Examples, run_id: int | None = None) -> None:
    files = [Incoming(as_stored(one, Source.EXAMPLE), followable(one)) for one in found.files.values()]
    before = documents.load(db, [file.stored.id for file in files])
    changed = [one for one in files if before.get(one.stored.id) != one.stored]
    documents.save(db, [file.stored for file in changed], run_id)
    documents.note_changes(
        db, [one.stored for one in changed if _is_edited(before.get(one.stored.id), one.stored)]
    )
    follow(db, project.settings.crawl, changed, [Verdict([], {})] * len(changed))


def _is_edited(old: StoredDocument | None, new: StoredDocument) -> bool:
    return old is not None and (old.reader_version == new.reader_version or really_differs(old, new))


def _report(project: Project, pages: Sequence[FrontierEntry], visits: Sequence[Visit]) -> None:
    """Name the seeds that failed. If all did, and nothing else leads anywhere, that ends the run."""
    failed = [one.entry for one in visits if not one.document]
    if failed and len(failed) == len(pages):
        with project.store.transaction() as db:
            stranded = UrlState.FETCHED not in frontier.count_by_state(db)
        if stranded:
            others = f" The other {len(failed) - 1} failed too." if len(failed) > 1 else ""
            first = f"{failed[0].url}: {failed[0].outcome}"
            raise BingoError(f"No page to start from could be fetched. {first}.{others}")
    for entry in failed:
        role = "example" if entry.source is Source.EXAMPLE else "start page"
        log.warning("The %s %s was not fetched: %s.", role, entry.url, entry.outcome)


def _report_gaps(
    classifier: TopicClassifier, found: Examples, without_examples: Collection[str], run_id: int | None
) -> None:
    """What the user has to fix is also stored as the run's warnings, since nobody may read the output."""
    project = classifier.project
    if project.settings.language == "english" and not project.wordnet:
        log.warning("WordNet is missing, which weakens focus and queries. Run `bingo ontology fetch`.")
    left_out = [
        f"The topic {topic} is left out, since "
        + ("it has no examples." if topic in without_examples else "none of its examples could be used.")
        for topic in project.tree.topics
        if topic not in (*classifier.model.topics, *classifier.rules.topics) and project.tree.is_leaf(topic)
    ]
    for warning in (*left_out, *spelling.clashes(project.tree.topics)):
        log.warning("%s", warning)
    unread = [one.problem_message for one in found.given if one.problem and not one.in_folder]
    if run_id and (warnings := [*unread[:_MAX_NAMED], *left_out[:_MAX_NAMED]]):
        project.store.retry_transaction(lambda db: runs.warn(db, run_id, warnings))
