"""Features of a slot's surroundings. A clue is one feature: a probe's name and the value that it saw.

Every probe looks at a bounded number of nodes, so applying a wrapper takes linear time.
Probes take many slots at once, because on a generated page most slots share the same few values.
"""

import re
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from itertools import islice
from typing import NamedTuple

from portal_wrapping.wrappers.pages.facts import DIGITS, MAX_FIXED_TEXT, MAX_ITEMS, NOTHING, PageFacts, Seen
from portal_wrapping.wrappers.pages.likeness import kind
from portal_wrapping.wrappers.pages.page import RUNS, Element, Page, Slot, tag, tidy
from portal_wrapping.wrappers.pages.tables import CELLS, cell_of

Clue = tuple[str, str]

KIND = "value is"

_LEVELS = ("element", "parent", "ancestor 2", "ancestor 3", "ancestor 4")
_LETTERS = re.compile(r"[^\W\d]+(?: [^\W\d]+)*")


class Probe(NamedTuple):
    look: Callable[[PageFacts, Sequence[Slot]], Iterable[Seen]]
    cost: float  # the time per slot, relative to other probes
    single: bool = False  # whether it returns at most one value per slot


class Context:
    """The clues of one page's slots, for learning."""

    def __init__(self, page: Page) -> None:
        self.facts = PageFacts(page)
        self._clues: dict[Slot, frozenset[Clue]] = {}

    def clues(self, slot: Slot) -> frozenset[Clue]:
        if slot not in self._clues:
            self.all_clues([slot])
        return self._clues[slot]

    def all_clues(self, slots: Sequence[Slot]) -> list[frozenset[Clue]]:
        new = [slot for slot in slots if slot not in self._clues]
        columns = [probe.look(self.facts, new) for probe in _WEIGHED.values()]
        for slot, *row in zip(new, *columns, strict=True):
            by_probe = zip(_WEIGHED, row, strict=True)
            clues = frozenset((name, each) for name, seen in by_probe for each in seen)
            self._clues[slot] = clues - _among_cells(slot, clues)
        return [self._clues[slot] for slot in slots]


def _among_cells(slot: Slot, clues: frozenset[Clue]) -> set[Clue]:
    """A cell's place among its siblings, which shifts below a cell that spans rows. Its column does not."""
    around = (slot.element, *islice(slot.element.iterancestors(), 2))
    levels = [level for level, element in zip(_LEVELS, around, strict=False) if element.tag in CELLS]
    probes = {f"{level} {verb}" for level in levels for verb in ("is number", "follows", "precedes")}
    return {clue for clue in clues if clue[0] in probes} if probes else set()


def _ancestors(height: int, slots: Sequence[Slot]) -> Sequence[Element | None]:
    elements: list[Element | None] = [slot.element for slot in slots]
    for _ in range(height):
        elements = [None if element is None else element.getparent() for element in elements]
    return elements


def _is(height: int, facts: PageFacts, slots: Sequence[Slot]) -> Iterable[Seen]:
    return map(facts.traits, _ancestors(height, slots))


def _follows(height: int, facts: PageFacts, slots: Sequence[Slot]) -> Iterable[Seen]:
    return map(facts.names, [None if e is None else e.getprevious() for e in _ancestors(height, slots)])


def _precedes(height: int, facts: PageFacts, slots: Sequence[Slot]) -> Iterable[Seen]:
    return map(facts.names, [None if e is None else e.getnext() for e in _ancestors(height, slots)])


def _number(height: int, facts: PageFacts, slots: Sequence[Slot]) -> Iterable[Seen]:
    return map(facts.number, _ancestors(height, slots))


def _column(facts: PageFacts, slots: Sequence[Slot]) -> Iterable[Seen]:
    return map(facts.column, [cell_of(slot.element) for slot in slots])


def _column_heading(facts: PageFacts, slots: Sequence[Slot]) -> Iterable[Seen]:
    return map(facts.column_heading, [cell_of(slot.element) for slot in slots])


def _runs(facts: PageFacts, slots: Sequence[Slot]) -> Iterable[Seen]:
    for slot in slots:
        ends = [("after", slot.after), ("until", slot.until)] if slot.kind in RUNS else []
        yield tuple(f"{side} {name}" for side, element in ends for name in facts.names(element))


