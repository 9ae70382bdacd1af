"""Splits discovered records into columns: slots that have the same position in each record."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice, pairwise
from statistics import mean

from portal_wrapping.wrappers.pages.dom import ancestry, own_texts, role
from portal_wrapping.wrappers.pages.page import BLOCKS, HEADINGS, RUNS, WHOLE, Element, Slot, slots_of, tag
from portal_wrapping.wrappers.pages.tables import CELLS, Tables, cell_of
from portal_wrapping.wrappers.unlabelled.regions import Region
from portal_wrapping.wrappers.unlabelled.shifts import Path, key_before, signs

ADDRESS = re.compile(r"(https?://|www\.|/)\S*( [(-].*)?$|\S+\.[a-z]{2,4}(/\S*( [(-].*)?| \u203a.*)?$")

_RANK = re.compile(r"[#(]?(\d{1,6})([.):]?)(?: |$)")
_SAMPLE = 60
_MIN_PROSE = 45  # characters
_MAX_DEPTH = 30


@dataclass(frozen=True, eq=False)
class Column:
    slots: dict[int, Slot]  # by the record's number
    tables: Tables

    @cached_property
    def sample(self) -> list[Slot]:
        return list(self.slots.values())[:: len(self.slots) // _SAMPLE + 1]

    @cached_property
    def texts(self) -> list[str]:
        return [slot.text() for slot in self.sample]

    @property
    def variety(self) -> float:
        return len(set(self.texts)) / len(self.texts)

    @property
    def length(self) -> float:
        return mean(map(len, self.texts))

    @cached_property
    def letter_share(self) -> float:
        """The share of letters, with an address counting as having none."""
        return mean(0 if ADDRESS.match(t[:300]) else sum(map(str.isalpha, t)) / len(t) for t in self.texts)

    @cached_property
    def heading(self) -> str:
        """The heading of the table column that the slots fill, if they do."""
        cell = cell_of(self.sample[0].element, 3)
        return "" if cell is None else self.tables.heading(cell)

    def called(self, words: re.Pattern[str]) -> float:
        """The share of slots that have one of these words in their heading, or in a class near them."""
        by_class = self.share(2, lambda element: words.search(element.get("class", "")))
        return 1 if words.search(self.heading) else by_class

    def share(self, levels: int, test: Callable[[Element], object]) -> float:
        """The share of slots whose element or a near ancestor passes the test."""
        return mean(any(map(test, ancestry(slot.element)[:levels])) for slot in self.sample)

    @cached_property
    def key(self) -> str:
        """The words before a colon, or the "by", that introduce every value."""
        keys = set(map(key_before, self.sample))
        return keys.pop() if len(keys) == 1 else ""

    @property
    def label(self) -> str:
        """What the page calls it."""
        return self.heading or self.key

    @cached_property
    def is_ranked(self) -> bool:
        """Whether each slot begins with its place in the list, which differs with the query."""
        by_page, marks = defaultdict[Element, list[int]](list), set()
        for slot in self.slots.values():
            if not (match := _RANK.match(slot.text())):
                return False
            by_page[slot.element.getroottree().getroot()].append(int(match[1]))
            marks.add(match[2])
        steps = {after - before for ranks in by_page.values() for before, after in pairwise(ranks)}
        starts_again = sum(ranks[0] == 1 for ranks in by_page.values()) > 1  # which ids do not
        return steps == {1} and (starts_again or "" not in marks)

    def without(self, other: "Column") -> "Column":
        """Less the slots that the other column explains."""
        theirs = other.slots
        own = {n: slot for n, slot in self.slots.items() if n not in theirs or not _within(slot, theirs[n])}
        return Column(own or self.slots, self.tables)

    def overlaps(self, other: "Column") -> bool:
        pairs = [(own, other.slots[n]) for n, own in islice(self.slots.items(), _SAMPLE) if n in other.slots]
        return 2 * sum(_within(a, b) or _within(b, a) for a, b in pairs) > len(pairs)


def find_columns(regions: Sequence[Region], *, by_content: bool = False) -> list[Column]:
    """Group slots by their path in the record, and by nearby markup, since optional parts shift paths.

    With `by_content`, keys and kinds count too. That does not suit titles, which may look like anything.
    """
    found = defaultdict[Hashable, dict[int, Slot]](dict)
    lasts = defaultdict[Hashable, dict[int, Slot]](dict)
    tables = Tables()
    records = [_slots(region, tables) for region in regions]
    shifted = signs(records) if by_content else {}
    for number, placed in enumerate(records):
        for path, slot in placed:
            place, sign = shifted.get(slot, (path, ""))
            for key in (place, *_markup(slot)):
                found[key, sign].setdefault(number, slot)
            if slot.kind == WHOLE and slot.element.tag not in CELLS:
                lasts[path[:-1], tag(slot.element)][number] = slot
    # A record's prose moves up where an optional part before it is missing, but stays the last of its tag.
    every = [*found.values(), *filter(_is_prose, lasts.values())]
    distinct = {tuple(slots.values()): slots for slots in every if len(slots) >= 0.3 * len(regions)}
    return [Column(slots, tables) for slots in distinct.values()]


def _is_prose(slots: dict[int, Slot]) -> bool:
    return mean(len(slot.text()) >= _MIN_PROSE for slot in islice(slots.values(), _SAMPLE)) >= 0.9


def _markup(slot: Slot) -> Iterator[Hashable]:
    tags = tuple(map(tag, ancestry(slot.element)[:2]))
    name = slot.element.get("class", "").partition(" ")[0]
    if slot.kind == WHOLE and (name or not HEADINGS.isdisjoint(tags)):
        yield tags, name
        yield (tags[0], name) if name else tags
    elif slot.source == ("a", WHOLE) and (outer := role(ancestry(slot.element)[:2][-1])):
        yield tags, "in", outer


def _slots(region: Region, tables: Tables) -> list[tuple[Path, Slot]]:
    every = (*_inner_slots(region, tables), *_loose_slots(region, tables))
    return [(path, slot) for path, slot in every if slot.text()]


def _inner_slots(region: Region, tables: Tables) -> Iterator[tuple[Path, Slot]]:
    """The slots in a region's elements that hold one line or paragraph, in page order, with their paths."""
    pending = _numbered(region.elements, (), tables)[::-1]
    while pending:
        path, element = pending.pop()
        if element.tag in HEADINGS or next(element.iterdescendants(*BLOCKS - {"br"}), None) is None:
            yield path, Slot(element)
        runs = list(slots_of(element, "phrase")) if len(element) and next(own_texts(element), None) else []
        if len(runs) > 1 or (runs and (element[0].text or "").endswith(":")):  # others may have more lines
            yield from (((*path, ("run", n)), run) for n, run in enumerate(filter(Slot.text, runs)))
        if len(path) < _MAX_DEPTH:
            is_first_row = element.tag == "tr" and element is region.elements[0]
            spanning = tables.from_above(element) if is_first_row else []
            pending += _numbered([*spanning, *element], path, tables)[::-1]


def _loose_slots(region: Region, tables: Tables) -> Iterator[tuple[Path, Slot]]:
    """The text between a region's elements, where records are set apart by nothing but line breaks."""
    parent = region.parent
    ends_phrase = RUNS["phrase"]
    for path, element in _numbered(region.elements, (("after", 0),), tables):
        if parent is not None and ends_phrase(element.tag):
            until = next((e for e in element.itersiblings() if ends_phrase(e.tag)), None)
            run = Slot(parent, "phrase", element, until)
            if any((e.tail or "").strip() for e in (element, *run.children())):
                yield path, run


def _numbered(elements: Iterable[Element], path: Path, tables: Tables) -> list[tuple[Path, Element]]:
    counts = Counter[str]()
    numbered = []
    for element in elements:
        counts[tag(element)] += 1
        number = tables.column(element) if element.tag in CELLS else counts[tag(element)]
        numbered.append(((*path, (tag(element), number)), element))
    return numbered


def _within(inner: Slot, outer: Slot) -> bool:
    if inner.element is outer.element:
        return inner == outer or outer.kind == WHOLE
    return not set(ancestry(inner.element)).isdisjoint(outer.children())
