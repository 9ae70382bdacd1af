"""Splits discovered records into fields, and names them."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from statistics import mean

from portal_wrapping.wrappers.discovery import Region, leads_somewhere, link
from portal_wrapping.wrappers.marks import Mark
from portal_wrapping.wrappers.page import (
    BLOCKS,
    EMPHASIS,
    HEADINGS,
    Element,
    Slot,
    lineage,
    own_texts,
    slots_of,
    tag,
)

MAX_FIELDS = 20
_SAMPLE = 60
_ADDRESS = re.compile(r"(https?://|www\.|/)\S*( \(.*\))?$|\S+\.[a-z]{2,4}(/\S*| ›.*)?$")  # noqa: RUF001
_TITLE = re.compile(r"title|name|headline|subject|titel")
_SNIPPET = re.compile(r"snippet|descr|abstract|summary|excerpt|teaser")
_DATE = re.compile(r"\d{1,4}[-./]\d\d?[-./]\d{2,4}|\d\d?\.? \w{3,9} \d{4}|\w{3,9} \d\d?, \d{4}")


@dataclass(frozen=True)
class Column:
    """The slots that lie alike in their records, by the record's number."""

    slots: dict[int, Slot]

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

    @property
    def wordiness(self) -> float:
        """The share of letters, with an address counting as having none."""
        return mean(0 if _ADDRESS.match(t) else sum(map(str.isalpha, t)) / len(t) for t in self.texts)

    def share_named(self, pattern: re.Pattern[str]) -> float:
        names = (" ".join(e.get("class", "") for e in lineage(slot.element)[:2]) for slot in self.sample)
        return max(
            mean(bool(pattern.search(name.lower())) for name in names), bool(pattern.search(self.heading))
        )

    @cached_property
    def heading(self) -> str:
        """The heading of the table column that the slots fill, if they do."""
        around = lineage(self.sample[0].element)[:3]
        cell = next((element for element in around if element.tag in ("td", "th")), None)
        table = None if cell is None else next(cell.iterancestors("table"), None)
        if cell is None or table is None:
            return ""
        row, first = next(cell.iterancestors()), next(table.iter("tr"), table)
        is_heading = first is not row and len(first) == len(row) and first.find("th") is not None
        return _identifier(Slot(first[row.index(cell)]).text()) if is_heading else ""


def name_fields(regions: Sequence[Region]) -> list[list[Mark]]:
    """For each region its marks: title, url and snippet as far as it has them, then further fields."""
    columns = _columns(regions)
    if not columns:
        return [[] for _ in regions]
    title = max(columns, key=lambda column: _as_title(column, regions))
    named = {"title": title.slots, "url": _links(title, regions)}
    rest = [column for column in columns if not _overlaps(column, title)]
    snippet = max(rest, key=_as_snippet, default=None)
    if snippet and _as_snippet(snippet) > 0:
        named["snippet"] = snippet.slots
        rest = [column for column in rest if not _overlaps(column, snippet)]
    for name, column in _further(rest, len(regions)):
        free = (f"{name}_{n}" if n > 1 else name for n in range(1, MAX_FIELDS + 4))
        named[next(name for name in free if name not in (*named, "snippet"))] = column.slots
    return [
        [
            Mark(label, slots[n], slots[n].text())
            for label, slots in named.items()
            if n in slots and n in title.slots
        ]
        for n in range(len(regions))
    ]


def _columns(regions: Sequence[Region]) -> list[Column]:
    found = defaultdict[object, dict[int, Slot]](dict)
    for number, region in enumerate(regions):
        for path, slot in _slots(region):
            if slot.text():
                found[path].setdefault(number, slot)
                if classes := slot.element.get("class", "").split():
                    found[slot.source, classes[0]].setdefault(number, slot)
    distinct = {tuple(slots.values()): slots for slots in found.values() if len(slots) >= 0.3 * len(regions)}
    return [Column(slots) for slots in distinct.values()]


def _slots(region: Region) -> Iterator[tuple[object, Slot]]:
    """The region's slots that hold one line or paragraph, in page order, each with its path in the region."""
    pending = list(reversed(list(_numbered(region.elements, ()))))
    while pending:
        path, element = pending.pop()
        runs = list(slots_of(element, "phrase"))
        is_flat = next(element.iterdescendants(*BLOCKS - {"br"}), None) is None
        if is_flat or element.tag in HEADINGS:
            yield path, Slot(element)
        if len(runs) > 1 and next(own_texts(element), None):
            yield from (((path, n), run) for n, run in enumerate(run for run in runs if run.text()))
        if len(path) < 30:
            pending += reversed(list(_numbered(list(element), path)))
    parent = region.elements[0].getparent()
    for number, element in enumerate(region.elements):
        if parent is not None and element.tag not in EMPHASIS:
            until = next((e for e in islice(element.itersiblings(), 50) if e.tag not in EMPHASIS), None)
            if (element.tail or "").strip() or (until is not element.getnext() and element.tag == "br"):
                yield (
                    ("after", tag(element), sum(e.tag == element.tag for e in region.elements[:number])),
                    Slot(parent, "phrase", element, until),
                )


