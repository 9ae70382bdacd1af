"""Pages on which only some records are labelled: people label the first three.

There, an unlabelled slot that lies as the labelled ones do is no counterexample.
"""

from collections.abc import Callable, Iterator, Sequence
from itertools import islice

from portal_wrapping.wrappers.marks import Mark, MarkedPage
from portal_wrapping.wrappers.page import HEADINGS, Element, Slot, common_ancestor, lineage, tag


def looks_partial(page: MarkedPage) -> bool:
    """Whether an unlabelled twin of a record follows the last labelled one, in the same list."""
    if not page.records:
        return False
    last = max(page.records, key=lambda record: page.page.position(record[-1].slot))
    if len(page.records) > 1:
        lists = [common_ancestor(mark.slot.element for mark in page.marks())]
    elif _could_be_listed(last):
        lists = lineage(common_ancestor(mark.slot.element for mark in last))[:4]
    else:
        return False
    return any(_has_twin(page, container, last) for container in lists)


def undecided(page: MarkedPage, label: str) -> Callable[[Slot], bool]:
    """Tells the slots that may hold the label in a record that nobody labelled."""
    if not page.partial:
        return lambda _: False
    paths = {_tags(mark.slot) for mark in page.marks(label)}
    extents = [_extent(page, record) for record in page.records]
    inside = {index for first, last in extents for index in range(first, last + 1)}

    def is_undecided(slot: Slot) -> bool:
        return page.page.position(slot)[0] not in inside and (not paths or _tags(slot) in paths)

    return is_undecided


def _could_be_listed(record: Sequence[Mark]) -> bool:
    """Rows of key and value are twins too, so one record must show a link or a heading, or unlike fields."""
    around = {tag(element) for mark in record for element in lineage(mark.slot.element)[:2]}
    return len({_style(mark.slot) for mark in record}) > 1 or not around.isdisjoint({"a", *HEADINGS})


def _has_twin(page: MarkedPage, container: Element, record: Sequence[Mark]) -> bool:
    end = record[-1].slot
    branch = next((e for e in lineage(end.element) if e.getparent() is container), end.until)
    if branch is None:
        return False
    rest = {element for sibling in islice(branch.itersiblings(), 20) for element in sibling.iter()}
    slots = page.page.slots({mark.slot.source for mark in record})
    found = {_style(s) for s in slots if (s.element in rest or s.after in rest) and s.text()}
    return all(_style(mark.slot) in found for mark in record)


def _extent(page: MarkedPage, record: Sequence[Mark]) -> tuple[int, int]:
    positions = [page.page.position(mark.slot)[0] for mark in record]
    return min(positions), max(positions)


def _tags(slot: Slot) -> tuple[str, ...]:
    return slot.kind, *map(tag, lineage(slot.element))


def _style(slot: Slot) -> tuple[str, ...]:
    return *_tags(slot), *_classes(slot)


def _classes(slot: Slot) -> Iterator[str]:
    return (element.get("class", "") for element in lineage(slot.element)[:2])
