"""Starting, pausing and stopping crawls. Pause and stop also reach crawls that were started elsewhere."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta
from enum import StrEnum

from bingo.administration.jobs import Jobs
from bingo.errors import BusyError, InputError
from bingo.learning import examples
from bingo.project import Project
from bingo.settings import typed_seconds
from bingo.store import now
from bingo.store.crawl import runs
from bingo.store.crawl.runs import Run, RunCommand

CRAWL = "crawl"

_HEARTBEAT_TIMEOUT = timedelta(seconds=5)  # a running crawl saves its progress each second


class CrawlState(StrEnum):
    IDLE = "idle"
    STARTING = "starting"
    RUNNING = "running"
    PAUSED = "paused"
    STOPPING = "stopping"


_BY_COMMAND = {
    RunCommand.RUN: CrawlState.RUNNING,
    RunCommand.PAUSE: CrawlState.PAUSED,
    RunCommand.STOP: CrawlState.STOPPING,
}


@dataclass(frozen=True)
class Activity:
    state: CrawlState
    run: Run | None  # the latest
    budget: int  # its request limit, as far as this process knows it
    problem: str | None  # why the crawl that was last started here has failed


class Crawls:
    def __init__(self, jobs: Jobs) -> None:
        self.jobs = jobs
        self._earlier_run = 0  # the id of the latest run when a crawl was last started here
        self._budget = 0

    def activity(self, project: Project) -> Activity:
        job = self.jobs.latest if self.jobs.latest and self.jobs.latest.name == CRAWL else None
        was_running = bool(job and job.is_running)  # read first: a job that has ended has saved its run
        with project.store.transaction() as db:
            run = runs.last(db)
        since = (run.id if run else 0) - self._earlier_run
        is_ours = job is not None and since == 1
        budget = self._budget if is_ours else run.settings["crawl"]["max_pages"] if run else 0
        if was_running and not since:
            return Activity(CrawlState.STARTING, run, budget, None)
        if run and not run.ended_at and (was_running or self._runs_elsewhere(project, run)):
            return Activity(_BY_COMMAND[run.command], run, budget, None)
        if was_running:
            return Activity(CrawlState.STOPPING, run, budget, None)
        return Activity(CrawlState.IDLE, run, budget, job.problem if job and since <= 1 else None)

    def start(self, project: Project, max_pages: int | None = None, max_time: str | None = None) -> None:
        check_ready(project)
        typed_seconds("The time", max_time or "1s")
        self._launch(project, ["crawl"], max_pages, [f"--max-time={max_time}"] if max_time else [])

    def harvest(
        self, project: Project, portal: str, max_pages: int | None = None, options: Sequence[str] = ()
    ) -> None:
        """A crawl that only queries one portal."""
        check_contact(project)
        self._launch(project, ["portal", "harvest", *options], max_pages, ["--", portal])

    def ask(self, project: Project, command: RunCommand) -> None:
        activity = self.activity(project)
        if activity.state is CrawlState.IDLE:
            raise BusyError("No crawl is running.")
        if activity.run is None or activity.state not in (CrawlState.RUNNING, CrawlState.PAUSED):
            raise BusyError(f"The crawl is {activity.state}. Give it a moment.")
        with project.store.transaction() as db:
            runs.send_command(db, activity.run.id, command)

    def check_idle(self, project: Project) -> Activity:
        activity = self.activity(project)
        if activity.state is not CrawlState.IDLE:
            raise BusyError(f"A crawl is {activity.state}. Wait for it to end, or stop it.")
        return activity

    def _launch(self, project: Project, command: list[str], max_pages: int | None, rest: list[str]) -> None:
        budget = project.settings.crawl.max_pages if max_pages is None else max_pages
        if budget < 1:
            raise InputError("A crawl needs at least one request.")
        run = self.check_idle(project).run
        self.jobs.start(CRAWL, [*command, f"--max-pages={budget}", "--json", *rest])
        self._earlier_run, self._budget = run.id if run else 0, budget

    def _runs_elsewhere(self, project: Project, run: Run) -> bool:
        """The lock is tried last, since holding it even briefly could make a starting crawl fail."""
        if now() - run.noted_at < _HEARTBEAT_TIMEOUT:
            return True
        if self.jobs.running:
            return False
        try:
            with project.lock():
                return False
        except BusyError:
            return True


def check_contact(project: Project) -> None:
    if not project.settings.crawl.contact:
        raise InputError("Nothing is fetched until the settings have a contact, where site owners reach you.")


def check_ready(project: Project) -> None:
    """Raise the errors that a crawl or a retraining would only report after starting."""
    check_contact(project)
    examples.topics_without_examples(project, examples.given_examples(project))
