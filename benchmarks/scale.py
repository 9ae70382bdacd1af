"""Speed, growth and workers, on a generated web.

    python -m benchmarks.scale [growth] [workers] [peers] [--pages 200000] [--mariadb]

growth   a crawl with 25 topics on 2,000 hosts, by tenths, beside one a tenth as large
workers  one worker against two on MariaDB, where the servers take eight seconds to answer
peers    pages per CPU second, beside a stock Scrapy spider, Crawlee, and a bare fetch and parse
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path
from typing import Any

import tomlkit
from sqlalchemy import text

from benchmarks.web import SUBJECTS, Web, serving
from bingo.project import Project
from tests import mariadb
from tests.commands import BINGO

TOPICS = 25
SQLITE = "sqlite:///bingo.db"


@dataclass
class Course:
    """The time, CPU time and memory at which each number of pages was reached, and the whole's cost."""

    marks: list[tuple[int, float, float, float]] = field(default_factory=list)
    seconds: float = 0.0
    cpu: float = 0.0
    megabytes: float = 0.0

    def rates(self, low: float, high: float) -> tuple[float, float]:
        """Pages a second and a CPU second, between two shares of the crawl."""
        first, last = (
            next(m for m in self.marks if m[0] >= share * self.marks[-1][0]) for share in (low, high)
        )
        return (last[0] - first[0]) / (last[1] - first[1]), (last[0] - first[0]) / (last[2] - first[2])

    def memory_at(self, share: float) -> float:
        return next(mark[3] for mark in self.marks if mark[0] >= share * self.marks[-1][0])


def follow(command: list[Any], folder: Path, count: Any) -> Course:
    count.value, course, start = 0, Course(), time.monotonic()
    process = subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL)
    while not (ended := os.wait4(process.pid, os.WNOHANG))[0]:
        stat = Path(f"/proc/{process.pid}/stat").read_text().rpartition(")")[2].split()
        cpu = (int(stat[11]) + int(stat[12])) / os.sysconf("SC_CLK_TCK")
        megabytes = int(stat[21]) * os.sysconf("SC_PAGE_SIZE") / 2**20
        course.marks.append((count.value, time.monotonic() - start, cpu, megabytes))
        time.sleep(0.1)
    process.returncode = os.waitstatus_to_exitcode(ended[1])
    if process.returncode:
        sys.exit(f"{command} failed.")
    course.seconds, course.cpu, course.megabytes = (
        time.monotonic() - start,
        sum(ended[2][:2]),
        ended[2].ru_maxrss / 1024,
    )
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


def growth(scratch: Path, pages: int, port: int | None) -> None:
    with serving(2000, latency=0.05) as (web, count):
        courses = []
        for size in (pages // 10, pages):
            folder = project(scratch, web, size, mariadb.new_database(port) if port else SQLITE)
            courses.append(course := follow([BINGO, "crawl"], folder, count))
            tenths = [course.rates(low / 10, high / 10) for low, high in pairwise(range(11))]
            print(f"{size} pages: {course.seconds:.0f} s, {course.cpu:.0f} CPU s, {course.megabytes:.0f} MB")
            print("  pages a second, by tenths:", *(round(rate) for rate, _ in tenths))
            print("  pages a CPU second:       ", *(round(rate) for _, rate in tenths))
            print(
                "  megabytes at their ends:  ", *(round(course.memory_at(end / 10)) for end in range(1, 11))
            )
            print(f"  {stored(folder, size)}", flush=True)
        print(
            "last / second tenth, by time and CPU:",
            *(f"{tenths[-1][by] / tenths[1][by]:.2f}" for by in (0, 1)),
        )
        print(f"memory, large / small: {courses[1].megabytes / courses[0].megabytes:.2f}")


def stored(folder: Path, pages: int) -> str:
    store = Project(folder).store
    with store.transaction() as db:
        counts = {
            name: db.scalar(text(f"SELECT count(*) FROM {name}")) / pages
            for name in ("urls", "links", "filings")
        }
    size = "" if store.is_shared else f", {(folder / 'bingo.db').stat().st_size / pages / 1024:.1f} KB"
    return "for each page: " + ", ".join(f"{value:.2f} {name}" for name, value in counts.items()) + size


def workers(scratch: Path, port: int) -> None:
    with serving(1000, latency=8.0) as (web, count):
        rates = []
        for number in (1, 2):
            folder = project(scratch, web, 1200 * number, mariadb.new_database(port))
            rates.append(follow([BINGO, "crawl", f"--workers={number}"], folder, count).rates(0.4, 0.95)[0])
            print(f"{number} workers: {rates[-1]:.1f} pages a second")
        print(f"two / one: {rates[1] / rates[0]:.2f}")


def peers(scratch: Path, pages: int = 1500) -> None:
    with serving(200, latency=0.01) as (web, count):
        folder = project(scratch, web, pages, delay=0)
        script = Path(__file__).with_name("peers.py")
        commands = {
            name: [sys.executable, "-P", script, name, str(pages), web.url(0, 1)]
            for name in ("scrapy", "crawlee", "bare")
        }
        for name, command in ({"bingo": [BINGO, "crawl"]} | commands).items():
            print(f"{name}: {follow(command, folder, count).rates(0.1, 1)[1]:.0f} pages a CPU second")


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("parts", nargs="*", default=["peers", "workers", "growth"])
    parser.add_argument("--pages", type=int, default=200_000)
    parser.add_argument("--mariadb", action="store_true", help="for growth, in place of SQLite")
    options = parser.parse_args()
    with (
        tempfile.TemporaryDirectory() as name,
        mariadb.server(scratch := Path(name), "--innodb-buffer-pool-size=2G") as port,
    ):
        if "peers" in options.parts:
            peers(scratch)
        if "workers" in options.parts:
            workers(scratch, port)
        if "growth" in options.parts:
            growth(scratch, options.pages, port if options.mariadb else None)


if __name__ == "__main__":
    main()
