"""Gives records the values that lie outside them, or that their rules nearly missed."""

from collections import Counter
from collections.abc import Callable, Hashable, Sequence

from portal_wrapping.wrappers.pages.dom import ancestry, role
from portal_wrapping.wrappers.pages.marks import Mark
from portal_wrapping.wrappers.pages.page import Element, Page, tag
from portal_wrapping.wrappers.pages.tables import cell_of, rows_below, spanning_cell

_MIN_LIST = 3  # records


def with_promoted_list(marks: list[Mark], key: str) -> list[Mark]:
    """On a page with no record, a series of near misses is the list in a layout that no sample had."""
    keys = [mark for mark in marks if mark.label == key]
    if len(keys) < _MIN_LIST or any(mark.score >= 0 for mark in keys):
        return marks
    best = _markup(max(keys, key=lambda mark: mark.score))
    series = {mark for mark in keys if _markup(mark) == best}
    if max(Counter(mark.value for mark in series).values()) > len(series) / _MIN_LIST:
        return marks
    return [mark._replace(score=0) if mark in series else mark for mark in marks]


def _markup(mark: Mark) -> Hashable:
    return tuple((tag(element), role(element)) for element in ancestry(mark.slot.element)[:3])


def fill(records: Sequence[list[Mark]], near_misses: Sequence[Mark], field: Callable[[Mark], object]) -> None:
    """Fill a record's missing field with the best near miss in an element that no other record shares."""
    owners: dict[Element, list[Mark] | None] = {}
    for record in records:
        for element in {element for mark in record for element in ancestry(mark.slot.element)}:
            owners[element] = None if element in owners else record
    for mark in sorted(near_misses, key=lambda mark: -mark.score):
        owner = next((owners[element] for element in ancestry(mark.slot.element) if element in owners), None)
        if owner and all(field(other) != field(mark) for other in owner):
            owner.append(mark)


def fill_spanned(records: Sequence[list[Mark]]) -> None:
    """A cell that spans rows belongs to the record of each."""
    spanning: dict[Element, list[Mark]] = {}
    for mark in (mark for record in records for mark in record):
        if (cell := spanning_cell(mark.slot.element)) is not None:
            spanning.setdefault(cell, []).append(mark)
    cells = ((cell_of(record[0].slot.element), record) for record in records if spanning)
    by_row = {cell.getparent(): record for cell, record in cells if cell is not None}
    for cell, marks in spanning.items():
        for record in filter(None, map(by_row.get, rows_below(cell))):
            own = {mark.label for mark in record}
            record += [mark for mark in marks if mark.label not in own]


def inherit(page: Page, records: Sequence[list[Mark]], headings: Sequence[Mark]) -> None:
    """Each record gets the last heading above it."""
    waiting = list(reversed(headings))
    current: list[Mark] = []
    for record in records:
        end = max(page.position(mark.slot) for mark in record)
        while waiting and page.position(waiting[-1].slot) <= end:
            current = [waiting.pop()]
        record += current
