"""When a run is worth a warning, and when it counts as a success."""

import pytest

from bingo.extract.barriers import LOGIN
from bingo.model.frontier_entry import FrontierEntry
from bingo.operations.metrics import metrics
from bingo.operations.status import status
from bingo.project import Project
from bingo.run.progress import EndReason
from bingo.store.crawl import frontier, log, runs
from bingo.store.crawl.log import LogLine, ReachedBy, Result
from tests.projects import configure


@pytest.fixture
def project(tmp_path):
    opened = Project(configure(tmp_path, [], {}))
    yield opened
    opened.store.close()


def store_run(project, outcome=EndReason.BUDGET, requests=None, *, filed=0, failed=0, locked=0):
    """Stores a run on one host, and returns its warnings."""
    fates = [(Result.FILED, None)] * filed + [(Result.FAILED, "no answer")] * failed
    fates += [(Result.FETCHED, LOGIN)] * locked
    with project.store.transaction() as db:
        run = runs.start(db, {})
        lines = [LogLine(f"http://a.test/{run}/{n}", ReachedBy.LINK, *fate) for n, fate in enumerate(fates)]
        frontier.add(db, [FrontierEntry(line.url) for line in lines])
        log.add(db, lines)
        runs.note(db, run, None, requests or len(lines))
        runs.end(db, run, outcome)
    return status(project).warnings


def test_many_failures_are_a_warning_only_when_they_are_new(project):
    store_run(project, filed=30)
    assert store_run(project, filed=20, failed=10) == [
        "33% of the URLs failed, against 0% in the run before."
    ]
    assert store_run(project, filed=18, failed=12) == []


def test_a_host_is_named_only_when_most_of_its_urls_are_affected(project):
    assert store_run(project, filed=5, locked=5) == []
    assert store_run(project, filed=4, locked=5)[0].startswith("5 pages of a.test lie behind a login")
    assert store_run(project, filed=5, failed=5) == []
    assert store_run(project, filed=4, failed=5) == [
        "a.test gave 5 filed pages in the run before, and now 5 of its 9 URLs were not fetched: no answer."
    ]


def test_a_slow_run_is_a_warning_only_when_its_time_ran_out(project):
    store_run(project, requests=100_000, filed=1)
    assert store_run(project, EndReason.BUDGET, 1000, filed=1) == []
    assert store_run(project, EndReason.TIME, 2, filed=1) == [
        "Time was up after 2 requests; the run before made 1000, faster."
    ]


@pytest.mark.parametrize(
    ("outcome", "value"), [(EndReason.TIME, 1), (EndReason.STOPPED, 0), ("failed: no", 0)]
)
def test_only_a_planned_end_is_a_success(project, outcome, value):
    store_run(project, outcome, filed=1)
    assert f"\nbingo_run_success {value}.0\n" in metrics(status(project))
