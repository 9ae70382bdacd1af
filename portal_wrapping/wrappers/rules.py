"""The default transducer. Each field has one rule: clues with points, and the points that a slot needs."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

from portal_wrapping.wrappers.context import COSTLY_PROBES, PROBES, Context, Probe
from portal_wrapping.wrappers.cuts import Cut
from portal_wrapping.wrappers.marks import Mark
from portal_wrapping.wrappers.page import WHOLE, Element, Page, Slot, squeeze

MARGIN = 50  # points between the threshold and the samples on either side of it


@dataclass(frozen=True)
class Rule:
    label: str
    sources: tuple[tuple[str, str], ...]
    points: dict[str, dict[str, int]]  # by probe, then by what it sees
    needs: int
    doubt: int  # a slot that lacks no more points than this can fill a gap in a record
    cut: Cut
    echoes: tuple["Rule", ...] = ()  # for other places that showed the same value; they have a vote

    def __post_init__(self) -> None:
        if unknown := self.points.keys() - PROBES.keys():
            raise ValueError(f"unknown clue {min(unknown)!r}")
        if not all(name and kind for name, kind in self.sources):
            raise ValueError("a source needs a tag and a kind")

    def marks(self, page: Page, context: Context) -> list[Mark]:
        scored = ((slot, self._score(context, slot)) for slot in page.slots(self.sources))
        scores = {slot: score for slot, score in scored if score is not None}
        marks = [
            Mark(self.label, slot, value, scores[slot])
            for slot in _without_overlaps(scores)
            for value in self.cut.apply(slot.text())
        ]
        return _vote(marks, [echo.marks(page, context) for echo in self.echoes]) if self.echoes else marks

    def _score(self, context: Context, slot: Slot) -> int | None:
        """The points above the threshold, or None as soon as the slot cannot come near it."""
        score = -self.needs
        for probe, points, least in self._steps:
            for seen in points.keys() & probe(context, slot):
                score += points[seen]
            if score < least:
                return None
        return score

    @cached_property
    def _steps(self) -> list[tuple[Probe, dict[str, int], int]]:
        """The probes, weightiest first, each with the least score from which the later ones can recover."""
        gains = {probe: sum(max(0, worth) for worth in self.points[probe].values()) for probe in self.points}
        probes = sorted(gains, key=lambda probe: -gains[probe] / (3 if probe in COSTLY_PROBES else 1))
        return [
            (
                PROBES[probe],
                self.points[probe],
                -self.doubt - sum(map(gains.__getitem__, probes[index + 1 :])),
            )
            for index, probe in enumerate(probes)
        ]

    def renamed(self, label: str) -> "Rule":
        return replace(self, label=label, echoes=tuple(echo.renamed(label) for echo in self.echoes))

    def describe(self) -> Iterator[str]:
        sources = " or ".join(
            f"<{name}>" if kind == WHOLE else f"{kind} of <{name}>" for name, kind in self.sources
        )
        yield f"{self.label}: {', '.join(filter(None, [sources, str(self.cut)]))}, with {self.needs} points"
        clues = [(worth, probe, seen) for probe in self.points for seen, worth in self.points[probe].items()]
        for worth, probe, seen in sorted(clues, key=lambda clue: -abs(clue[0])):
            yield f"  {worth:+4}  {probe} {seen}"
        for echo in self.echoes:
            yield "  and, with a vote of its own,"
            yield from (f"  {line}" for line in echo.describe())


@dataclass(frozen=True)
class RuleTransducer:
    rules: tuple[Rule, ...]
    method: Literal["context"] = "context"

    @property
    def labels(self) -> set[str]:
        return {rule.label for rule in self.rules}

    def marks(self, page: Page) -> list[Mark]:
        context = Context(page)
        return [
            mark._replace(rule=n) for n, rule in enumerate(self.rules) for mark in rule.marks(page, context)
        ]

    def renamed(self, names: Mapping[str, str]) -> "RuleTransducer":
        return RuleTransducer(tuple(rule.renamed(names[rule.label]) for rule in self.rules))

    def describe(self) -> Iterator[str]:
        for rule in self.rules:
            yield from rule.describe()


def _vote(own: list[Mark], echoes: Sequence[list[Mark]]) -> list[Mark]:
    """The marks of the rule whose best value has the most support. The field's own place counts most."""
    ballots = [(marks, weight) for marks, weight in [(own, 2.5), *((e, 1.0) for e in echoes)] if marks]
    support = defaultdict[str, float](float)
    for marks, weight in ballots:
        support[squeeze(marks[0].value)] += weight * (min(marks[0].score, MARGIN) + MARGIN)
    winner = max((marks for marks, _ in ballots), key=lambda m: support[squeeze(m[0].value)], default=own)
    return own if winner is own else winner[:1]


def _without_overlaps(scores: Mapping[Slot, int]) -> Sequence[Slot]:
    """Of slots that lie inside each other, the best."""
    kept: list[Slot] = []
    whole: set[Element] = set()
    enclosing: set[Element] = set()
    starts: set[tuple[Element, Element | None]] = set()
    for slot in sorted(scores, key=lambda slot: -scores[slot]):
        around = [slot.element, *slot.element.iterancestors()]
        if (slot.element, slot.after) in starts or not whole.isdisjoint(around):
            continue
        if slot.kind == WHOLE and slot.element in enclosing:
            continue
        kept.append(slot)
        starts.add((slot.element, slot.after))
        enclosing.update(around)
        if slot.kind == WHOLE:
            whole.add(slot.element)
    return kept
