"""Chooses one position for each labelled value that a page shows several times.

The values of a field have similar surroundings, so all their candidate slots vote on the clues. Record
order and closeness to the record's other values break ties. Then the chosen slots vote again, so that a
field which every record shows twice is taken from the same place in all of them.
"""

from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial

from portal_wrapping.wrappers.errors import WrapperError
from portal_wrapping.wrappers.labelled.locating import Locator
from portal_wrapping.wrappers.labelled.slot_scores import TIE, ambiguity, around_link, closeness, slot_score
from portal_wrapping.wrappers.pages.clues import Clue, Context
from portal_wrapping.wrappers.pages.marks import Mark, MarkedPage
from portal_wrapping.wrappers.pages.page import Page, Slot, squeeze

_MAX_OPTIONS = 30
_NESTED = 9  # candidates are in page order, so those inside a slot are among this many beside it

_Value = tuple[str, str]  # label and text
_Position = tuple[int, int]
_Votes = dict[str, dict[Clue, float]]


@dataclass(frozen=True)
class Labelled:
    page: Page
    records: list[list[_Value]]
    name: str = "the page"


@dataclass(frozen=True)
class _Located:
    """A labelled page with the candidate slots of each value."""

    page: Page
    context: Context
    records: list[list[_Value]]
    options: dict[_Value, list[Slot]]


def align(samples: Sequence[Labelled]) -> list[MarkedPage]:
    found = [_locate(sample) for sample in samples]
    votes = _votes((s.context, label, slots) for s in found for (label, _), slots in s.options.items())
    pages = [_Chooser(located, votes).choose() for located in found]
    chosen = zip(found, pages, strict=True)
    votes = _votes((s.context, mark.label, [mark.slot]) for s, page in chosen for mark in page.marks())
    return [_Chooser(located, votes).choose() for located in found]


def _locate(sample: Labelled) -> _Located:
    page, records = sample.page, sample.records
    wanted = list(dict.fromkeys(pair for record in records for pair in record))
    locator = Locator(page, [value for _, value in wanted])
    options = {(label, value): locator.exact(value) for label, value in wanted}
    in_parts = {label for (label, _), slots in options.items() if not slots}
    for label, value in wanted:
        if label in in_parts:  # this field is part of longer texts, so an exact match may be chance
            options[label, value] = list(dict.fromkeys(options[label, value] + locator.containing(value)))
        if not options[label, value]:
            nearest = locator.nearest(value)
            hint = f"The page has {nearest!r}." if nearest else "Copy it from the page, or leave it out."
            raise WrapperError(f"{sample.name}: the {label} {value!r} is not on the page. {hint}")
    return _Located(page, Context(page), records, options)


def _votes(ballots: Iterable[tuple[Context, str, Sequence[Slot]]]) -> _Votes:
    """For each label and clue, the share of the values that have a place with this clue."""
    counts = defaultdict[str, Counter[Clue]](Counter)
    totals = Counter[str]()
    for context, label, slots in ballots:
        counts[label].update({clue for slot in slots for clue in (*context.clues(slot), ("kind", slot.kind))})
        totals[label] += 1
    return {
        label: defaultdict(float, {c: n / totals[label] for c, n in counts[label].items()})
        for label in counts
    }


def _scores(located: _Located, value: _Value, votes: _Votes) -> dict[Slot, float]:
    slots, is_list = located.options[value], len(located.records) > 1
    return {
        slot: slot_score(*value, slot, located.context.clues(slot), votes[value[0]])
        - ambiguity(slot, slots[max(0, number - _NESTED) : number + _NESTED])
        - is_list * around_link(slot)
        for number, slot in enumerate(slots)
    }


class _Chooser:
    def __init__(self, located: _Located, votes: _Votes) -> None:
        self._located = located
        self._position = located.page.position
        self._end = (len(located.page.order), 0)
        self._scores = {value: _scores(located, value, votes) for value in located.options}
        self._options = {value: self._shortlist(scores) for value, scores in self._scores.items()}

    def choose(self) -> MarkedPage:
        anchors = self._anchors()
        limits = [*(self._position(anchor.slot) for anchor in anchors[1:]), self._end]
        records: list[list[Mark]] = []
        for pairs, anchor, limit in zip(self._located.records, anchors, limits, strict=False):
            start = self._position(records[-1][-1].slot) if records else (-1, 0)
            records.append(self._record(pairs, anchor, start, limit))
        return MarkedPage(self._located.page, records, occurrences=self._occurrences())

    def _occurrences(self) -> dict[str, list[Slot]]:
        if len(self._located.records) != 1:
            return {}
        return {
            squeeze(text): sorted(scores, key=lambda slot: self._lateness(slot) - scores[slot])
            for (_, text), scores in self._scores.items()
        }

    def _shortlist(self, scores: dict[Slot, float]) -> list[Slot]:
        least = max(scores.values()) - 1
        return sorted((slot for slot in scores if scores[slot] >= least), key=self._position)

    def _anchors(self) -> list[Mark]:
        """Place each record's least ambiguous value, as early as possible after the previous record's."""
        anchors: list[Mark] = []
        uses = Counter(value for pairs in self._located.records for value in pairs)
        for pairs in self._located.records:
            value = min(pairs, key=lambda v: (uses[v], len({slot.element for slot in self._options[v]})))
            start = self._position(anchors[-1].slot) if anchors else (-1, 0)
            slots = self._between(value, start, self._end)
            anchors.append(Mark(value[0], self._best(value, slots, lambda _: 0), value[1]))
        return anchors

    def _record(self, pairs: list[_Value], anchor: Mark, start: _Position, limit: _Position) -> list[Mark]:
        record = [anchor]
        others = list(pairs)
        others.remove((anchor.label, anchor.value))
        origin = self._position(anchor.slot)[0]
        for value in others:
            taken = {mark.slot.element for mark in record if (mark.label, mark.value) == value}
            slots = self._between(value, start, limit)
            slots.sort(key=lambda slot: abs(self._position(slot)[0] - origin))
            free = [slot for slot in slots if slot.element not in taken] or slots
            record.append(Mark(value[0], self._best(value, free, partial(closeness, anchor.slot)), value[1]))
        return sorted(record, key=lambda mark: self._position(mark.slot))

    def _best(self, value: _Value, slots: Sequence[Slot], bonus: Callable[[Slot], float]) -> Slot:
        """The best-scoring slot. The first of look-alikes is favoured: the rest may be other records'."""
        earlier = Counter[object]()
        scores = {}
        for slot in slots:
            style = slot.source, slot.element.get("class")
            penalty = earlier[style] * (2 * TIE if len(self._located.records) > 1 else TIE / 10)
            scores[slot] = self._scores[value][slot] + bonus(slot) - penalty - self._lateness(slot)
            earlier[style] += 1
        return max(slots, key=scores.__getitem__)

    def _lateness(self, slot: Slot) -> float:
        """A penalty for late slots: a detail page states facts near the top, and repeats them below."""
        is_list = len(self._located.records) > 1
        return 0 if is_list else 4 * TIE * self._position(slot)[0] / len(self._located.page.order)

    def _between(self, value: _Value, start: _Position, limit: _Position) -> list[Slot]:
        """The value's places in this stretch of the page or, if it has none there, the nearest."""
        slots = self._options[value]
        first = bisect_right(slots, start, key=self._position)
        last = bisect_left(slots, limit, key=self._position)
        inside = slots[first : min(last, first + _MAX_OPTIONS)]
        return inside or slots[max(0, first - _MAX_OPTIONS) : first + 1][::-1]
