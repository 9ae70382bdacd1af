"""How complex a site's wrapper is, how well it does on pages it has not seen, and what to label next."""

import random
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from statistics import mean

from portal_wrapping.wrappers.errors import WrapperError
from portal_wrapping.wrappers.induction import Method, induce
from portal_wrapping.wrappers.labels import Record, Sample, values
from portal_wrapping.wrappers.pages.page import Page, squeeze
from portal_wrapping.wrappers.paper.prefixes import DUMMY
from portal_wrapping.wrappers.paper.transducer import PaperTransducer
from portal_wrapping.wrappers.rules.transducer import MARGIN
from portal_wrapping.wrappers.wrapper import Wrapper

MAX_SAMPLES = 10  # the search for the samples needed gives up here
_FOLDS = 5


@dataclass(frozen=True)
class Evaluation:
    """A row of the paper's Table 1, and the value F1. A context rule's length is its number of clues."""

    method: Method
    labels: int  # H
    rules: int  # Sz
    mean_rules: float  # RL-a
    most_rules: int  # RL-m
    mean_length: float  # PL-a or WL-a
    index: int  # k or kl: the longest rule
    samples_needed: float | None  # L-a, over the trials that reached 99%
    trials_reached: int
    f1: float  # cross-validated


def evaluate(
    samples: Sequence[Sample], method: Method = "context", *, stop: bool = False, trials: int = 5
) -> Evaluation:
    """`trials` is the number of random orders in which the samples needed for 99% are counted."""
    if sum(bool(sample.records) for sample in samples) < 2:
        raise WrapperError("An evaluation needs at least two labelled pages with records.")
    lengths = _rule_lengths(induce(samples, method, stop=stop))
    sizes = [len(rules) for rules in lengths.values()]
    every = [length for rules in lengths.values() for length in rules] or [0]
    reached = [n for seed in range(trials) if (n := _samples_needed(samples, method, stop, seed))]
    return Evaluation(
        method,
        labels=len(lengths.keys() | {DUMMY}),
        rules=sum(sizes),
        mean_rules=sum(sizes) / max(1, len(sizes)),
        most_rules=max(sizes, default=0),
        mean_length=float(mean(every)),
        index=max(every),
        samples_needed=float(mean(reached)) if reached else None,
        trials_reached=len(reached),
        f1=_cross_validate(samples, method, stop),
    )


def value_f1(pairs: Iterable[tuple[Sequence[Record], Sequence[Record]]]) -> float:
    """F1 over (label, text) values. Each pair holds one page's extracted and expected records."""
    counts = [(_count(given), _count(wanted)) for given, wanted in pairs]
    total = sum(given.total() + wanted.total() for given, wanted in counts)
    return 2 * sum((given & wanted).total() for given, wanted in counts) / total if total else 1.0


def next_to_label(samples: Sequence[Sample], unlabelled: Mapping[str, str]) -> tuple[str, str] | None:
    """Of the unlabelled pages, given by name, the one that the wrapper is least sure of, and why."""
    wrapper = induce(samples)
    ranked = [(*_uncertainty(wrapper, Page(html)), name) for name, html in unlabelled.items()]
    worst, reason, name = max(ranked, key=lambda each: each[0], default=(0, "", ""))
    return (name, reason) if worst else None


def _uncertainty(wrapper: Wrapper, page: Page) -> tuple[float, str]:
    records = wrapper.mark(page)
    if reason := wrapper.profile.drift(page, records):
        return 2, reason
    if not wrapper.shape.listing:
        found = {mark.label for record in records for mark in record}
        if missing := [field for field in wrapper.shape.usual if field not in found]:
            return 1 + len(missing) / len(wrapper.fields), f"the wrapper finds no {missing[0]}"
    marks = wrapper.transducer.marks(page, listing=True)  # with all near misses
    close = sum(abs(mark.score) < MARGIN / 2 for mark in marks)
    return close / max(1, len(marks)), f"{close} of its {len(marks)} candidate values are near the threshold"


def _rule_lengths(wrapper: Wrapper) -> dict[str, list[int]]:
    lengths: dict[str, list[int]] = {}
    if isinstance(wrapper.transducer, PaperTransducer):
        for rule in wrapper.transducer.rules:
            lengths.setdefault(rule.label, []).append(len(rule.window.prefix) + len(rule.window.suffix))
    else:
        for weighed in (r for main in wrapper.transducer.rules for r in (main, *main.echoes)):
            lengths.setdefault(weighed.label, []).append(sum(map(len, weighed.points.values())))
    return lengths


def _samples_needed(samples: Sequence[Sample], method: Method, stop: bool, seed: int) -> int | None:
    order = random.Random(seed).sample(samples, len(samples))
    order.sort(key=lambda sample: not sample.records)
    for size in range(1, min(len(order), MAX_SAMPLES + 1)):
        if value_f1(_test(order[:size], order[size:], method, stop)) >= 0.99:
            return size
    return None


def _cross_validate(samples: Sequence[Sample], method: Method, stop: bool) -> float:
    order = sorted(samples, key=lambda sample: not sample.records)
    pairs = []
    for fold in range(min(_FOLDS, len(order))):
        others = [sample for number, sample in enumerate(order) if number % _FOLDS != fold]
        pairs += _test(others, order[fold::_FOLDS], method, stop)
    return value_f1(pairs)


def _test(
    train: Sequence[Sample], test: Sequence[Sample], method: Method, stop: bool
) -> list[tuple[Sequence[Record], Sequence[Record]]]:
    wrapper = induce(train, method, stop=stop)
    return [(wrapper.apply(sample.html), sample.records) for sample in test]


def _count(records: Sequence[Record]) -> Counter[tuple[str, str]]:
    return Counter((label, squeeze(text)) for record in records for label, text in values(record))
