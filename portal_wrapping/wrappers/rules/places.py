"""On a detail page, a field may appear in several places, and each place gets its own rule.

For example, a camera's maker under the heading and again in the specifications share no markup.
"""

from collections.abc import Sequence

from portal_wrapping.wrappers.pages.dom import ancestry, common_ancestor
from portal_wrapping.wrappers.pages.marks import MarkedPage
from portal_wrapping.wrappers.pages.page import Slot, squeeze, tag

_MAX_PLACES = 6
_MAX_ALTERNATIVES = 3

Place = list[tuple[MarkedPage, Slot]]


def places(pages: Sequence[MarkedPage], label: str) -> list[Place]:
    """The page with the most places defines them; the other pages' slots join the most similar one."""
    by_page = sorted((_places_on(page, label) for page in pages), key=len, reverse=True)
    if len(by_page[0]) > _MAX_PLACES:
        return [[member for groups in by_page for group in groups for member in group]]
    found = by_page[0]
    for group in (group for groups in by_page[1:] for group in groups):
        max(found, key=lambda place: _similarity(place, group)).extend(group)
    return found


def alternatives(place: Place) -> list[Place]:
    """Other slots with the same value. With only one sample, any of them may be the one that was meant."""
    if len(place) > 1:
        return []
    page, slot = place[0]
    distinct = [slot]
    for repeat in page.occurrences.get(squeeze(slot.text()), ()):
        if not any(_nested(repeat, other) for other in distinct):
            distinct.append(repeat)
    return [[(page, repeat)] for repeat in distinct[1 : _MAX_ALTERNATIVES + 1]]


def _places_on(page: MarkedPage, label: str) -> list[Place]:
    groups: list[Place] = []
    for slot in dict.fromkeys(mark.slot for mark in page.marks(label)):
        if groups and _in_one_row(groups[-1][-1][1], slot):
            groups[-1].append((page, slot))
        else:
            groups.append([(page, slot)])
    return groups


def _in_one_row(first: Slot, second: Slot) -> bool:
    paths = [list(map(tag, ancestry(slot.element))) for slot in (first, second)]
    top = common_ancestor([first.element, second.element])
    return first.kind == second.kind and paths[0] == paths[1] and top in ancestry(first.element)[:4]


def _similarity(first: Place, second: Place) -> float:
    a, b = (page.context.clues(slot) for page, slot in (first[0], second[0]))
    return len(a & b) / len(a | b)


def _nested(first: Slot, second: Slot) -> bool:
    return first.element in ancestry(second.element) or second.element in ancestry(first.element)
