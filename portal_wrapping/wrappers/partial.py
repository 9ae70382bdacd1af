"""Pages on which only some records are labelled: people label the first three.

There, an unlabelled slot that lies as the labelled ones do is no counterexample.
"""

from collections.abc import Callable, Sequence
from itertools import islice

from portal_wrapping.wrappers.marks import Mark, MarkedPage
from portal_wrapping.wrappers.page import HEADINGS, ITEMS, Element, Slot, common_ancestor, lineage, tag

_LOOKAHEAD = 20  # siblings


def looks_partial(page: MarkedPage) -> bool:
    """Whether an unlabelled twin of the last labelled record follows it, in the same list."""
    if not page.records or (len(page.records) == 1 and not _could_be_listed(page.records[0])):
        return False
    last = max(page.records, key=lambda record: page.page.position(record[-1].slot))
    around = lineage(common_ancestor(mark.slot.element for mark in page.marks()))
    return any(_has_twin(page, container, last) for container in around[: 2 if len(page.records) > 1 else 5])


def undecided(page: MarkedPage, label: str) -> Callable[[Slot], bool]:
    """Tells the slots that may hold the label in a record that nobody labelled."""
    if not page.partial:
        return lambda _: False
    paths = {_tags(mark.slot) for mark in page.marks(label)}
    labelled = {number for record in page.records for number in _extent(page, record)}
    return lambda slot: page.page.position(slot)[0] not in labelled and (not paths or _tags(slot) in paths)


def _could_be_listed(record: Sequence[Mark]) -> bool:
    """Rows of key and value are twins too, so one record must show a link or a heading, or unlike fields."""
    around = {tag(element) for mark in record for element in lineage(mark.slot.element)[:2]}
    return len({_style(mark.slot) for mark in record}) > 1 or not around.isdisjoint({"a", *HEADINGS})


def _has_twin(page: MarkedPage, container: Element, record: Sequence[Mark]) -> bool:
    end = record[-1].slot
    branch = next(
        (element for element in lineage(end.element) if element.getparent() is container), end.until
    )
    if branch is None:
        return False
    rest = {element for sibling in islice(branch.itersiblings(), _LOOKAHEAD) for element in sibling.iter()}
    slots = page.page.slots({mark.slot.source for mark in record})
    found = {_style(slot) for slot in slots if (slot.element in rest or slot.after in rest) and slot.text()}
    return all(_style(mark.slot) in found for mark in record)


def _extent(page: MarkedPage, record: Sequence[Mark]) -> list[int]:
    """The numbers of a record's elements: those between its values, and those of its row or list item."""
    positions = [page.page.position(mark.slot)[0] for mark in record]
    numbers = list(range(min(positions), max(positions) + 1))
    item = next((e for e in lineage(record[0].slot.element)[:4] if e.tag in ITEMS), None)
    if item is not None and next(item.itersiblings(tag(item)), None) is not None:
        numbers += [page.page.order[element] for element in item.iter()]
    return numbers


def _tags(slot: Slot) -> tuple[str, ...]:
    return slot.kind, "" if slot.after is None else tag(slot.after), *map(tag, lineage(slot.element))


def _style(slot: Slot) -> tuple[str, ...]:
    return *_tags(slot), *(element.get("class", "") for element in lineage(slot.element)[:2])
