"""Several values of a field in a row, such as authors. A sample with one author does not show them."""

from collections.abc import Sequence

from portal_wrapping.wrappers.pages.marks import Mark
from portal_wrapping.wrappers.pages.page import BLOCKS, Element, Slot, tidy


def enumerations(marks: Sequence[Mark]) -> list[list[Mark]]:
    """One field's marks, in page order, with those of one enumeration together."""
    rows: list[list[Mark]] = []
    for mark in marks:
        if rows and _enumerated(rows[-1][-1], mark):
            rows[-1].append(mark)
        else:
            rows.append([mark])
    return rows


def with_whole_enumerations(record: Sequence[Mark], marks: Sequence[Mark]) -> list[Mark]:
    """Deduplicate the record's values, and add the near misses that continue one of its enumerations."""
    chosen = {(mark.label, mark.slot) for mark in record}
    best = {(m.label, m.slot, m.value): m for m in sorted(marks, key=lambda mark: mark.score)}
    unique = [mark for mark in marks if best[mark.label, mark.slot, mark.value] is mark]
    rows = enumerations(sorted(unique, key=lambda mark: mark.label))
    return [mark for row in rows if any((m.label, m.slot) in chosen for m in row) for mark in row]


def _enumerated(first: Mark, second: Mark) -> bool:
    """Whether two marks are similar siblings with no more than a comma or an "and" between them."""
    a, b = first.slot.element, second.slot.element
    alike = first.label == second.label and (a.tag, a.get("class")) == (b.tag, b.get("class"))
    between = (a.tail or "") if a.getnext() is b else _text_over(a.getnext(), b)
    return alike and a.tag not in BLOCKS and between is not None and len(tidy(between)) <= 5


def _text_over(separator: Element | None, following: Element) -> str | None:
    if separator is None or separator.getnext() is not following:
        return None
    return Slot(separator).text() + (separator.tail or "")
