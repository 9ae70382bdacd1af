"""Decides between marks that claim the same text."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence

from portal_wrapping.wrappers.pages.marks import Mark
from portal_wrapping.wrappers.pages.page import WHOLE, Element, Slot


def without_overlaps(scores: Mapping[Slot, int]) -> Sequence[Slot]:
    """Keep only the best of any slots that overlap."""
    kept: list[Slot] = []
    whole: set[Element] = set()
    enclosing: set[Element] = set()
    starts: set[tuple[Element, Element | None]] = set()
    for slot in sorted(scores, key=lambda slot: -scores[slot]):
        around = [slot.element, *slot.element.iterancestors()]
        if (slot.element, slot.after) in starts or not whole.isdisjoint(around):
            continue
        if slot.kind == WHOLE and slot.element in enclosing:
            continue
        kept.append(slot)
        starts.add((slot.element, slot.after))
        enclosing.update(around)
        if slot.kind == WHOLE:
            whole.add(slot.element)
    return kept


def settle(marks: Sequence[Mark], exclusive: Collection[str]) -> list[Mark]:
    """Give a slot to the best of a field's rules, and to the best of the exclusive fields."""
    by_label = defaultdict[str, list[Mark]](list)
    for mark in marks:
        by_label[mark.label].append(mark)
    kept = [mark for own in by_label.values() for mark in _of_best_rules(own)]
    claims = sorted((mark for mark in kept if mark.label in exclusive), key=lambda mark: mark.score)
    owners = {mark.slot: mark.label for mark in claims}
    return [mark for mark in kept if mark.label not in exclusive or owners[mark.slot] == mark.label]


def _of_best_rules(marks: list[Mark]) -> list[Mark]:
    """A later rule was learned from the values that the earlier ones misread, so it wins if it is as sure."""
    if marks[0].rule == marks[-1].rule:
        return marks
    best = {mark.slot: mark for mark in sorted(marks, key=lambda mark: (mark.score, mark.rule))}
    slots = set(without_overlaps({slot: mark.score for slot, mark in best.items()}))
    return [mark for mark in marks if mark.slot in slots and mark.rule == best[mark.slot].rule]
