"""How well a slot suits a labelled value that the page shows in several places."""

import re
from collections.abc import Sequence
from itertools import islice, takewhile

from portal_wrapping.wrappers.pages.clues import Clue
from portal_wrapping.wrappers.pages.dom import ancestry, common_ancestor
from portal_wrapping.wrappers.pages.page import HEADINGS, WHOLE, Element, Slot, squeeze, tag

_HIGHLIGHT = re.compile(r"high|hilite|keyword|match|\bhl\b|term", re.IGNORECASE)
_HIDDEN = re.compile(r"^(head|select)$|hidden|offscreen|sr-only", re.IGNORECASE)
_KINDS = {WHOLE: 0.3, "phrase": 0.2, "text": 0.1, "line": 0.0, "@href": 0.5, "@src": 0.5}
_MAX_LOOK_ALIKES = 20
TIE = 0.1  # the unit for tie-breakers; agreement among the values is worth up to 3


def closeness(anchor: Slot, slot: Slot) -> float:
    """A bonus for sharing a small element with another value of the record."""
    climb = ancestry(anchor.element).index(common_ancestor([anchor.element, slot.element]))
    return 2 * TIE / (1 + climb / 3)


def ambiguity(slot: Slot, others: Sequence[Slot]) -> float:
    """A penalty if one of the other slots for the same text is further from its nearest look-alike.

    In `<p><em>Drama</em></p><p>The plot</p>`, only the `em` tells the genre from the plot.
    """
    around = ancestry(slot.element)[1:2]
    inner = [other for other in others if slot.element in ancestry(other.element)[1:3]]
    if not inner or not around or not _has_look_alike(slot.element, around[0]):
        return 0
    return 0 if all(_has_look_alike(other.element, around[0]) for other in inner) else 3 * TIE


def around_link(slot: Slot) -> float:
    """A penalty in lists, where what is around a link changes more often from page to page than the link."""
    return 1.4 * TIE * ("a" in _wrapped(slot))


def _wrapped(slot: Slot) -> list[str]:
    """The tag of the child that has all of the slot's text, if there is one."""
    text = slot.text()
    return [tag(child) for child in slot.children() if Slot(child).text() == text]


def _has_look_alike(element: Element, within: Element) -> bool:
    def markup(each: Element) -> list[tuple[object, str | None]]:
        return [(e.tag, e.get("class")) for e in takewhile(lambda e: e is not within, ancestry(each))]

    own, others = markup(element), islice(within.iterdescendants(tag(element)), _MAX_LOOK_ALIKES)
    return any(other is not element and markup(other) == own for other in others)


def slot_score(label: str, text: str, slot: Slot, clues: frozenset[Clue], votes: dict[Clue, float]) -> float:
    """`votes` are the shares of the label's values that have a place with each clue."""
    structure = sorted(votes[clue] for clue in clues if clue[0] in ("path is", "element is", "parent is"))
    agreement = sum(structure) / len(structure) + sum(sorted(votes[clue] for clue in clues)) / len(clues)
    is_whole = squeeze(slot.text()) == squeeze(text)
    return agreement + votes["kind", slot.kind] + TIE * (3 * is_whole + _plausibility(label, slot, clues))


def _plausibility(label: str, slot: Slot, clues: frozenset[Clue]) -> float:
    """A tie-breaker: how likely it is that the person who labelled the value meant this slot."""
    element = slot.element
    words = re.findall(r"[a-z]{3,}", label.lower())
    near = ("element is", "parent is", "text before is", "text after is", "heading is")
    is_named = any(word in seen.lower() for probe, seen in clues if probe in near for word in words)
    classes = element.get("class")
    is_highlight = _HIGHLIGHT.search(classes) if classes else element.tag in ("b", "strong", "em", "mark")
    only_wraps = bool(_wrapped(slot))
    return (
        is_named
        + any(ancestor.tag in HEADINGS for ancestor in ancestry(element)[:3])
        + 0.4 * (element.tag in HEADINGS)
        + _KINDS.get(slot.kind, -2)
        - 0.6 * bool(is_highlight)
        - 0.6 * (element.tag in ("span", "font") and not classes)
        - 0.2 * only_wraps
        - 2 * any(_HIDDEN.search(seen) for probe, seen in clues if probe in ("inside", "element is"))
    )
