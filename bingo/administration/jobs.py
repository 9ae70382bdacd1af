"""Commands that the server starts. Each has a process of its own, which outlives the server."""

import os
import subprocess
import sys
import threading
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from bingo.errors import BusyError, InputError

LOGS = "logs"

_TAIL_BYTES = 16_000
_FAILURE = "bingo: "  # the prefix of a command's error message


@dataclass(frozen=True)
class Job:
    name: str
    process: subprocess.Popen[bytes]
    log: Path

    @property
    def is_running(self) -> bool:
        return self.process.poll() is None

    @property
    def output(self) -> list[str]:
        """Its lines of JSON."""
        return [line for line in self.log.with_suffix(".jsonl").read_text("utf-8").split("\n") if line]

    @property
    def problem(self) -> str | None:
        """Why it failed, if it did."""
        if not self.process.poll():
            return None
        message = "\n".join(["", *tail(self.log)]).partition(f"\n{_FAILURE}")[2]
        return message or f"It ended with the code {self.process.returncode}. See {LOGS}/{self.log.name}."


class Jobs:
    """Runs one job at a time, since each needs the project's lock."""

    def __init__(self, folder: Path) -> None:
        self.latest: Job | None = None
        self._folder = folder
        self._starting = threading.Lock()

    @property
    def running(self) -> Job | None:
        return self.latest if self.latest and self.latest.is_running else None

    def log(self, name: str) -> Path:
        return self._folder / LOGS / f"{name}.log"

    def start(self, name: str, arguments: Sequence[str]) -> Job:
        with self._starting:
            if job := self.running:
                raise BusyError(f"A {job.name} is running. Wait for it to end.")
            try:
                self.latest = Job(name, self._spawn(arguments, self.log(name)), self.log(name))
            except OSError as error:
                raise InputError(f"The {name} cannot be started: {error.strerror}.") from error
            return self.latest

    def _spawn(self, arguments: Sequence[str], log: Path) -> subprocess.Popen[bytes]:
        log.parent.mkdir(exist_ok=True)
        with log.open("wb") as messages, log.with_suffix(".jsonl").open("wb") as output:
            return subprocess.Popen(
                [sys.executable, "-P", "-m", "bingo", *arguments],  # -P: import nothing from the folder
                env=os.environ | {"BINGO_PROJECT": str(self._folder), "PYTHONIOENCODING": "utf-8"},
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=messages,
                start_new_session=True,
            )


def tail(log: Path) -> list[str]:
    """The last whole lines."""
    if not log.is_file():
        return []
    with log.open("rb") as file:
        start = file.seek(max(log.stat().st_size - _TAIL_BYTES, 0))
        return file.read().decode(errors="replace").splitlines()[1 if start else 0 :]
