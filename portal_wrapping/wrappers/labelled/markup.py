"""How alike the markup of two slots is, from loosely to exactly."""

from collections.abc import Callable, Hashable, Sequence

from portal_wrapping.wrappers.pages.clues import Clue
from portal_wrapping.wrappers.pages.dom import ancestry, role
from portal_wrapping.wrappers.pages.marks import MarkedPage
from portal_wrapping.wrappers.pages.page import Slot, tag


def near_markup(slot: Slot) -> Hashable:
    """A key for the tags of the slot's element and its parent, and the nearer of their classes."""
    near = ancestry(slot.element)[:2]
    name = next(filter(None, map(role, near)), "")
    return slot.kind, None if slot.after is None else tag(slot.after), *map(tag, near), name


def full_markup(slot: Slot) -> Hashable:
    """A stricter key, which adds the whole path of tags."""
    around = ancestry(slot.element)
    return near_markup(slot), *map(tag, around), *map(role, around[:3])


def twin_test(models: Sequence[tuple[MarkedPage, Slot]]) -> Callable[[MarkedPage, Slot], bool]:
    """A test for slots that have the full markup of a model, and the classes that all models share."""
    markups = {full_markup(slot) for _, slot in models}
    shared = frozenset.intersection(*(_traits(*model) for model in models)) if len(models) > 1 else set()
    return lambda page, slot: full_markup(slot) in markups and shared <= _traits(page, slot)


def _traits(page: MarkedPage, slot: Slot) -> frozenset[Clue]:
    return frozenset(clue for clue in page.context.clues(slot) if clue[0] == "element is")
