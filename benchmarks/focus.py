"""Recall against requests for each strategy, and for the default less each of its parts.

    BINGO_TEST_DATA=DIR python -m benchmarks.focus [--draws 2] [--plot docs/focus.svg]

Every figure comes from real crawls of a loopback server, counted at the server.
"""

import argparse
import json
import lzma
import os
import random
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from statistics import mean
from urllib.parse import unquote, urlsplit

from tests import commands, projects, servers, webs

EXAMPLES = 10
STEPS = [step / 10 for step in range(21)]  # requests, in multiples of the topic's size
VARIANTS: dict[str, tuple[str, dict[str, object]]] = {
    "focused": ("focused", {}),
    "focused, without link learning": ("focused", {"links": False}),
    "focused, without archetypes": ("focused", {"archetypes": False}),
    "focused, without HITS": ("focused", {"authorities": False}),
    "focused, with embeddings": ("focused", {"embeddings": "Xenova/all-MiniLM-L6-v2"}),
    "paper": ("paper", {}),
    "breadth-first": ("breadth-first", {}),
}


@dataclass(frozen=True)
class Task:
    pages: dict[str, str]
    members: list[str]
    seed: str


@dataclass(frozen=True)
class Result:
    recalls: list[float]  # at each of the STEPS
    filing: float


def crawl(task: Task, variant: str) -> Result:
    strategy, learning = VARIANTS[variant]
    examples = random.Random(task.seed).sample(task.members, EXAMPLES)
    wanted = set(task.members) - set(examples)
    missing = servers.Answer(status=404)
    with (
        servers.serve({"*": lambda hit: task.pages.get(unquote(hit.target), missing)}) as site,
        tempfile.TemporaryDirectory() as name,
    ):
        topics, top = {"Topic": [site.url(path) for path in examples]}, {"learning": learning}
        folder = projects.configure(Path(name), [site], topics, top=top, strategy=strategy)
        commands.bingo(folder, "crawl", "--max-pages", 2 * len(wanted) + EXAMPLES)
        filed = {unquote(urlsplit(row["url"]).path) for row in commands.rows(folder, "export", "documents")}
    order = [path for path in map(unquote, site.requested) if path not in examples]
    recalls = [len(wanted.intersection(order[: round(step * len(wanted))])) / len(wanted) for step in STEPS]
    fetched, filed = wanted.intersection(order), filed.intersection(order)
    return Result(recalls, 2 * len(filed & fetched) / max(len(filed) + len(fetched), 1))


def encyclopedia(data: Path, draws: int) -> list[Task]:
    with lzma.open(data / "wiki.jsonl.xz", "rt", encoding="utf-8") as lines:
        rows = [json.loads(line) for line in lines]
    pages = {unquote(row["path"]): row["html"] for row in rows}
    return [
        Task(pages, [unquote(row["path"]) for row in rows if topic in row["topics"]], f"{topic}/{draw}")
        for topic in sorted({topic for row in rows for topic in row["topics"]})
        for draw in range(draws)
    ]


def campus(draws: int) -> list[Task]:
    generated = (webs.campus(seed=draw) for draw in range(draws))
    return [Task(web.pages, web.about("courses"), str(draw)) for draw, web in enumerate(generated)]


def measure(tasks: list[Task], variant: str, jobs: int) -> Result:
    with ThreadPoolExecutor(jobs) as pool:
        results = list(pool.map(crawl, tasks, [variant] * len(tasks)))
    recalls = [mean(column) for column in zip(*(result.recalls for result in results), strict=True)]
    return Result(recalls, mean(result.filing for result in results))


def plot(results: dict[str, dict[str, Result]], path: Path) -> None:
    from matplotlib import pyplot

    pyplot.rcParams["svg.fonttype"] = "none"
    figure, axes = pyplot.subplots(1, len(results), figsize=(10, 4), sharey=True, layout="constrained")
    for axis, (web, by_variant) in zip(axes, results.items(), strict=True):
        for variant, result in by_variant.items():
            style = {"linestyle": ":", "linewidth": 1.2} if "," in variant else {"linewidth": 2}
            axis.plot(STEPS, result.recalls, label=variant, **style)
        axis.set(title=web, xlabel="requests, in multiples of the topic's size", xlim=(0, 2), ylim=(0, 1.02))
        axis.grid(alpha=0.3)
    axes[0].set_ylabel("recall")
    figure.legend(*axes[0].get_legend_handles_labels(), loc="outside right center", frameon=False)
    figure.savefig(path, metadata={"Date": None})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--draws", type=int, default=2, help="sets of examples for each topic")
    parser.add_argument("--jobs", type=int, default=2)
    parser.add_argument("--plot", type=Path)
    parser.add_argument("--only", nargs="+", choices=VARIANTS, default=list(VARIANTS))
    options = parser.parse_args()
    data = os.environ.get("BINGO_TEST_DATA") or sys.exit("Skipped: BINGO_TEST_DATA names no folder of pages.")
    tasks = {"Encyclopedia": encyclopedia(Path(data), options.draws), "Campus": campus(options.draws)}
    results: dict[str, dict[str, Result]] = {web: {} for web in tasks}
    print("| Strategy | Recall at N | At 2N | Filing F1 | Campus: recall at N | At 2N |")
    print("|---" * 6 + "|")
    for variant in options.only:
        for web in tasks:
            results[web][variant] = measure(tasks[web], variant, options.jobs)
        real, generated = (results[web][variant] for web in tasks)
        figures = (*real.recalls[10::10], real.filing, *generated.recalls[10::10])
        print(f"| {variant} | " + " | ".join(f"{figure:.2f}" for figure in figures) + " |", flush=True)
    if options.plot:
        plot(results, options.plot)


if __name__ == "__main__":
    main()
