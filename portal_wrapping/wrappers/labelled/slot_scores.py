"""How well a slot suits a labelled value that the page shows in several places."""

import re

from portal_wrapping.wrappers.pages.clues import Clue
from portal_wrapping.wrappers.pages.dom import ancestry, common_ancestor
from portal_wrapping.wrappers.pages.page import HEADINGS, WHOLE, Slot, squeeze

_HIGHLIGHT = re.compile(r"high|hilite|keyword|match|\bhl\b|term", re.IGNORECASE)
_HIDDEN = re.compile(r"^(head|select)$|hidden|offscreen|sr-only", re.IGNORECASE)
_KINDS = {WHOLE: 0.3, "phrase": 0.2, "text": 0.1, "line": 0.0, "@href": 0.5, "@src": 0.5}
TIE = 0.1  # the unit for tie-breakers; agreement among the values is worth up to 3


def closeness(anchor: Slot, slot: Slot) -> float:
    """A bonus for sharing a small element with another value of the record."""
    climb = ancestry(anchor.element).index(common_ancestor([anchor.element, slot.element]))
    return 2 * TIE / (1 + climb / 3)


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
    only_wraps = slot.kind == WHOLE and any(Slot(child).text() == slot.text() for child in element)
    return (
        is_named
        + any(ancestor.tag in HEADINGS for ancestor in ancestry(element)[:3])
        + _KINDS.get(slot.kind, -2)
        - 0.6 * bool(is_highlight)
        - 0.2 * only_wraps
        - 2 * any(_HIDDEN.search(seen) for probe, seen in clues if probe in ("inside", "element is"))
    )
