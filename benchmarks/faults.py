"""Kills a crawl at random moments, and compares what it ends with to an undisturbed crawl.

    python -m benchmarks.faults [--kills 50] [--seed 0]

The web is finite: 600 articles, and two portals with 300 books that no link reaches. Half of the kills
come at a random time after a start, which also hits migrations and training. The others come when the
servers have seen a random number of further requests, which spreads them over the crawl.
"""

import argparse
import contextlib
import random
import signal
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from tests import mariadb, servers, webs
from tests.bingo.portals.catalogue import Catalogue
from tests.commands import Running, bingo, rows
from tests.projects import configure

WEB = webs.encyclopedia({"birds": 200, "bread": 100, "town": 300})


@contextlib.contextmanager
def sites() -> Iterator[list[servers.Site]]:
    catalogues = [Catalogue({"birds": 150}), Catalogue({"bread": 150}, "post", fielded=True)]
    with contextlib.ExitStack() as stack:
        yield [
            stack.enter_context(servers.serve(pages)) for pages in (WEB.pages, *(c.pages for c in catalogues))
        ]


def prepare(folder: Path, served: list[servers.Site], database: str) -> None:
    topics = {name: [served[0].url(path) for path in WEB.about(name)[:8]] for name in ("birds", "bread")}
    start = [site.url("/") for site in served[1:]]
    folder.mkdir()
    configure(
        folder, served, topics, top={"database": database}, approve="search", start=start, max_pages=5000
    )
    for site in served:
        site.hits.clear()


def outcome(folder: Path) -> tuple[set[str], set[tuple[str, str]]]:
    bingo(folder, "crawl")
    bingo(folder, "doctor")
    pages = {row["url"] for row in rows(folder, "export", "documents", "--all")}
    return pages, {(row["url"], row["fields"]["title"]) for row in rows(folder, "export", "records")}


def kill_once(folder: Path, served: list[servers.Site], dice: random.Random, stride: int) -> bool:
    """Whether the crawl was still running."""
    by_time = dice.random() < 0.5
    deadline = time.monotonic() + (dice.uniform(0, 1.0) if by_time else 60)
    enough = sum(len(site.hits) for site in served) + dice.randint(1, 2 * stride)
    with Running(folder, "crawl") as running:
        while time.monotonic() < deadline and sum(len(site.hits) for site in served) < enough:
            if not running.process.is_alive():
                return False
            time.sleep(0.001)
        time.sleep(dice.uniform(0, 0.02))
        running.signal(signal.SIGKILL)
    return True


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("--kills", type=int, default=50)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch, sites() as served, mariadb.server(Path(scratch)) as port:
        prepare(Path(scratch, "calm"), served, "sqlite:///bingo.db")
        expected = outcome(Path(scratch, "calm"))
        stride = sum(len(site.hits) for site in served) // options.kills
        print(f"undisturbed: {len(expected[0])} pages, {len(expected[1])} records")
        agree = []
        for name, database in (("SQLite", "sqlite:///bingo.db"), ("MariaDB", mariadb.new_database(port))):
            folder, dice = Path(scratch, name), random.Random(options.seed)
            prepare(folder, served, database)
            kills = sum(kill_once(folder, served, dice, stride) for _ in range(options.kills))
            pages, records = outcome(folder)
            counts = Counter((site.host, target) for site in served for target in site.requested)
            repeats = sum(
                count - 1 for (_, target), count in counts.items() if "search" not in target and target != "/"
            )
            agree.append((pages, records) == expected)
            print(
                f"{name}: {kills} kills; {len(pages)} pages, {len(records)} records, "
                f"{'the same' if agree[-1] else 'NOT the same'}; {repeats} pages fetched again"
            )
    sys.exit(not all(agree))


if __name__ == "__main__":
    main()
