"""Speed, growth and workers, on a generated web.

    python -m benchmarks.scale [peers] [cores] [workers] [growth] [--pages 200000]

peers    pages per CPU second, beside a stock Scrapy spider, Crawlee, and a bare fetch and parse
cores    one process against two on SQLite
workers  one worker against two on MariaDB, where the servers take eight seconds to answer
growth   a crawl with 25 topics on 2,000 hosts, by tenths, beside one a tenth as large
"""

import argparse
import sys
import tempfile
from itertools import pairwise
from pathlib import Path
from statistics import median
from typing import Any

from benchmarks.crawls import Course, follow, project
from benchmarks.web import Web, serving
from tests import mariadb
from tests.commands import BINGO


def growth(scratch: Path, pages: int) -> None:
    with serving(2000, latency=0.05) as (web, count):
        small, large = (grow(scratch, web, count, size) for size in (pages // 10, pages))
    last, second = large.rates(0.9, 1), large.rates(0.1, 0.2)
    by_time, by_cpu, by_server = (one / other for one, other in zip(last, second, strict=True))
    print(f"last / second tenth: {by_time:.2f} by time, {by_cpu:.2f} by CPU time,", end=" ")
    print(f"{by_cpu / by_server:.2f} by CPU time against the server's")
    print(f"memory, large / small: {large.megabytes / small.megabytes:.2f}")


def grow(scratch: Path, web: Web, count: Any, pages: int) -> Course:
    course = follow([BINGO, "crawl"], folder := project(scratch, web, pages), count)
    tenths = [course.rates(low / 10, high / 10) for low, high in pairwise(range(11))]
    print(f"{pages} pages: {course.seconds:.0f} s, {course.cpu:.0f} CPU s, {course.megabytes:.0f} MB")
    print("  pages a second, by tenths:", *(round(one.by_time) for one in tenths))
    print("  pages a CPU second:       ", *(round(one.by_cpu) for one in tenths))
    print("  the same for the server:  ", *(round(one.by_server) for one in tenths))
    print("  megabytes at their ends:  ", *(round(course.at(end / 10).megabytes) for end in range(1, 11)))
    stored, written = (size / pages / 1024 for size in ((folder / "bingo.db").stat().st_size, course.written))
    print(f"  a page takes {stored:.0f} KB, and writes {written:.0f} KB", flush=True)
    return course


def cores(scratch: Path, pages: int = 6000) -> None:
    with serving(200, latency=0.01) as (web, count):
        for number in (1, 2, 2, 1):
            course = follow(
                [BINGO, "crawl", f"--workers={number}"], project(scratch, web, pages, delay=0), count
            )
            print(f"{number} processes: {course.rates(0.1, 1).by_time:.0f} pages a second", flush=True)


def workers(scratch: Path, port: int) -> None:
    with serving(1000, latency=8.0) as (web, count):
        rates = []
        for number in (1, 2):
            folder = project(scratch, web, 1200 * number, mariadb.new_database(port))
            rates.append(
                follow([BINGO, "crawl", f"--workers={number}"], folder, count).rates(0.4, 0.95).by_time
            )
            print(f"{number} workers: {rates[-1]:.1f} pages a second")
        print(f"two / one: {rates[1] / rates[0]:.2f}")


def peers(scratch: Path, pages: int = 4000) -> None:
    """In turns, three times, since a machine's speed varies."""
    rates: dict[str, list[float]] = {name: [] for name in ("bingo", "scrapy", "crawlee", "bare")}
    with serving(200, latency=0.01) as (web, count):
        for name in [*rates] * 3:
            peer = [
                sys.executable,
                "-P",
                Path(__file__).with_name("peers.py"),
                name,
                str(pages),
                web.url(0, 1),
            ]
            command = [BINGO, "crawl"] if name == "bingo" else peer
            rates[name].append(
                follow(command, project(scratch, web, pages, delay=0), count).rates(0.1, 1).by_cpu
            )
    for name, own in rates.items():
        ratio = median(one / other for one, other in zip(own, rates["scrapy"], strict=True))
        print(f"{name}:", *map(round, own), f"pages a CPU second, {ratio:.2f} times Scrapy's")


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("parts", nargs="*", default=["peers", "cores", "workers", "growth"])
    parser.add_argument("--pages", type=int, default=200_000)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        if "peers" in options.parts:
            peers(scratch)
        if "cores" in options.parts:
            cores(scratch)
        if "workers" in options.parts:
            with mariadb.server(scratch) as port:
                workers(scratch, port)
        if "growth" in options.parts:
            growth(scratch, options.pages)


if __name__ == "__main__":
    main()