def _numbered(
    elements: Sequence[Element], path: tuple[object, ...]
) -> Iterator[tuple[tuple[object, ...], Element]]:
    counts = Counter[object]()
    for element in elements:
        counts[element.tag] += 1
        yield (*path, (element.tag, counts[element.tag])), element


def _as_title(column: Column, regions: Sequence[Region]) -> float:
    elements = [slot.element for slot in column.sample]
    linked = mean(any(e.tag == "a" for e in lineage(element)[:4]) for element in elements)
    headed = mean(any(e.tag in HEADINGS for e in lineage(element)[:3]) for element in elements)
    offset = mean(
        regions[n].page.order[slot.element] - regions[n].page.order[regions[n].elements[0]]
        for n, slot in islice(column.slots.items(), _SAMPLE)
    )
    size = min(1, column.length / 15) ** 0.5 * min(1, 100 / column.length) ** 2
    signs = 1 + 1.5 * linked + 1.5 * headed + column.share_named(_TITLE) + 1 / (1 + max(0, offset) / 5)
    coverage = len(column.slots) / len(regions)
    return float(coverage**2 * column.variety**0.5 * min(1, 0.05 + 2 * column.wordiness) * size * signs)


def _as_snippet(column: Column) -> float:
    if column.length < 25 and not column.share_named(_SNIPPET):
        return 0
    prose = min(column.length, 200) * column.wordiness * column.variety
    return prose * len(column.slots) * (1 + column.share_named(_SNIPPET))


def _links(title: Column, regions: Sequence[Region]) -> dict[int, Slot]:
    """The title's link or, where titles are plain text, the record's first."""
    anchors = {number: link(slot.element) for number, slot in title.slots.items()}
    if 2 * sum(anchor is not None for anchor in anchors.values()) < len(anchors):
        for number in anchors:
            inside = (a for element in regions[number].elements for a in element.iter("a"))
            anchors[number] = next(filter(leads_somewhere, inside), None)
    return {number: Slot(anchor, "@href") for number, anchor in anchors.items() if anchor is not None}


def _overlaps(column: Column, other: Column) -> bool:
    pairs = [(slot, other.slots[n]) for n, slot in islice(column.slots.items(), _SAMPLE) if n in other.slots]
    return 2 * sum(_within(a, b) or _within(b, a) for a, b in pairs) > len(pairs)


def _within(inner: Slot, outer: Slot) -> bool:
    if inner.element is outer.element:
        return inner == outer or outer.kind == "element"
    return not set(lineage(inner.element)).isdisjoint(outer.children())


def _further(columns: Sequence[Column], records: int) -> list[tuple[str, Column]]:
    """Of columns that lie inside each other, the innermost that leaves out nothing but fixed words."""
    chosen: list[Column] = []
    useful = [c for c in columns if len(c.slots) >= records / 2 and _is_value(c)]
    for column in sorted(useful, key=lambda column: (-len(column.slots), not column.heading, column.length)):
        if len(chosen) < MAX_FIELDS and not any(_overlaps(column, other) for other in chosen):
            chosen.append(column)
    return [(_name(column), column) for column in columns if any(column is other for other in chosen)]


def _is_value(column: Column) -> bool:
    if column.heading:
        return column.sample[0].element.tag in ("td", "th")
    is_fixed = len(set(column.texts)) == 1 and len(column.texts) > 1 and not _key(column)
    return (
        not is_fixed
        and not all(map(_ADDRESS.match, column.texts))
        and any(map(str.isalnum, "".join(column.texts)))
    )


def _key(column: Column) -> str:
    """The word before a colon that introduces every value."""

    def before(slot: Slot) -> str:
        parent = slot.element.getparent()
        element = slot.element if slot.kind != "element" or parent is None else parent
        until = slot.element if element is parent else None if slot.after is None else slot.after.getnext()
        return (
            Slot(element, "text", None, until).text() if until is not None or slot.after is not None else ""
        )

    keys = {
        match[1] if (match := re.search(r"([^\W\d][\w ]{0,24}?) ?:$", before(s))) else ""
        for s in column.sample
    }
    return _identifier(keys.pop()) if len(keys) == 1 else ""


def _name(column: Column) -> str:
    element = column.sample[0].element
    own = element.get("itemprop") or next(iter(element.get("class", "").split()), "")
    if name := column.heading or _key(column) or _identifier(own):
        return name
    if all(re.fullmatch(r"\(?(1[5-9]|20)\d\d\)?", text) for text in column.texts):
        return "year"
    return "date" if all(map(_DATE.search, column.texts)) else "field"


def _identifier(text: str) -> str:
    return "_".join(re.findall(r"[^\W_]+", text.lower()))[:40]
