"""Compares the three wrapper methods and autoscraper, and prints their tables in docs/measurements.md.

    uv pip install --group benchmarks
    BINGO_TEST_DATA=DIR python benchmarks/wrappers.py [accuracy] [clicks] [further] [table1]

DIR has result-pages, more-result-pages and portal-pages.jsonl.xz. A line has site, kind, html, records.
"""

import gc
import json
import lzma
import os
import random
import sys
import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache, partial
from itertools import product, starmap
from pathlib import Path
from statistics import mean
from typing import Any

from portal_wrapping.wrappers import Method, Record, Sample, evaluate, induce, induce_unlabelled
from portal_wrapping.wrappers.evaluation import value_f1
from portal_wrapping.wrappers.labels import values
from portal_wrapping.wrappers.pages.page import squeeze

SIZES = (1, 3, 5)
KINDS = ("list", "detail", "portal")
SPLITS = int(os.environ.get("SPLITS", "1"))
_CONTROL = Sample("<ul><li>Owl</li></ul>", [{"name": "Owl"}])

Sites = dict[tuple[str, str], list[Sample]]
Extractor = Callable[[str], Sequence[Record]]
Learner = Callable[[Sequence[Sample]], Extractor]


def read_sites(*names: str) -> Sites:
    sites: Sites = defaultdict(list)
    for name in names:
        with lzma.open(
            Path(os.environ["BINGO_TEST_DATA"], f"{name}.jsonl.xz"), "rt", encoding="utf-8"
        ) as lines:
            for page in map(json.loads, lines):
                sites[page["kind"], page["site"]].append(Sample(page["html"], page["records"]))
    return sites


def split(pages: Sequence[Sample], size: int, seed: int) -> tuple[list[Sample], list[Sample]]:
    shuffled = list(pages)
    random.Random(seed).shuffle(shuffled)
    train = [page for page in shuffled if page.records][:size]
    return train, [page for page in shuffled if all(page is not other for other in train)]


def learn_ours(method: Method, train: Sequence[Sample]) -> Extractor:
    return induce(train, method).apply


@cache
def autoscraper_rules(html: str, pairs: tuple[tuple[str, str], ...]) -> list[dict[str, Any]]:
    """Its rules for a page's first three values of each label, less those that are mostly wrong there."""
    from autoscraper import AutoScraper

    wanted = defaultdict[str, list[str]](list)
    for label, text in pairs:
        wanted[label].append(text)
    right = {(label, squeeze(text)) for label, text in pairs}
    scraper = AutoScraper()
    scraper.build(html=html, wanted_dict={label: texts[:3] for label, texts in wanted.items()})
    found = scraper.get_result_similar(html=html, grouped=True)

    def is_good(rule: dict[str, Any]) -> bool:
        texts = found.get(rule["stack_id"], [])
        return 2 * sum((rule["alias"], squeeze(text)) in right for text in texts) > len(texts)

    return list(filter(is_good, scraper.stack_list))


def learn_autoscraper(train: Sequence[Sample]) -> Extractor:
    from autoscraper import AutoScraper

    pages = [(page.html, tuple(pair for record in page.records for pair in values(record))) for page in train]
    rules = {(rule["alias"], rule["hash"]): rule for page in pages for rule in autoscraper_rules(*page)}
    scraper = AutoScraper(list(rules.values()))

    def extract(html: str) -> list[Record]:
        return [scraper.get_result_similar(html=html, group_by_alias=True, unique=True)]

    return extract


LEARNERS: dict[str, Learner] = {
    "prefix": partial(learn_ours, "prefix"),
    "window": partial(learn_ours, "window"),
    "context (default)": partial(learn_ours, "context"),
    "autoscraper": learn_autoscraper,
}


@dataclass
class Tally:
    """One method's trials. Times are CPU seconds, from the trials with the most samples."""

    scores: defaultdict[tuple[str, int], list[float]] = field(default_factory=lambda: defaultdict(list))
    learning: list[float] = field(default_factory=list)
    applying: list[float] = field(default_factory=list)  # for a page

    def cells(self, baseline: "Tally") -> list[str]:
        return [
            *(" / ".join(f"{mean(self.scores[kind, size]):.2f}" for size in SIZES) for kind in KINDS),
            f"{mean(self.learning):.1f} s ({max(self.learning):.1f} s)",
            f"{1000 * mean(self.applying):.1f} ms",
            f"{mean(baseline.applying) / mean(self.applying):.1f}",
        ]


def trial(learn: Learner, train: Sequence[Sample], test: Sequence[Sample]) -> tuple[float, float, float]:
    """The value F1, and the CPU seconds to learn and to apply to one page."""
    start = time.process_time()
    extract = learn(train)
    learning = time.process_time() - start
    gc.collect()  # so that applying does not pay for the garbage of learning, or of another method
    start = time.process_time()
    pairs = [(extract(page.html), page.records) for page in test]
    applying = (time.process_time() - start) / len(test)
    return value_f1(pairs), learning, applying


