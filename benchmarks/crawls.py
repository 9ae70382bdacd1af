"""Projects on the generated web, and what their crawls cost."""

import multiprocessing
import os
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import tomlkit

from benchmarks.web import SUBJECTS, Web

TOPICS = 25
SQLITE = "sqlite:///bingo.db"


class Mark(NamedTuple):
    pages: int
    seconds: float
    cpu: float
    megabytes: float
    server_cpu: float


class Rates(NamedTuple):
    """Pages for each second, and each CPU second."""

    by_time: float
    by_cpu: float
    by_server: float  # whose work for a page never changes, so this shows how quick the machine was


@dataclass
class Course:
    """What had been used when each number of pages was reached, and the whole's cost."""

    marks: list[Mark] = field(default_factory=list)
    seconds: float = 0.0
    cpu: float = 0.0
    megabytes: float = 0.0
    written: int = 0  # bytes

    def at(self, share: float) -> Mark:
        return next(mark for mark in self.marks if mark.pages >= share * self.marks[-1].pages)

    def rates(self, low: float, high: float) -> Rates:
        """Between two shares of the crawl."""
        used = Mark(*(after - before for before, after in zip(self.at(low), self.at(high), strict=True)))
        return Rates(used.pages / used.seconds, used.pages / used.cpu, used.pages / used.server_cpu)


def usage(pid: int) -> tuple[float, float]:
    """A process's CPU seconds and megabytes."""
    stat = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    seconds = (int(stat[11]) + int(stat[12])) / os.sysconf("SC_CLK_TCK")
    return seconds, int(stat[21]) * os.sysconf("SC_PAGE_SIZE") / 2**20


def follow(command: list[Any], folder: Path, count: Any) -> Course:
    count.value, course, start = 0, Course(), time.monotonic()
    (server,) = multiprocessing.active_children()
    process = subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL)
    while not (ended := os.wait4(process.pid, os.WNOHANG))[0]:
        seconds = time.monotonic() - start
        course.marks.append(Mark(count.value, seconds, *usage(process.pid), usage(server.pid or 0)[0]))
        time.sleep(0.1)
    process.returncode = os.waitstatus_to_exitcode(ended[1])
    if process.returncode:
        sys.exit(f"{command} failed.")
    course.seconds, course.cpu, course.megabytes = (
        time.monotonic() - start,
        sum(ended[2][:2]),
        ended[2].ru_maxrss / 1024,
    )
    course.written = 512 * ended[2].ru_oublock
    return course


def project(scratch: Path, web: Web, pages: int, database: str = SQLITE, delay: float = 1.0) -> Path:
    folder = Path(tempfile.mkdtemp(dir=scratch))
    homes = [range(subject, web.hosts, SUBJECTS) for subject in range(TOPICS)]
    examples = [[web.url(own[n % len(own)], 1 + 4 * n) for n in range(10)] for own in homes]
    crawl = {
        "contact": "mailto:benchmark@example.org",
        "allowed_hosts": [web.host(number) for number in range(web.hosts)],
        "allow_private_addresses": True,
        "delay": delay,
        "max_pages": pages,
        "max_time": "2h",
    }
    topics = [{"path": f"Topic {number}", "examples": own} for number, own in enumerate(examples)]
    (folder / "bingo.toml").write_text(tomlkit.dumps({"database": database, "crawl": crawl, "topic": topics}))
    return folder
