"""Groups a page's marks into records, and nests them as the labels were nested."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import groupby, pairwise

from portal_wrapping.wrappers.labels import Record
from portal_wrapping.wrappers.marks import Mark, MarkedPage
from portal_wrapping.wrappers.page import BLOCKS, Element, Page, Slot, common_ancestor, lineage, tidy


@dataclass(frozen=True)
class Shape:
    fields: tuple[str, ...]
    lists: tuple[str, ...] = ()  # labels, or beginnings of paths, that hold a list
    usual: tuple[str, ...] = ()  # fields that nearly every record has
    shared: tuple[str, ...] = ()  # headings, which belong to all the records below them
    key: str | None = None  # a field that every record has once
    breaks: tuple[tuple[str, str], ...] = ()  # neighbours that were only seen in different records
    height: int = 0  # the fewest levels from a record's key up to an element with the next one's
    listing: bool = True  # whether the samples were lists, and not pages of one record

    def group(self, page: Page, marks: Sequence[Mark]) -> list[list[Mark]]:
        marks = sorted(marks, key=lambda mark: page.position(mark.slot))
        sure = [mark for mark in marks if mark.score >= 0 and mark.label not in self.shared]
        records = self._split(sure, "") if self.listing or self._repeats(sure) else [sure] * bool(sure)
        _fill(records, [mark for mark in marks if mark.score < 0 and mark.label in self.usual])
        if len(records) == 1 and not self.listing:
            records = [self._with_whole_rows(records[0], marks)]
        if self.listing and self.key:
            records = [record for record in records if any(mark.label == self.key for mark in record)]
        for label in self.shared:
            _inherit(page, records, [mark for mark in marks if mark.label == label and mark.score >= 0])
        return records

    def nest(self, marks: Sequence[Mark], path: str = "") -> Record:
        record: Record = {}
        inner = (field.removeprefix(path) for field in self.fields if field.startswith(path))
        for name in dict.fromkeys(field.partition(".")[0] for field in inner):
            label = path + name
            if own := [mark for mark in marks if mark.label == label]:
                record[name] = self._value(label, own)
            elif below := [mark for mark in marks if mark.label.startswith(f"{label}.")]:
                parts = self._split(below, f"{label}.") if label in self.lists else None
                record[name] = (
                    [self.nest(p, f"{label}.") for p in parts] if parts else self.nest(below, f"{label}.")
                )
        return record

    def renamed(self, names: Mapping[str, str]) -> "Shape":
        fields, usual, shared = (
            tuple(names[f] for f in part) for part in (self.fields, self.usual, self.shared)
        )
        lists = tuple(names.get(label, label) for label in self.lists)
        breaks = tuple((names[first], names[second]) for first, second in self.breaks)
        return replace(
            self,
            fields=fields,
            lists=lists,
            usual=usual,
            shared=shared,
            key=self.key and names[self.key],
            breaks=breaks,
        )

    def _with_whole_rows(self, record: list[Mark], marks: Sequence[Mark]) -> list[Mark]:
        """The record with each slot once, and with the doubtful rest of the enumerations it has begun."""
        chosen = {(mark.label, mark.slot) for mark in record}
        distinct = {mark[:3]: mark for mark in sorted(marks, key=lambda mark: mark.score)}
        unique = [mark for mark in marks if distinct[mark[:3]] is mark]
        rows = (row for label in self.fields for row in _rows([m for m in unique if m.label == label]))
        return [mark for row in rows if any((m.label, m.slot) in chosen for m in row) for mark in row]

    def _value(self, label: str, marks: Sequence[Mark]) -> str | list[str]:
        if label in self.lists:
            return [mark.value for mark in marks]
        best = max(marks, key=lambda mark: mark.score)
        # Samples with one author do not show that a book can have two.
        row = [best] if self.listing else next(row for row in _rows(marks) if best in row)
        return [mark.value for mark in row] if len(row) > 1 else best.value

    def _singles(self, marks: Sequence[Mark], path: str) -> Counter[str]:
        """How often the labels occur that a record at this path has only once."""
        lists = tuple(f"{label}." for label in self.lists if label.startswith(path))
        return Counter(mark.label for mark in marks if not f"{mark.label}.".startswith(lists))

    def _repeats(self, marks: Sequence[Mark]) -> bool:
        """Whether this page is a list, although every sample had one record."""
        counts = self._singles(marks, "")
        return 2 * sum(count > 1 for count in counts.values()) > len(counts)

    def _split(self, marks: Sequence[Mark], path: str) -> list[list[Mark]]:
        """Split along the page's tree until no field repeats, then join the siblings that belong together."""
        records: list[list[Mark]] = []
        for part in self._parts(marks, path):
            if records and self._continues(records[-1], part, path):
                records[-1] += part
            else:
                records.append(part)
        return records

    def _parts(self, marks: Sequence[Mark], path: str) -> Iterator[list[Mark]]:
        pending = [list(marks)] * bool(marks)
        while pending:
            part = pending.pop()
            counts = self._singles(part, path)
            if len(part) == 1 or self._has_one_key(part, counts) or max(counts.values(), default=2) == 1:
                yield part
            else:
                pending += reversed(_branches(part))

    def _has_one_key(self, part: Sequence[Mark], counts: Counter[str]) -> bool:
        """Rivals for the key that lie closer together than two records ever did count as one."""
        if not self.key or not counts[self.key]:
            return False
        keys = [mark.slot.element for mark in part if mark.label == self.key]
        return len(keys) == 1 or _height(keys) < min(self.height, 3)

    def _continues(self, record: Sequence[Mark], part: Sequence[Mark], path: str) -> bool:
        if not path and (record[-1].label, part[0].label) in self.breaks:
            return False
        return self._singles(record[-50:], path).keys().isdisjoint(self._singles(part, path))