def tallies(sites: Sites) -> dict[str, Tally]:
    """The methods take turns on each site, so that a change in the machine's load falls on all alike."""
    found = {name: Tally() for name in LEARNERS}
    for ((kind, _), pages), seed in product(sites.items(), range(SPLITS)):
        autoscraper_rules.cache_clear()  # the timed trial learns afresh; the smaller ones reuse its rules
        for size, (name, tally) in product(reversed(SIZES), found.items()):
            f1, learning, applying = trial(LEARNERS[name], *split(pages, size, seed))
            tally.scores[kind, size].append(f1)
            if size == SIZES[-1]:
                tally.learning.append(learning)
                tally.applying.append(applying)
    return found


def unlabelled_f1(pages: Sequence[Sample], seed: int) -> float:
    """From five pages, on the titles and, where the site's labels have them, the URLs."""
    train, test = split(pages, min(5, len(pages) - 1), seed)
    scored = {"title", "url"} & {label for page in pages for record in page.records for label in record}
    wrapper = induce_unlabelled([page.html for page in train])
    return value_f1((only(wrapper.apply(page.html), scored), only(page.records, scored)) for page in test)


def only(records: Sequence[Record], labels: Iterable[str]) -> list[Record]:
    return [{label: record.get(label) for label in sorted(labels)} for record in records]


def clicked_f1s(pages: Sequence[Sample]) -> Iterator[float]:
    """For each field, from the first three records of each of three pages."""
    for label in sorted({label for page in pages for record in page.records for label in record} - {"url"}):
        fit = [
            page for page in pages if len(page.records) > 3 and all(r.get(label) for r in page.records[:3])
        ]
        for sample in fit[:3]:
            apply = induce([Sample(sample.html, only(sample.records[:3], {"title", "url", label}))]).apply
            others = (page for page in pages if page is not sample)
            yield value_f1((only(apply(page.html), [label]), only(page.records, [label])) for page in others)


def print_row(cells: Iterable[str]) -> None:
    print(f"| {' | '.join(cells)} |", flush=True)


def accuracy(sites: Sites) -> None:
    if not learn_autoscraper([_CONTROL])(_CONTROL.html)[0]:
        sys.exit("autoscraper finds nothing with this Beautiful Soup. Install the group `benchmarks` again.")
    print_row(["Method", "Lists", "Detail pages", "Portals", "Learning (slowest)", "Applying", "Speed"])
    print_row(["---"] * 7)
    found = tallies(sites)
    for name, tally in found.items():
        print_row([name, *tally.cells(found["autoscraper"])])
    for wanted in ("list", "portal"):
        chosen = (pages for (kind, _), pages in sites.items() if kind == wanted)
        print(
            f"{wanted} without labels: {mean(unlabelled_f1(p, s) for p in chosen for s in range(SPLITS)):.2f}"
        )


def clicks(sites: Sites) -> None:
    scores = [f1 for (kind, _), pages in sites.items() if kind != "detail" for f1 in clicked_f1s(pages)]
    print(
        f"from three clicks: {mean(scores):.3f}; below 0.5: {sum(f1 < 0.5 for f1 in scores)} of {len(scores)}"
    )


def further(_: Sites) -> None:
    trials = list(product(read_sites("more-result-pages").values(), range(SPLITS)))
    labelled = mean(trial(LEARNERS["context (default)"], *split(pages, 1, seed))[0] for pages, seed in trials)
    print(
        f"further lists: {labelled:.3f} from one page, {mean(starmap(unlabelled_f1, trials)):.3f} from none"
    )


def table1(sites: Sites) -> None:
    print_row(["Method", "H", "Sz", "RL-a", "RL-m", "PL-a or WL-a", "k or kl", "L-a", "Trials at 99%"])
    print_row(["---"] * 9)
    methods: tuple[Method, ...] = ("prefix", "window")
    for method in methods:
        rows = [
            evaluate(pages, method, stop=True, trials=SPLITS)
            for (kind, _), pages in sites.items()
            if kind == "list"
        ]
        columns = ("labels", "rules", "mean_rules", "most_rules", "mean_length", "index")
        averages = [mean(getattr(row, column) for row in rows) for column in columns]
        needed = mean(row.samples_needed for row in rows if row.samples_needed)
        reached = sum(row.trials_reached for row in rows)
        print_row([method, *(f"{average:.1f}" for average in (*averages, needed)), str(reached)])


def main() -> None:
    if "BINGO_TEST_DATA" not in os.environ:
        print("Skipped: set BINGO_TEST_DATA to the folder with the labelled pages.")
        return
    sites = read_sites("result-pages", "portal-pages")
    gc.freeze()  # the pages stay, so no collection need look at them
    for part in (accuracy, clicks, further, table1):
        if part.__name__ in sys.argv or len(sys.argv) == 1:
            part(sites)


if __name__ == "__main__":
    main()