def _path(facts: PageFacts, slots: Sequence[Slot]) -> Iterable[Seen]:
    outer = map(facts.tags, _ancestors(1, slots))
    return map(facts.paths, outer, [tag(slot.element) for slot in slots])


def _inside(facts: PageFacts, slots: Sequence[Slot]) -> Iterable[Seen]:
    return map(facts.inherited_traits, _ancestors(1, slots))


def _holds(facts: PageFacts, slots: Sequence[Slot]) -> Iterable[Seen]:
    for slot in slots:
        yield sum(map(facts.names, islice(slot.children(), 4)), ()) or NOTHING


def _text_before(distance: int, facts: PageFacts, slots: Sequence[Slot]) -> Iterable[Seen]:
    return map(facts.fixed_text, [start - distance for start in facts.page.beginnings(slots)])


def _text_after(facts: PageFacts, slots: Sequence[Slot]) -> Iterable[Seen]:
    return map(facts.fixed_text, [facts.page.span(slot)[1] for slot in slots])


def _heading(facts: PageFacts, slots: Sequence[Slot]) -> Iterable[Seen]:
    """The texts that open the enclosing elements: a row's key, a section's heading."""
    starts, fixed_text = facts.page.starts, facts.fixed_text
    for slot, own in zip(slots, facts.page.beginnings(slots), strict=True):
        seen: tuple[str, ...] = ()
        for element in (slot.element, *islice(slot.element.iterancestors(), 3)):
            if starts[element] < own:
                own = starts[element]
                seen += fixed_text(own)
        yield seen


def _looks(_: PageFacts, slots: Sequence[Slot]) -> Iterable[Seen]:
    for slot in slots:
        text = tidy("".join(islice(slot.pieces(), MAX_ITEMS))[:1000])
        form = _LETTERS.sub("a", DIGITS.sub("0", text[:MAX_FIXED_TEXT]))
        length = "short" if len(text) < 20 else "medium" if len(text) < 90 else "long"
        yield length, f"{form[:1]}...", f"{form[:3]}...", *([form] if len(text) <= MAX_FIXED_TEXT else [])


def _kind(_: PageFacts, slots: Sequence[Slot]) -> Iterable[Seen]:
    for slot in slots:
        yield () if slot.is_attribute else (kind("".join(islice(slot.pieces(), MAX_ITEMS)).strip()),)


def _starts(facts: PageFacts, slots: Sequence[Slot]) -> Iterable[Seen]:
    for slot, start in zip(slots, facts.page.beginnings(slots), strict=True):
        texts = () if slot.is_attribute else facts.fixed_text(start)
        yield texts and (texts[0].partition(" ")[0],)


def _by_level(verb: str, look: Callable[..., Iterable[Seen]], levels: int) -> dict[str, Probe]:
    names = _LEVELS[:levels]
    return {f"{name} {verb}": Probe(partial(look, n), 1, look is _number) for n, name in enumerate(names)}


TEXT_PROBES = {
    "text before is": Probe(partial(_text_before, 1), 1, single=True),
    "second text before is": Probe(partial(_text_before, 2), 1, single=True),
    "text after is": Probe(_text_after, 1, single=True),
    "heading is": Probe(_heading, 2),
    "value starts with": Probe(_starts, 1, single=True),
}
PROBES = {
    **_by_level("is", _is, 5),
    **_by_level("follows", _follows, 3),
    **_by_level("precedes", _precedes, 3),
    **_by_level("is number", _number, 3),
    "column is": Probe(_column, 2, single=True),
    "column heading is": Probe(_column_heading, 2, single=True),
    "runs": Probe(_runs, 3),
    "path is": Probe(_path, 2),
    "inside": Probe(_inside, 4),
    "holds": Probe(_holds, 3),
    "value looks": Probe(_looks, 7),
    KIND: Probe(_kind, 7, single=True),
    **TEXT_PROBES,
}
_WEIGHED = {name: probe for name, probe in PROBES.items() if name != KIND}  # whose points are fixed
