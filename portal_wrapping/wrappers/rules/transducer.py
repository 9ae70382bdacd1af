"""The default transducer. Each field has one rule: clues with points, and the points that a slot needs."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import compress
from operator import add
from typing import Literal

from portal_wrapping.wrappers.pages.clues import PROBES, Probe
from portal_wrapping.wrappers.pages.cuts import Cut
from portal_wrapping.wrappers.pages.facts import PageFacts
from portal_wrapping.wrappers.pages.likeness import has_most
from portal_wrapping.wrappers.pages.marks import Mark
from portal_wrapping.wrappers.pages.page import RUNS, WHOLE, Page, Slot, squeeze
from portal_wrapping.wrappers.rules.overlaps import settle, without_overlaps

MARGIN = 50  # points between the threshold and the samples on either side of it


@dataclass(frozen=True)
class Rule:
    label: str
    sources: tuple[tuple[str, str], ...]
    points: dict[str, dict[str, int]]  # by probe, then by what it sees
    needs: int
    doubt: int  # a near miss, at most this many points short, can fill a gap in a record
    cut: Cut
    echoes: tuple["Rule", ...] = ()  # rules for other slots with the same value; they vote on the result
    rivals: tuple[tuple[str, ...], ...] = ()  # a value with most of the traits in one of these is refused

    def __post_init__(self) -> None:
        if unknown := self.points.keys() - PROBES.keys():
            raise ValueError(f"unknown clue {min(unknown)!r}")
        if not all(name and (kind in (WHOLE, *RUNS) or kind.startswith("@")) for name, kind in self.sources):
            raise ValueError("a source needs a tag and a kind")
        if any(rule.label != self.label for rule in self.echoes):
            raise ValueError("an echo needs the label of its rule")

    def marks(self, facts: PageFacts, listing: bool) -> list[Mark]:
        scores = self._near_enough(facts, listing)
        if self.rivals:
            scores = {slot: score for slot, score in scores.items() if not self._is_rival(slot.text())}
        marks = [
            Mark(self.label, slot, value, scores[slot])
            for slot in without_overlaps(scores)
            for value in self.cut.apply(slot.text())
        ]
        return _vote(marks, [rule.marks(facts, listing) for rule in self.echoes]) if self.echoes else marks

    def _is_rival(self, text: str) -> bool:
        return any(has_most(text, traits) for traits in self.rivals)

    def _has_other_class(self, facts: PageFacts, slot: Slot) -> bool:
        """Whether the samples showed that the element's class means something else."""
        points = self.points.get("element is", {})
        return any(points.get(trait, 0) <= -MARGIN / 2 for trait in facts.traits(slot.element))

    def _near_enough(self, facts: PageFacts, listing: bool) -> dict[Slot, int]:
        """The scores of the slots that pass, and of the near misses that could be useful.

        Near misses need few points, so ruling them out is slow. Once a detail page's value is found, they
        can only continue its enumeration, so only its siblings are checked.
        """
        slots = facts.page.slots(self.sources)
        if listing:
            scores = self._scores(facts, slots, -self.doubt).items()
            return {slot: n for slot, n in scores if n >= 0 or not self._has_other_class(facts, slot)}
        sure = self._scores(facts, slots, 0)
        if len(parents := {slot.element.getparent() for slot in sure}) == 1:
            slots = [slot for slot in slots if slot.element.getparent() in parents]
        return sure | self._scores(facts, [slot for slot in slots if slot not in sure], -self.doubt)

    def _scores(self, facts: PageFacts, slots: list[Slot], floor: int) -> dict[Slot, int]:
        """The points above the threshold. A slot is dropped as soon as it cannot reach the floor."""
        scores = [-self.needs] * len(slots)
        for probe, points, to_come in self._steps:
            if not slots:
                break
            least = floor - to_come
            column = list(probe.look(facts, slots))
            gain = {seen: sum(map(points.__getitem__, points.keys() & seen)) for seen in set(column)}
            scores = list(map(add, scores, map(gain.__getitem__, column)))
            if min(scores) < least:
                viable = [score >= least for score in scores]
                slots, scores = list(compress(slots, viable)), list(compress(scores, viable))
        return dict(zip(slots, scores, strict=True))

    @cached_property
    def _steps(self) -> list[tuple[Probe, dict[str, int], int]]:
        """The probes, by most points per cost, each with the most points that the later ones can add."""
        gains = {name: _most(PROBES[name], points) for name, points in self.points.items()}
        names = sorted(gains, key=lambda name: -gains[name] / PROBES[name].cost)
        return [
            (PROBES[name], self.points[name], sum(gains[later] for later in names[number:]))
            for number, name in enumerate(names, 1)
        ]

    def renamed(self, label: str) -> "Rule":
        return replace(self, label=label, echoes=tuple(rule.renamed(label) for rule in self.echoes))

    def describe(self) -> Iterator[str]:
        sources = " or ".join(
            f"<{name}>" if kind == WHOLE else f"{kind} of <{name}>" for name, kind in self.sources
        )
        yield f"{self.label}: {', '.join(filter(None, [sources, str(self.cut)]))}, with {self.needs} points"
        clues = [(gain, probe, seen) for probe in self.points for seen, gain in self.points[probe].items()]
        for gain, probe, seen in sorted(clues, key=lambda clue: -abs(clue[0])):
            yield f"  {gain:+4}  {probe} {seen}"
        yield from (f"  but no value with most of: {', '.join(traits)}" for traits in self.rivals)
        for rule in self.echoes:
            yield "  and, with a vote of its own,"
            yield from (f"  {line}" for line in rule.describe())


@dataclass(frozen=True)
class RuleTransducer:
    rules: tuple[Rule, ...]
    method: Literal["context"] = "context"
    exclusive: tuple[str, ...] = ()  # labels that shared no slot with another in the samples

    @property
    def labels(self) -> set[str]:
        return {rule.label for rule in self.rules}

    def marks(self, page: Page, listing: bool) -> list[Mark]:
        facts = PageFacts(page)
        marks = [m._replace(rule=n) for n, rule in enumerate(self.rules) for m in rule.marks(facts, listing)]
        return settle(marks, self.exclusive) if listing else marks

    def renamed(self, names: Mapping[str, str]) -> "RuleTransducer":
        rules = tuple(rule.renamed(names[rule.label]) for rule in self.rules)
        return RuleTransducer(rules, exclusive=tuple(names.get(label, label) for label in self.exclusive))

    def describe(self) -> Iterator[str]:
        for rule in self.rules:
            yield from rule.describe()


def _most(probe: Probe, points: Mapping[str, int]) -> int:
    """No slot gets more points than this from the probe."""
    gains = [0, *(gain for gain in points.values() if gain > 0)]
    return max(gains) if probe.single else sum(gains)


def _vote(own: list[Mark], echoes: Sequence[list[Mark]]) -> list[Mark]:
    """The marks of the rule whose best value has the most support. The field's own place counts most."""
    ballots = [(marks, weight) for marks, weight in [(own, 2.5), *((e, 1.0) for e in echoes)] if marks]
    support = defaultdict[str, float](float)
    for marks, weight in ballots:
        support[squeeze(marks[0].value)] += weight * (min(marks[0].score, MARGIN) + MARGIN)
    winner = max((marks for marks, _ in ballots), key=lambda m: support[squeeze(m[0].value)], default=own)
    return own if winner is own else winner[:1]
