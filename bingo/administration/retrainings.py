"""Retraining in two steps: a dry run shows what would move, and accepting it makes those very moves."""

import json
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from bingo.administration.crawls import Crawls, check_ready
from bingo.administration.jobs import Job, tail
from bingo.errors import InputError
from bingo.learning.examples import given_examples
from bingo.model.document import DocumentKind
from bingo.project import Project
from bingo.store.content import documents, models, rejections, topics
from bingo.store.content.topics import Origin
from bingo.store.crawl import runs
from bingo.tuning.retraining import Move

DRY_RUN = "dry-run"
RETRAINING = "retraining"


@dataclass(frozen=True)
class Attempt:
    is_dry_run: bool
    is_running: bool
    problem: str | None
    warnings: list[str]
    moves: list[Move]
    is_current: bool  # nothing that it was learned from has changed since


class Retrainings:
    def __init__(self, crawls: Crawls) -> None:
        self._crawls = crawls
        self._job: Job | None = None
        self._inputs: object = None

    def latest(self, project: Project) -> Attempt | None:
        if (job := self._job) is None:
            return None
        if job.is_running or job.problem:
            return Attempt(job.name == DRY_RUN, job.is_running, job.problem, [], [], is_current=True)
        rows = map(json.loads, job.output)
        moves = [Move(row.pop("from"), row.pop("to"), **row) for row in rows]
        return Attempt(
            job.name == DRY_RUN, False, None, tail(job.log), moves, _inputs(project) == self._inputs
        )

    def start(self, project: Project) -> None:
        check_ready(project)
        self._launch(project, DRY_RUN, ["--dry-run"])

    def accept(self, project: Project) -> None:
        tried = self.latest(project)
        if not (tried and tried.is_dry_run) or tried.is_running or tried.problem:
            raise InputError("There is no finished dry run to accept.")
        if not tried.is_current:
            raise InputError("The topics, corrections or pages have changed since this dry run. Try again.")
        self._launch(project, RETRAINING, [])

    def _launch(self, project: Project, name: str, options: list[str]) -> None:
        self._crawls.check_idle(project)
        grounds = _inputs(project)
        self._job = self._crawls.jobs.start(name, ["retrain", "--json", *options])
        self._inputs = grounds


def _inputs(project: Project) -> object:
    """All that could change a retraining's outcome, and that a dry run itself leaves alone."""
    with project.store.transaction() as db:
        corrections = topics.labels(db, [Origin.CORRECTION])
        return (
            project.settings,
            [one for one in corrections if one.topic in project.tree.topics],
            [run.id for run in runs.latest(db, 1)],
            models.latest(db),
            documents.count(db, DocumentKind.RECORD),
            rejections.ids(db),
            [_stamp(one.path) for one in given_examples(project) if one.path],
        )


def _stamp(file: Path) -> object:
    with suppress(OSError):
        return file, file.stat().st_mtime_ns
    return None
