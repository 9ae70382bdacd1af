"""Search on 100,000 documents, against release 0.1.0 in the same run.

    [BINGO_TEST_DATA=DIR] python -m benchmarks.search FOLDER OLD [--mysql URL OLD_URL] [--embeddings MODEL]

OLD is a checkout of 0.1.0. The databases are filled once, and used again by later runs. Their texts are
passages of real articles where BINGO_TEST_DATA names them, and otherwise made-up words.
"""

import argparse
import os
import subprocess
import sys
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import numpy as np

from benchmarks.search_corpus import TOPICS, fill, fill_vectors, mistyped, workload
from bingo.project import Project
from bingo.search import Query, facets_of, search
from tests.projects import configure

BASELINE = "0.1.0, words"
WARM_UP = 5  # rounds

Timer = Callable[[str], float]


@contextmanager
def old_release(checkout: Path, folder: Path, database: str, documents: int) -> Iterator[Timer]:
    script = Path(__file__).with_name("search_baseline.py")
    command = [sys.executable, "-P", str(script), str(folder), database, str(documents)]
    variables = os.environ | {"PYTHONPATH": str(checkout.resolve())}
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, env=variables
    ) as old:

        def timer(words: str) -> float:
            assert old.stdin and old.stdout
            print(words, file=old.stdin, flush=True)
            milliseconds, hits = old.stdout.readline().split()
            assert int(hits), words
            return float(milliseconds)

        yield timer


def timed(project: Project, words: str, topics: tuple[str, ...] = (), rank: str | None = None) -> float:
    start = time.perf_counter()
    facets_of(project, search(project, Query(words, match="best", topics=topics, rank=rank)))
    return (time.perf_counter() - start) * 1000


def report(project: Project, with_vectors: Project | None, old: Timer, count: int) -> None:
    """The kinds of search take turns, so that all meet the same load."""
    short, new = workload(project, count, [1, 1, 2, 2, 3]), partial(timed, project)
    questions, dense = (workload(project, count, [10], stop_words=stop) for stop in (True, False))
    rows: dict[str, tuple[Timer, list[str]]] = {
        BASELINE: (old, short),
        "Words": (new, short),
        "Ten words": (new, questions),
        "Ten words, none a stop word": (new, dense),
        "Ten words with a slip": (new, list(map(mistyped, questions[: count // 3]))),
        "Ten words in a topic": (partial(new, topics=("Field 1",)), questions[: count // 3]),
    }
    if with_vectors:
        rows["Ten words with vectors"] = (partial(timed, with_vectors), questions)
    times = defaultdict(list)
    for number in range(count):
        for name, (timer, queries) in rows.items():
            times[name] += map(timer, queries[number : number + 1])
    baseline = np.percentile(times[BASELINE][WARM_UP:], 95)
    print(f"\n{project.store.name}\n\n| Search | Median ms | 95% | Ratio at 95% |\n|---|--:|--:|--:|")
    for name, measured in times.items():
        median, slow = np.percentile(measured[WARM_UP:], [50, 95])
        print(f"| {name} | {median:.0f} | {slow:.0f} | {slow / baseline:.1f} |", flush=True)
    first, again = (new("", topics=("Field 1",)) for _ in range(2))
    print(f"\nListing a quarter of all with facets takes {first:.0f} ms, and then {again:.0f} ms.")


def compare(projects: list[Project], count: int) -> None:
    for name, sizes in {"one to three words": [1, 1, 2, 2, 3], "ten words": [10]}.items():
        queries = [Query(each, match="best") for each in workload(projects[0], count, sizes)]
        pages = [
            [[hit.document.id for hit in search(one, query).hits] for one in projects] for query in queries
        ]
        same = sum(first == second for first, second in pages)
        print(f"Of {count} searches for {name}, {same} have the same first page in both databases.")


def project_in(folder: Path, database: str, **top: object) -> Project:
    folder.mkdir(parents=True, exist_ok=True)
    return Project(configure(folder, [], {topic: [] for topic in TOPICS}, top={"database": database, **top}))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("old", type=Path)
    parser.add_argument("--mysql", nargs=2, metavar=("URL", "OLD_URL"), help="two databases, empty at first")
    parser.add_argument("--embeddings", metavar="MODEL")
    parser.add_argument("--documents", type=int, default=100_000)
    parser.add_argument("--queries", type=int, default=150)
    given, projects = parser.parse_args(), []
    os.environ.pop("BINGO_DATABASE", None)
    engines = {"sqlite": [f"sqlite:///{given.folder.resolve()}/{name}.db" for name in ("bingo", "old")]}
    if given.mysql:
        engines["mysql"] = given.mysql
    for name, (url, old_url) in engines.items():
        with old_release(given.old, given.folder / f"{name}-old", old_url, given.documents) as old:
            projects.append(project := project_in(given.folder / name, url))
            fill(project, given.documents)
            learning, with_vectors = {"embeddings": given.embeddings}, None
            if given.embeddings:
                with_vectors = project_in(given.folder / f"{name}-vectors", url, learning=learning)
                fill_vectors(with_vectors)
            report(project, with_vectors, old, given.queries)
    if given.mysql:
        compare(projects, given.queries * 2 // 3)


if __name__ == "__main__":
    main()
