"""The bytes that a crawled page takes on disk, and those that are written for it.

    python -m benchmarks.disk [OTHER] [--engine sqlite|mariadb] [--pages 20000]

OTHER is the `bingo` command of another release, to compare with. The temporary folder must be on a disk.
"""

import argparse
import re
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pymysql

from benchmarks.crawls import follow, project, usage
from benchmarks.web import Web, serving
from tests import mariadb
from tests.commands import BINGO


@dataclass(frozen=True)
class Cost:
    stored: float  # bytes
    written: float
    cpu: float  # seconds
    server_cpu: float = 0.0


def on_sqlite(program: Path, scratch: Path, web: Web, count: Any, pages: int) -> Cost:
    course = follow([program, "crawl"], folder := project(scratch, web, pages), count)
    return Cost((folder / "bingo.db").stat().st_size, course.written, course.cpu)


def on_mariadb(program: Path, scratch: Path, web: Web, count: Any, pages: int) -> Cost:
    """With a server of its own, which writes out all that it holds before it is measured."""
    with (
        mariadb.server(scratch, "--innodb-buffer-pool-size=2G") as port,
        pymysql.connect(host="127.0.0.1", port=port, user="root") as connection,
    ):

        def ask(statement: str) -> Any:
            with connection.cursor() as cursor:
                return cursor.execute(statement) and cursor.fetchone()[-1]

        pid = int(Path(ask("SELECT @@pid_file")).read_text())
        before = written_by(pid)
        course = follow([program, "crawl"], project(scratch, web, pages, mariadb.new_database(port)), count)
        ask("SET GLOBAL innodb_max_dirty_pages_pct = 0")
        while int(ask("SHOW STATUS LIKE 'Innodb_buffer_pool_pages_dirty'")):
            time.sleep(0.5)
        stored = sum(file.stat().st_size for file in scratch.glob("data/test_*/*"))
        return Cost(stored, written_by(pid) - before, course.cpu, usage(pid)[0])


def written_by(pid: int) -> int:
    return int(re.findall(r"^write_bytes: (\d+)", Path(f"/proc/{pid}/io").read_text(), re.MULTILINE)[0])


ENGINES = {"sqlite": on_sqlite, "mariadb": on_mariadb}


def compare(engine: str, programs: list[Path], pages: int) -> None:
    costs = []
    for program in programs:
        with tempfile.TemporaryDirectory() as scratch, serving(2000, latency=0.05) as (web, count):
            costs.append(cost := ENGINES[engine](program, Path(scratch), web, count, pages))
        print(
            f"{engine}, {program}: a page takes {cost.stored / pages / 1024:.0f} KB, "
            f"writes {cost.written / pages / 1024:.0f} KB, and needs {1000 * cost.cpu / pages:.1f} ms of CPU "
            f"and {1000 * cost.server_cpu / pages:.1f} ms of the server's",
            flush=True,
        )
    for other in costs[1:]:
        stored, written = costs[0].stored / other.stored, costs[0].written / other.written
        print(f"  ours / other: {stored:.3f} on disk, {written:.3f} written")


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("other", nargs="?", type=Path)
    parser.add_argument("--engine", choices=ENGINES)
    parser.add_argument("--pages", type=int, default=20_000)
    options = parser.parse_args()
    for engine in [options.engine] if options.engine else ENGINES:
        compare(engine, [BINGO, *([options.other.absolute()] if options.other else [])], options.pages)


if __name__ == "__main__":
    main()
