import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Annotated

import typer

from bingo.cli.options import CWD, JsonOption, MaxPagesOption, MaxTimeOption, ProjectOption
from bingo.cli.output import console, print_json, print_table, say, warn
from bingo.cli.status import print_counts, status_row

if TYPE_CHECKING:
    from bingo.operations.status import Status
    from bingo.project import Project
    from bingo.run.progress import Progress

_SECONDS_PER_LINE = 60


def crawl(
    max_pages: MaxPagesOption = None,
    max_time: MaxTimeOption = None,
    workers: Annotated[int, typer.Option(min=1, max=64, metavar="N", help="Processes to use.")] = 1,
    join: Annotated[bool, typer.Option("--join", help="Be one more worker of the crawl that runs.")] = False,
    json: JsonOption = False,
    project: ProjectOption = CWD,
) -> None:
    """Learn the topics, follow links, query portals and file what fits. A later run goes on from there."""
    from bingo.learning.thread import exit_if_training
    from bingo.project import Project
    from bingo.run.progress import EndReason
    from bingo.settings import typed_seconds

    typed_seconds("--max-time", max_time or "1s")
    if join:
        _join(Project.for_worker(project))
        exit_if_training()
        return
    summary = run(Project(project), max_pages, max_time, workers)
    if json:
        facts = status_row(summary)
        print_json([facts.pop("runs")[0] | facts])
    else:
        print_summary(summary)
    for warning in summary.warnings:
        warn(f"Warning: {warning}")
    if summary.runs[0].outcome == EndReason.EXHAUSTED:
        warn(_empty_frontier_advice(summary))
    exit_if_training()


def _empty_frontier_advice(summary: "Status") -> str:
    from bingo.model.frontier_entry import UrlState

    details = "".join(f"\n  {count} not fetched: {reason}" for reason, count in summary.problems.items())
    details += "".join(f"\n  {host} waits: {reason}" for host, reason in summary.put_off.items())
    beyond = " raise crawl.max_tunnel, max_depth or max_host_pages," if summary.urls[UrlState.QUEUED] else ""
    return (
        f"The frontier is empty. To go further, add examples or crawl.start pages with links,{beyond} "
        f"or register a search engine with `bingo portal add URL`.{details}"
    )


def run(
    project: "Project", max_pages: int | None = None, max_time: str | None = None, workers: int = 1
) -> "Status":
    from bingo.operations.status import status
    from bingo.run.processes import WorkerProcesses
    from spiders.runner import run_spider

    # SQLite has one writer, so there the further processes only read pages.
    joining = workers - 1 if workers > 1 and project.store.is_shared else 0
    with show_progress() as show, WorkerProcesses(project, joining) as processes:

        def report(progress: "Progress") -> None:
            processes.start()  # the first report comes once there is a run to join
            show(progress)

        limits = {"max_pages": max_pages, "max_time": max_time}
        run_spider("bingo", project=project, readers=workers - 1 - joining, report=report, **limits)
    return status(project)


def _join(project: "Project") -> None:
    from bingo.run.session import WorkerMode
    from spiders.runner import run_spider

    run_spider("worker", project=project, mode=WorkerMode.JOIN)


def print_summary(summary: "Status") -> None:
    last = summary.runs[0]
    say(f"Run {last.id}: {last.requests} requests in {last.seconds:.0f} s; {last.outcome}.\n")
    rows = [(one.topic, one.new_pages, one.new_records, one.pages, one.records) for one in summary.topics]
    print_table(["Topic", "New pages", "New records", "Pages", "Records"], rows)
    print_counts(summary)


@contextmanager
def show_progress() -> Iterator[Callable[["Progress"], None]]:
    """A progress bar on a terminal. Otherwise, a plain line for each phase and each minute."""
    if not sys.stderr.isatty():
        yield _ProgressLines()
        return
    from rich import progress as bars

    columns = (bars.BarColumn(20), bars.TimeElapsedColumn(), bars.TextColumn("{task.description}"))
    bar = bars.Progress(*columns, console=console(stderr=True), transient=True)
    task = bar.add_task("")

    def show(now: "Progress") -> None:
        bar.update(task, description=str(now), completed=now.steps[0], total=now.steps[1] + 1)
        bar.start()  # no sooner, since an upgrade of the database has a bar of its own

    try:
        yield show
    finally:
        bar.stop()


class _ProgressLines:
    def __init__(self) -> None:
        self._stage = ""
        self._shown_at = 0.0

    def __call__(self, progress: "Progress") -> None:
        if progress.stage != self._stage or time.monotonic() - self._shown_at >= _SECONDS_PER_LINE:
            self._stage, self._shown_at = progress.stage, time.monotonic()
            warn(f"{time.strftime('%Y-%m-%d %H:%M:%S')} {progress}")
