"""Handles pages on which only some records are labelled, typically the first three.

On such a page, an unlabelled slot that is placed like the labelled ones is not a counterexample.
"""

from collections import Counter
from collections.abc import Sequence
from itertools import islice

from portal_wrapping.wrappers.labelled.markup import full_markup, near_markup, twin_test
from portal_wrapping.wrappers.pages.dom import ancestry, common_ancestor, is_small
from portal_wrapping.wrappers.pages.marks import Mark, MarkedPage
from portal_wrapping.wrappers.pages.page import HEADINGS, Element, Slot, tag

_FEW = 5  # records
_LOOKAHEAD = 20  # siblings


def looks_partial(page: MarkedPage) -> bool:
    """Whether similar unlabelled records follow the labelled ones in their list, or lie between them."""
    if not page.records or (len(page.records) == 1 and not _could_be_listed(page.records[0])):
        return False
    last = max(page.records, key=lambda record: page.page.position(record[-1].slot))
    if 1 < len(page.records) <= _FEW and (_is_sparse(page, last) or _goes_on(page, last)):
        return True
    # The first of a few records may stand apart from their list, as a top result does.
    is_few = len(page.records) <= _FEW
    listed = page.records[-2:] if is_few else page.records
    around = ancestry(common_ancestor(mark.slot.element for record in listed for mark in record))
    for container in around[: 12 if is_few else 2]:
        following = _following(page, container, last[-1].slot)
        if {full_markup(mark.slot) for mark in last} <= set(map(full_markup, following)):
            return True
        # The first records often have special markup, so several looser matches count too.
        near = [near_markup(slot) for slot in following]
        if is_few and all(near.count(near_markup(m.slot)) >= _FEW - 1 for m in last):
            return True
    return False


def is_listed(record: Sequence[Mark]) -> bool:
    """Whether a record fills one row or list item, so that its page could have had more."""
    item = _item(record)
    return item is not None and len(record) > 1 and all(item in ancestry(m.slot.element) for m in record)


def _is_sparse(page: MarkedPage, last: Sequence[Mark]) -> bool:
    """Whether more records lie between the labelled ones than are labelled."""
    labelled = {number for record in page.records for number in extent(page, record)}
    between = set(range(min(labelled), max(labelled))) - labelled
    slots = page.page.slots({mark.slot.source for mark in last})
    full = Counter(full_markup(slot) for slot in slots if page.page.position(slot)[0] in between)
    return all(full[full_markup(mark.slot)] > len(page.records) for mark in last)


def _goes_on(page: MarkedPage, last: Sequence[Mark]) -> bool:
    """Whether more records follow than are labelled, in a further part of the list."""
    end = page.page.position(last[-1].slot)
    later = [s for s in page.page.slots({mark.slot.source for mark in last}) if page.page.position(s) > end]
    tests = (twin_test([(page, m.slot) for m in page.marks(mark.label)]) for mark in last)
    return all(sum(is_twin(page, slot) for slot in later) > len(page.records) for is_twin in tests)


def _could_be_listed(record: Sequence[Mark]) -> bool:
    """Key-value rows also look like a list, so a single record needs a link, a heading or varied fields."""
    around = {tag(element) for mark in record for element in ancestry(mark.slot.element)[:2]}
    return len({full_markup(mark.slot) for mark in record}) > 1 or not around.isdisjoint({"a", *HEADINGS})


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
    return item if item is not None and is_small(item) else None


def extent(page: MarkedPage, record: Sequence[Mark]) -> list[int]:
    """The numbers of a record's elements: those between its values, and those of its row or list item."""
    positions = [page.page.position(mark.slot)[0] for mark in record]
    item = _item(record)
    inside = [] if item is None else [page.page.order[element] for element in item.iter()]
    return [*range(min(positions), max(positions) + 1), *inside]
