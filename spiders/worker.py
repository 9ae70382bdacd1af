"""The spider that Scrapyd runs, on any number of machines."""

import os
from pathlib import Path

from bingo.errors import InputError
from bingo.project import Project
from bingo.run.processes import check_shared
from bingo.run.session import WorkerMode
from spiders.focused import FocusedSpider


class WorkerSpider(FocusedSpider):
    """Joins the run on the database that BINGO_DATABASE names, or starts one with the last run's settings."""

    name = "worker"
    mode = WorkerMode.START | WorkerMode.JOIN

    @classmethod
    def find_project(cls, folder: str | None) -> Project:
        if folder:
            return Project.for_worker(Path(folder))
        if address := os.environ.get("BINGO_DATABASE"):
            return Project.of_database(address)
        raise InputError("A worker needs the variable BINGO_DATABASE, or a project's folder as `project`.")

    async def work(self) -> None:
        check_shared(self.project)
        await super().work()
