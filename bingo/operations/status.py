"""The statistics of the project and of its latest run."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from math import ceil

from bingo.model.document import DocumentKind
from bingo.model.frontier_entry import UrlState
from bingo.operations.warnings import warnings
from bingo.portals import reports
from bingo.project import Project
from bingo.settings import Settings
from bingo.store import Db
from bingo.store.content import directory, privacy
from bingo.store.crawl import frontier, host_reports, hosts, log, runs
from bingo.store.crawl.host_reports import HostInRun
from bingo.store.crawl.log import Result
from bingo.store.crawl.runs import Run
from classifiers.tree import within

_RUNS = 5
_INTERVALS = 10
_PROBLEMS = 5
_HOSTS = 10
_NOT_FETCHED = (UrlState.REFUSED, UrlState.POSTPONED, UrlState.FAILED)


@dataclass(frozen=True)
class TopicCount:
    """What is filed under a topic itself, without those below it."""

    topic: str
    pages: int
    records: int
    new_pages: int
    new_records: int
    harvest_rate: Sequence[float]  # pages filed per request, in up to ten equal intervals of the run


@dataclass(frozen=True)
class Status:
    runs: Sequence[Run]  # the latest first
    topics: Sequence[TopicCount]
    urls: Mapping[UrlState, int]
    problems: Mapping[str, int]  # the commonest reasons why URLs were not fetched
    portals: Sequence[reports.Summary]
    results: Mapping[Result, int]  # of the latest run's URLs
    bytes: int  # fetched in the latest run
    hosts: Sequence[HostInRun]  # the busiest of the latest run
    put_off: Mapping[str, str]  # some of the suspended hosts, each with the reason
    warnings: Sequence[str]
    private: Mapping[str, int]  # filed documents hidden from readers, by host; "file:" for example files


def status(project: Project) -> Status:
    portals = reports.summaries(project, reports.look_up(project))
    with project.store.transaction() as db:
        latest = runs.latest(db, _RUNS)
        last, earlier = [*latest, None, None][:2]
        visited = host_reports.in_run(db, last) if last else []
        by_state = frontier.count_by_state(db)
        counts = _count(db, project.tree.topics, last)
        return Status(
            runs=latest,
            topics=counts,
            urls={state: by_state.get(state, 0) for state in UrlState},
            problems=frontier.commonest_outcomes(db, _NOT_FETCHED, _PROBLEMS),
            portals=portals,
            results=log.results(db, last) if last else {},
            bytes=log.volume(db, last) if last else 0,
            hosts=visited[:_HOSTS],
            put_off=hosts.reasons(db, _HOSTS),
            warnings=[*warnings(db, last, visited, earlier), *_unmet_rules(project.settings, counts)]
            if last
            else [],
            private=privacy.count_hidden(db),
        )


def _unmet_rules(settings: Settings, counts: Sequence[TopicCount]) -> Iterator[str]:
    for topic in settings.rules.topics:
        if not any(count.pages or count.records for count in counts if within(count.topic, topic)):
            yield f"Nothing is filed under {topic} so far. Compare its urls with those in `bingo log`."


def _count(db: Db, topics: Sequence[str], run: Run | None) -> list[TopicCount]:
    kinds = (DocumentKind.PAGE, DocumentKind.RECORD)
    totals = [directory.count_by_topic(db, kind) for kind in kinds]
    new = [directory.count_by_topic(db, kind, run.id) if run else {} for kind in kinds]
    rates = _harvest_rates(db, topics, run) if run and run.requests else {}
    counts = []
    for topic in topics:
        pages, records, new_pages, new_records = (column.get(topic, 0) for column in [*totals, *new])
        counts.append(TopicCount(topic, pages, records, new_pages, new_records, rates.get(topic, [])))
    return counts


def _harvest_rates(db: Db, topics: Sequence[str], run: Run) -> dict[str, list[float]]:
    width = ceil(run.requests / _INTERVALS)
    sizes = [min(width, run.requests - start) for start in range(0, run.requests, width)]
    filed = directory.harvest(db, run.id, width)
    return {
        t: [round(filed.get(t, {}).get(at, 0) / size, 3) for at, size in enumerate(sizes)] for t in topics
    }
