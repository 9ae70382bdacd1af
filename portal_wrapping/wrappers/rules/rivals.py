"""A rival has a field's markup and another meaning, like the plot after `<p>Drama</p>`.

Where a record lacks the field, its rival moves into its place, and only the value tells them apart.
"""

from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence

from portal_wrapping.wrappers.labelled.markup import twin_test
from portal_wrapping.wrappers.pages.likeness import differences
from portal_wrapping.wrappers.pages.marks import MarkedPage
from portal_wrapping.wrappers.pages.page import Slot
from portal_wrapping.wrappers.pages.tables import CELLS
from portal_wrapping.wrappers.rules.places import Place

_MIN_VALUES = 2
_MIN_TRAITS = 2
_MAX_RIVALS = 4


def rivals(place: Place, negatives: Sequence[tuple[MarkedPage, Slot]]) -> tuple[tuple[str, ...], ...]:
    """For each rival of the slots in this place, the traits that tell its values from theirs."""
    own = [slot.text() for _, slot in place]
    is_twin = twin_test(place)
    near = {_holder(slot) for _, slot in place if not slot.is_attribute and slot.element.tag not in CELLS}
    found, counts = defaultdict[Hashable, list[str]](list), Counter[Hashable]()
    for page, slot in negatives:
        if (holder := _holder(slot)) in near and is_twin(page, slot):
            counts[holder] += 1
            found[counts[holder]].append(slot.text())
    least = min(_MIN_VALUES, sum(slot not in page.guessed for page, slot in place))
    unlike = (differences(values, own) for values in found.values() if len(values) >= least)
    return tuple(dict.fromkeys(traits for traits in unlike if len(traits) >= _MIN_TRAITS))[:_MAX_RIVALS]


def _holder(slot: Slot) -> Hashable:
    """The element in which the slot has siblings."""
    if slot.after is not None or slot.until is not None:
        return slot.element
    element = slot.element
    while (parent := element.getparent()) is not None and len(parent) == 1:
        element = parent
    return parent
