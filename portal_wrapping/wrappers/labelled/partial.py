"""Handles pages on which only some records are labelled, typically the first three.

On such a page, an unlabelled slot that is placed like the labelled ones is not a counterexample.
"""

from collections import Counter
from collections.abc import Callable, Hashable, Sequence
from itertools import islice

from portal_wrapping.wrappers.pages.dom import ancestry, common_ancestor, role
from portal_wrapping.wrappers.pages.marks import Mark, MarkedPage
from portal_wrapping.wrappers.pages.page import HEADINGS, Element, Slot, tag

_FEW = 5  # records
_LOOKAHEAD = 20  # siblings
_ITEM_SIZE = 1000  # characters; a larger row is a part of the page's layout


def looks_partial(page: MarkedPage) -> bool:
    """Whether similar unlabelled records follow the labelled ones in their list, or lie between them."""
    if not page.records or (len(page.records) == 1 and not _could_be_listed(page.records[0])):
        return False
    last = max(page.records, key=lambda record: page.page.position(record[-1].slot))
    if 1 < len(page.records) <= _FEW and _is_sparse(page, last):
        return True
    around = ancestry(common_ancestor(mark.slot.element for mark in page.marks()))
    for container in around[: 2 if len(page.records) > _FEW else 12]:
        following = _following(page, container, last[-1].slot)
        if {_full_markup(mark.slot) for mark in last} <= set(map(_full_markup, following)):
            return True
        # The first records often have special markup, so several looser matches count too.
        near = [_near_markup(slot) for slot in following]
        if len(page.records) <= _FEW and all(near.count(_near_markup(m.slot)) >= _FEW - 1 for m in last):
            return True
    return False


def is_listed(record: Sequence[Mark]) -> bool:
    """Whether a record fills one row or list item, so that its page could have had more."""
    item = _item(record)
    return item is not None and len(record) > 1 and all(item in ancestry(m.slot.element) for m in record)


def undecided(page: MarkedPage, label: str) -> Callable[[Slot], bool]:
    """A test for slots that may hold the label in an unlabelled record."""
    if not page.partial or not page.records:
        return lambda _: page.partial
    full = {_full_markup(mark.slot) for mark in page.marks(label)}
    near = {_near_markup(mark.slot) for mark in page.marks(label)}
    labelled = {number for record in page.records for number in _extent(page, record)}
    end = max(labelled)

    def is_undecided(slot: Slot) -> bool:
        number = page.page.position(slot)[0]
        if number in labelled:
            return False
        return _full_markup(slot) in full or (number > end and _near_markup(slot) in near)

    return is_undecided


def _is_sparse(page: MarkedPage, last: Sequence[Mark]) -> bool:
    """Whether more records lie between the labelled ones than are labelled."""
    labelled = {number for record in page.records for number in _extent(page, record)}
    between = set(range(min(labelled), max(labelled))) - labelled
    slots = page.page.slots({mark.slot.source for mark in last})
    full = Counter(_full_markup(slot) for slot in slots if page.page.position(slot)[0] in between)
    return all(full[_full_markup(mark.slot)] > len(page.records) for mark in last)


def _could_be_listed(record: Sequence[Mark]) -> bool:
    """Key-value rows also look like a list, so a single record needs a link, a heading or varied fields."""
    around = {tag(element) for mark in record for element in ancestry(mark.slot.element)[:2]}
    return len({_full_markup(mark.slot) for mark in record}) > 1 or not around.isdisjoint({"a", *HEADINGS})


def _following(page: MarkedPage, container: Element, last: Slot) -> list[Slot]:
    """The slots in the container's children after the one that holds the last labelled value."""
    branch = next((e for e in ancestry(last.element) if e.getparent() is container), last.until)
    if branch is None:
        return []
    rest = {element for sibling in islice(branch.itersiblings(), _LOOKAHEAD) for element in sibling.iter()}
    slots = page.page.slots({mark.slot.source for mark in page.marks()})
    return [slot for slot in slots if (slot.element in rest or slot.after in rest)]


def _item(record: Sequence[Mark]) -> Element | None:
    item = next((e for e in ancestry(record[0].slot.element)[:4] if e.tag in ("li", "tr")), None)
    return item if item is not None and len(Slot(item).text()) < _ITEM_SIZE else None


def _extent(page: MarkedPage, record: Sequence[Mark]) -> list[int]:
    """The numbers of a record's elements: those between its values, and those of its row or list item."""
    positions = [page.page.position(mark.slot)[0] for mark in record]
    item = _item(record)
    inside = [] if item is None else [page.page.order[element] for element in item.iter()]
    return [*range(min(positions), max(positions) + 1), *inside]


def _near_markup(slot: Slot) -> Hashable:
    """A key for the markup of the slot's element and its parent."""
    near = ancestry(slot.element)[:2]
    return slot.kind, None if slot.after is None else tag(slot.after), *map(tag, near), *map(role, near)


def _full_markup(slot: Slot) -> Hashable:
    """A stricter key, which adds the whole path of tags."""
    around = ancestry(slot.element)
    return _near_markup(slot), *map(tag, around), *map(role, around[:3])
