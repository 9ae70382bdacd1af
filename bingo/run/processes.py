"""Further workers on this machine."""

import logging
import subprocess
import sys
from typing import Self

from bingo.errors import InputError
from bingo.project import Project

log = logging.getLogger(__name__)


def check_shared(project: Project) -> None:
    if not project.store.is_shared:
        raise InputError("Workers share a run through MySQL. `bingo move URL` takes a project there.")


class WorkerProcesses:
    """Each is a `bingo crawl --join`. They go on if this process is killed, and stop if it is stopped."""

    def __init__(self, project: Project, count: int) -> None:
        arguments = ["crawl", "--join", "--project", str(project.folder)]
        self._command = [sys.executable, "-P", "-m", "bingo", *arguments]
        self._count = count
        self._running: list[subprocess.Popen[bytes]] = []

    def __enter__(self) -> Self:
        return self

    def start(self) -> None:
        while len(self._running) < self._count:
            # In a session of their own, Ctrl-C reaches them only once, through us.
            process = subprocess.Popen(self._command, stdin=subprocess.DEVNULL, start_new_session=True)
            self._running.append(process)

    def __exit__(self, kind: object, error: BaseException | None, trace: object) -> None:
        for process in self._running if error else ():
            process.terminate()
        for process in self._running:
            if process.wait() < 0 and not error:
                log.warning("A worker was killed. The others took over its hosts.")
