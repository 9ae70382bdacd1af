"""Groups a page's marks into records, and nests them as the labels were nested."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate, chain, islice, pairwise
from operator import and_, attrgetter

from portal_wrapping.wrappers.labels import Record
from portal_wrapping.wrappers.pages.dom import ancestry, common_ancestor
from portal_wrapping.wrappers.pages.marks import Mark
from portal_wrapping.wrappers.pages.page import Element, Page
from portal_wrapping.wrappers.records.enumerations import enumerations, with_whole_enumerations
from portal_wrapping.wrappers.records.gaps import fill, fill_spanned, inherit, with_promoted_list
from portal_wrapping.wrappers.records.pager import without_pager


@dataclass(frozen=True)
class Shape:
    fields: tuple[str, ...]
    lists: tuple[str, ...] = ()  # labels, or beginnings of paths, that hold a list
    usual: tuple[str, ...] = ()  # fields that nearly every record has
    shared: tuple[str, ...] = ()  # headings, which belong to all the records below them
    key: str | None = None  # a field that every record has once
    breaks: tuple[tuple[str, str], ...] = ()  # label pairs seen only across a record boundary
    height: int = 0  # the fewest levels from a record's key up to an ancestor of the next record's key
    listing: bool = True  # whether the samples were lists, and not pages of one record

    def __post_init__(self) -> None:
        named = {*self.usual, *self.shared, *chain(*self.breaks), *([] if self.key is None else [self.key])}
        if unknown := named - set(self.fields):
            raise ValueError(f"{min(unknown)!r} is not among the fields")

    def group(self, page: Page, marks: Sequence[Mark]) -> list[list[Mark]]:
        marks = sorted(marks, key=lambda mark: page.position(mark.slot))
        if self.listing and self.key:
            marks = with_promoted_list(marks, self.key)
        sure = [mark for mark in marks if mark.score >= 0 and mark.label not in self.shared]
        records = self._split(sure, "") if self.listing or self._repeats(sure) else [sure] * bool(sure)
        near_misses = [mark for mark in marks if mark.score < 0 and mark.label in self.usual]
        fill(records, near_misses, attrgetter("label" if self.listing else "rule"))
        if len(records) == 1 and not self.listing:
            records = [with_whole_enumerations(records[0], marks)]
        if self.listing:
            fill_spanned(records)
        if self.listing and self.key:
            records = [record for record in records if any(mark.label == self.key for mark in record)]
            records = without_pager(records, self.key, self.usual)
        for label in self.shared:
            inherit(page, records, [mark for mark in marks if mark.label == label and mark.score >= 0])
        return records

    def nest(self, marks: Sequence[Mark], path: str = "") -> Record:
        record: Record = {}
        inner = (field.removeprefix(path) for field in self.fields if field.startswith(path))
        for name in dict.fromkeys(field.partition(".")[0] for field in inner):
            label, prefix = path + name, f"{path}{name}."
            if own := [mark for mark in marks if mark.label == label]:
                record[name] = self._value(label, own)
            elif below := [mark for mark in marks if mark.label.startswith(prefix)]:
                parts = self._split(below, prefix) if label in self.lists else None
                record[name] = [self.nest(p, prefix) for p in parts] if parts else self.nest(below, prefix)
        return record

    def renamed(self, names: Mapping[str, str]) -> "Shape":
        return replace(
            self,
            fields=tuple(names[field] for field in self.fields),
            lists=tuple(names.get(label, label) for label in self.lists),
            usual=tuple(names[field] for field in self.usual),
            shared=tuple(names[field] for field in self.shared),
            key=self.key and names[self.key],
            breaks=tuple((names[first], names[second]) for first, second in self.breaks),
        )

    def _value(self, label: str, marks: Sequence[Mark]) -> str | list[str]:
        if label in self.lists:
            return [mark.value for mark in marks]
        best = max(marks, key=lambda mark: mark.score)
        row = [best] if self.listing else next(row for row in enumerations(marks) if best in row)
        return [mark.value for mark in row] if len(row) > 1 else best.value

    def _singles(self, marks: Sequence[Mark], path: str) -> Counter[str]:
        """Count the marks of the labels that a record at this path may have only once."""
        lists = tuple(f"{label}." for label in self.lists if label.startswith(path))
        counts = Counter(map(attrgetter("label"), marks))
        return Counter({label: n for label, n in counts.items() if not f"{label}.".startswith(lists)})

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
        """Split the marks recursively, between the neighbours whose common ancestor is nearest the root."""
        meetings = [len(ancestry(common_ancestor(pair))) for pair in pairwise(m.slot.element for m in marks)]
        pending = [(0, len(marks))] * bool(marks)
        while pending:
            start, end = pending.pop()
            part = list(marks[start:end])
            counts = self._singles(part, path)
            if len(part) == 1 or self._has_one_key(part, counts) or max(counts.values(), default=2) == 1:
                yield part
            else:
                top = min(meetings[start : end - 1])
                cuts = [at for at in range(start + 1, end) if meetings[at - 1] == top]
                pending += reversed(list(pairwise([start, *cuts, end])))

    def _has_one_key(self, part: Sequence[Mark], counts: Counter[str]) -> bool:
        """Key marks that are closer together than any two records in the samples count as one key."""
        if not self.key or not counts[self.key]:
            return False
        keys = [mark.slot.element for mark in part if mark.label == self.key]
        return len(keys) == 1 or _meet_below(keys, min(self.height, 3))

    def _continues(self, record: Sequence[Mark], part: Sequence[Mark], path: str) -> bool:
        if not path and (record[-1].label, part[0].label) in self.breaks:
            return False
        return self._singles(record[-50:], path).keys().isdisjoint(self._singles(part, path))


def height(elements: Sequence[Element]) -> int:
    """The levels from the deepest of the elements up to their common ancestor."""
    top = common_ancestor(elements)
    return max(ancestry(element).index(top) for element in elements)


def _meet_below(elements: Sequence[Element], levels: int) -> bool:
    """Whether the elements' `height` is less than this, without a walk to the root."""
    near = (set(islice(chain([element], element.iterancestors()), max(levels, 0))) for element in elements)
    return all(accumulate(near, and_))
