"""Speed, growth and workers, on a generated web.

    python -m benchmarks.scale [peers] [workers] [database] [growth] [--pages 200000]

growth   a crawl with 25 topics on 2,000 hosts, by tenths, beside one a tenth as large
database what each page of such a crawl costs a MariaDB server, over a twentieth as many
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
_SIZE = {
    "sqlite": "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size",
    "mysql": "SELECT sum(file_size) FROM information_schema.innodb_sys_tablespaces "
    "WHERE name LIKE concat(database(), '/%')",
}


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


def usage(pid: int) -> tuple[float, float]:
    """A process's CPU seconds and megabytes."""
    stat = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    seconds = (int(stat[11]) + int(stat[12])) / os.sysconf("SC_CLK_TCK")
    return seconds, int(stat[21]) * os.sysconf("SC_PAGE_SIZE") / 2**20


def follow(command: list[Any], folder: Path, count: Any) -> Course:
    count.value, course, start = 0, Course(), time.monotonic()
    process = subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL)
    while not (ended := os.wait4(process.pid, os.WNOHANG))[0]:
        course.marks.append((count.value, time.monotonic() - start, *usage(process.pid)))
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


def growth(scratch: Path, pages: int) -> None:
    with serving(2000, latency=0.05) as (web, count):
        courses = []
        for size in (pages // 10, pages):
            folder = project(scratch, web, size)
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
            *(f"{tenths[-1][by] / tenths[1][by]:.3f}" for by in (0, 1)),
        )
        print(f"memory, large / small: {courses[1].megabytes / courses[0].megabytes:.2f}")


def stored(folder: Path, pages: int) -> str:
    store = Project(folder).store
    with store.transaction() as db:
        counts = {
            name: db.scalar(text(f"SELECT count(*) FROM {name}")) / pages
            for name in ("urls", "links", "filings")
        }
        size = float(db.scalar(text(_SIZE[db.dialect.name]))) / pages / 1024
    return "for each page: " + ", ".join(
        f"{value:.2f} {name}" for name, value in (counts | {"KB": size}).items()
    )


def database(scratch: Path, pages: int, port: int) -> None:
    with serving(2000, latency=0.05) as (web, count):
        folder = project(scratch, web, pages, mariadb.new_database(port))
        before = server_costs(folder)
        course = follow([BINGO, "crawl"], folder, count)
        print(
            "{} pages on MariaDB: {:.0f} a second, {:.0f} a CPU second".format(pages, *course.rates(0.5, 1))
        )
        costs = (
            f"{(value - before[name]) / pages:.2f} {name}" for name, value in server_costs(folder).items()
        )
        print(f"  {stored(folder, pages)}\n  and on the server:", ", ".join(costs))


def server_costs(folder: Path) -> dict[str, float]:
    with Project(folder).store.transaction() as db:
        status = dict(db.execute(text("SHOW GLOBAL STATUS")).all())
        pid = int(Path(db.scalar(text("SELECT @@pid_file"))).read_text())
    written = int(status["Innodb_data_written"]) + int(status["Innodb_os_log_written"])
    return {
        "CPU ms": 1000 * usage(pid)[0],
        "statements": int(status["Questions"]),
        "KB written": written / 1024,
    }


def workers(scratch: Path, port: int) -> None:
    with serving(1000, latency=8.0) as (web, count):
        rates = []
        for number in (1, 2):
            folder = project(scratch, web, 1200 * number, mariadb.new_database(port))
            rates.append(follow([BINGO, "crawl", f"--workers={number}"], folder, count).rates(0.4, 0.95)[0])
            print(f"{number} workers: {rates[-1]:.1f} pages a second")
        print(f"two / one: {rates[1] / rates[0]:.2f}")


def peers(scratch: Path, pages: int = 4000) -> None:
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
    parser.add_argument("parts", nargs="*", default=["peers", "workers", "database", "growth"])
    parser.add_argument("--pages", type=int, default=200_000)
    options = parser.parse_args()
    with (
        tempfile.TemporaryDirectory() as name,
        mariadb.server(scratch := Path(name), "--innodb-buffer-pool-size=2G") as port,
    ):
        if "peers" in options.parts:
            peers(scratch)
        if "workers" in options.parts:
            workers(scratch, port)
        if "database" in options.parts:
            database(scratch, options.pages // 20, port)
        if "growth" in options.parts:
            growth(scratch, options.pages)


if __name__ == "__main__":
    main()