def learn_shape(pages: Sequence[MarkedPage], fields: Sequence[str], lists: set[str], listing: bool) -> Shape:
    records = [record for page in pages for record in page.records]
    counts = [Counter(mark.label for mark in record) for record in records]
    presence = Counter(label for count in counts for label in count)
    shared = [field for field in fields if _is_shared(pages, field)]
    if len(shared) == len(fields):
        shared = []
    in_lists = tuple(f"{label}." for label in lists)
    once = [f for f in fields if all(count[f] == 1 for count in counts) and not f"{f}.".startswith(in_lists)]
    keys = sorted((field for field in once if field not in shared), key=lambda field: field != "title")
    own = [[[mark.label for mark in r if mark.label not in shared] for r in page.records] for page in pages]
    within = {pair for page in own for labels in page for pair in pairwise(labels)}
    between = {(first[-1], second[0]) for page in own for first, second in pairwise(filter(None, page))}
    key_elements = [[mark.slot.element for key in keys[:1] for mark in page.marks(key)] for page in pages]
    return Shape(
        tuple(fields),
        lists=tuple(sorted(lists)),
        usual=tuple(field for field in fields if presence[field] >= 0.8 * len(records)),
        shared=tuple(shared),
        key=keys[0] if keys else None,
        breaks=tuple(sorted(between - within)),
        height=min((_height(pair) for page in key_elements for pair in pairwise(page)), default=0),
        listing=listing,
    )


def _height(elements: Sequence[Element]) -> int:
    top = common_ancestor(elements)
    return max(lineage(element).index(top) for element in elements)


def _is_shared(pages: Sequence[MarkedPage], label: str) -> bool:
    places = [(mark.slot, mark.value) for page in pages for mark in page.marks(label)]
    return len(set(places)) < 0.8 * len(places)


def _branches(marks: Sequence[Mark]) -> list[list[Mark]]:
    """The marks by the child of their common ancestor that holds them."""
    top = common_ancestor(mark.slot.element for mark in marks)

    def branch(numbered: tuple[int, Mark]) -> Element | int:
        number, mark = numbered
        return next((e for e in lineage(mark.slot.element) if e.getparent() is top), number)

    return [[mark for _, mark in group] for _, group in groupby(enumerate(marks), branch)]


def _enumerated(first: Mark, second: Mark) -> bool:
    """Whether two marks are like neighbours with no more than a comma or an "and" between them."""
    a, b = first.slot.element, second.slot.element
    alike = first.label == second.label and (a.tag, a.get("class")) == (b.tag, b.get("class"))
    between = (a.tail or "") if a.getnext() is b else _text_over(a.getnext(), b)
    return alike and a.tag not in BLOCKS and between is not None and len(tidy(between)) <= 5


def _text_over(separator: Element | None, following: Element) -> str | None:
    if separator is None or separator.getnext() is not following:
        return None
    return Slot(separator).text() + (separator.tail or "")


def _rows(marks: Sequence[Mark]) -> list[list[Mark]]:
    """One field's marks, in page order, with those of one enumeration together."""
    rows: list[list[Mark]] = []
    for mark in marks:
        if rows and _enumerated(rows[-1][-1], mark):
            rows[-1].append(mark)
        else:
            rows.append([mark])
    return rows


def _fill(records: Sequence[list[Mark]], doubtful: Sequence[Mark]) -> None:
    """Give a record that lacks a field the best doubtful mark from an element that is its alone."""
    owners: dict[Element, list[Mark] | None] = {}
    for record in records:
        for element in {element for mark in record for element in lineage(mark.slot.element)}:
            owners[element] = None if element in owners else record
    for mark in sorted(doubtful, key=lambda mark: -mark.score):
        owner = next((owners[element] for element in lineage(mark.slot.element) if element in owners), None)
        if owner and all(other.rule != mark.rule for other in owner):
            owner.append(mark)


def _inherit(page: Page, records: Sequence[list[Mark]], headings: Sequence[Mark]) -> None:
    waiting = list(reversed(headings))
    current: list[Mark] = []
    for record in records:
        end = max(page.position(mark.slot) for mark in record)
        while waiting and page.position(waiting[-1].slot) <= end:
            current = [waiting.pop()]
        record += current
