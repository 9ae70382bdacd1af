"""Recall against requests for each strategy, and how well real crawls of the manuals are filed.

    BINGO_TEST_DATA=DIR python -m benchmarks.focus [--draws 2] [--examples 10] [--plot docs/focus.svg]
    python -m benchmarks.focus --manuals

Every figure comes from real crawls of a loopback server, counted at the server.
"""

import argparse
import random
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from pathlib import Path
from statistics import mean
from urllib.parse import unquote, urlsplit

from benchmarks import webs
from tests import commands, projects, servers

STEPS = [step / 10 for step in range(21)]  # requests, in multiples of the topic's size
VARIANTS: dict[str, tuple[str, dict[str, object]]] = {
    "focused": ("focused", {}),
    "focused, without link learning": ("focused", {"links": False}),
    "focused, without archetypes": ("focused", {"archetypes": False}),
    "focused, with authorities": ("focused", {"authorities": True}),
    "focused, with embeddings": ("focused", {"embeddings": "Xenova/all-MiniLM-L6-v2"}),
    "paper": ("paper", {}),
    "breadth-first": ("breadth-first", {}),
}


WEBS = {
    "Encyclopedia": [webs.encyclopedia],
    "Manuals": [webs.postgresql, webs.python],
    "Campus": [webs.campus],
}


@dataclass(frozen=True)
class Task:
    pages: dict[str, str]
    topic: str
    members: list[str]
    draw: int
    examples: int
    budget: int | None = None  # twice the topic's other pages, if None
    include: str = "/*"


@dataclass(frozen=True)
class Result:
    recalls: list[float]  # of the crawl, at each of the STEPS
    precision: float  # of the filing, over the fetched pages
    recall: float
    f1: float
    misses: list[tuple[float, bool]]  # of the estimates: the error, and whether the range holds the truth


def crawl(task: Task, variant: str) -> Result:
    strategy, learning = VARIANTS[variant]
    examples = random.Random(f"{task.topic}/{task.draw}").sample(task.members, task.examples)
    wanted, missing = set(task.members) - set(examples), servers.Answer(status=404)
    with (
        servers.serve({"*": lambda hit: task.pages.get(unquote(hit.target), missing)}) as site,
        tempfile.TemporaryDirectory() as name,
    ):
        topics, include = {task.topic: [site.url(path) for path in examples]}, [site.url(task.include)]
        settings = {
            "top": {"learning": learning},
            "strategy": strategy,
            "include": include,
            "max_time": "20m",
        }
        folder = projects.configure(Path(name), [site], topics, **settings)
        commands.bingo(folder, "crawl", "--max-pages", (task.budget or 2 * len(wanted)) + len(examples))
        filed = {unquote(urlsplit(row["url"]).path) for row in commands.rows(folder, "export", "documents")}
        (listed,) = commands.rows(folder, "topic", "list", "--json")
    order = [path for path in map(unquote, site.requested) if path not in examples]
    recalls = [len(wanted.intersection(order[: round(step * len(wanted))])) / len(wanted) for step in STEPS]
    fetched, filed = wanted.intersection(order), filed.intersection(order)
    right = len(filed & fetched)
    true = {"precision": right / max(len(filed), 1), "recall": right / max(len(fetched), 1)}
    ranges = {name: listed[f"{name}_range"] for name in true if listed[name] is not None}
    misses = [
        (abs(listed[name] - true[name]), low <= true[name] <= high) for name, (low, high) in ranges.items()
    ]
    return Result(recalls, *true.values(), 2 * right / max(len(filed) + len(fetched), 1), misses)


def measure(tasks: list[Task], variant: str, jobs: int) -> Result:
    with ThreadPoolExecutor(jobs) as pool:
        results = list(pool.map(crawl, tasks, [variant] * len(tasks)))
    recalls = [mean(column) for column in zip(*(result.recalls for result in results), strict=True)]
    filing = (mean(getattr(result, name) for result in results) for name in ("precision", "recall", "f1"))
    return Result(recalls, *filing, [miss for result in results for miss in result.misses])


def focus_tasks(name: str, draws: int, examples: int) -> list[Task]:
    topics = [(web.pages, *topic) for web in (load() for load in WEBS[name]) for topic in web.topics.items()]
    return [Task(*topic, draw, examples) for topic in topics for draw in range(draws)]


def file_manuals(draws: int, jobs: int) -> None:
    """A whole manual, a chapter where nothing else is crawled, and a chapter within its manual."""
    print("| Topic | Crawled | Precision | Recall |\n|---|---|---|---|")
    for name, web, chapter, folder in (
        ("PostgreSQL", webs.postgresql(), "Replication", ("Embedded SQL", "/ecpg*")),
        ("Python", webs.python(), "asyncio", ("asyncio", "/library/asyncio*")),
    ):
        inside = [path for path in web.pages if path.startswith(folder[1][:-1])]
        for crawled, task in (
            ("240 pages of it", Task(web.pages, name, list(web.pages), 0, 10, 240)),
            ("the chapter alone", Task(web.pages, folder[0], inside, 0, 5, 240, folder[1])),
            ("240 pages of its manual", Task(web.pages, chapter, web.topics[chapter], 0, 10, 240)),
        ):
            result = measure([replace(task, draw=draw) for draw in range(draws)], "focused", jobs)
            print(f"| {task.topic} | {crawled} | {result.precision:.2f} | {result.recall:.2f} |", flush=True)


def plot(results: dict[str, dict[str, Result]], path: Path) -> None:
    from matplotlib import pyplot

    pyplot.rcParams["svg.fonttype"] = "none"
    figure, axes = pyplot.subplots(1, len(results), figsize=(12, 4), sharey=True, layout="constrained")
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
    parser.add_argument("--examples", type=int, default=10)
    parser.add_argument("--jobs", type=int, default=2)
    parser.add_argument("--plot", type=Path)
    parser.add_argument("--only", nargs="+", choices=VARIANTS, default=list(VARIANTS))
    parser.add_argument("--webs", nargs="+", choices=WEBS, default=list(WEBS))
    parser.add_argument("--manuals", action="store_true", help="measure only the filing of the manuals")
    options = parser.parse_args()
    if options.manuals:
        file_manuals(options.draws, options.jobs)
        return
    results: dict[str, dict[str, Result]] = {web: {} for web in options.webs}
    print("| Web | Strategy | Recall at N | At 2N | Filing F1 | Error of estimates | Within their range |")
    print("|---" * 7 + "|")
    for web in options.webs:
        for variant in options.only:
            result = measure(focus_tasks(web, options.draws, options.examples), variant, options.jobs)
            results[web][variant] = result
            figures = (*result.recalls[10::10], result.f1, *map(mean, zip(*result.misses, strict=True)))
            print(f"| {web} | {variant} | " + " | ".join(f"{one:.2f}" for one in figures) + " |", flush=True)
    if options.plot:
        plot(results, options.plot)


if __name__ == "__main__":
    main()
