"""The places in a long page that a link can lead to: its headings and defined terms that have an anchor."""

from bisect import bisect_left
from collections.abc import Sequence
from itertools import accumulate, islice

from turbohtml import Element

from bingo.extract.html.layout import TARGET, Layout
from bingo.model.document import Section

MIN_CHARACTERS = 2000  # a shorter page is seen at a glance
MAX_SECTIONS = 2000
MAX_ANCHOR = 200

_SUBHEADINGS = ("h2", "h3", "h4", "h5", "h6")
_WRAPPERS = 4  # between a heading and the section that it opens


def mark_targets(root: Element) -> None:
    """Note on each heading the anchor in or before it, since the walk does not see inline elements."""
    for heading in list(root.iter_elements(_SUBHEADINGS))[:MAX_SECTIONS]:
        if "id" not in heading.attrs and (anchor := _inside(heading) or _before(heading)):
            heading.attrs[TARGET] = anchor


def sections(layout: Layout, kept: Sequence[int], lines: Sequence[str]) -> tuple[Section, ...]:
    """`lines` are those of the text, and `kept` their numbers in the layout, in order."""
    lengths = list(accumulate(map(len, lines))) if layout.targets else []
    if not lengths or lengths[-1] < MIN_CHARACTERS:
        return ()
    found = []
    for line, anchor in islice(layout.targets.items(), MAX_SECTIONS):
        if 0 < (at := bisect_left(kept, line)) < len(kept) and kept[at] == line and len(anchor) <= MAX_ANCHOR:
            found.append(Section(lengths[at - 1] + at, anchor))
    return tuple(found)


def _anchor(element: Element) -> str | None:
    return element.attr("id") or (element.attr("name") if element.tag == "a" else None)


def _inside(heading: Element) -> str | None:
    return next(filter(None, map(_anchor, heading.iter_elements(("a", "span")))), None)


def _before(element: Element) -> str | None:
    """That of an empty element right before it, or of a block that it opens."""
    for _ in range(_WRAPPERS):
        before = element.previous_sibling
        if before is not None and not isinstance(before, Element) and not before.text.strip():
            before = before.previous_sibling
        if before is not None:
            if not isinstance(before, Element) or before.tag not in ("a", "span") or before.text.strip():
                return None
            if before.tag == "a" and (anchor := _anchor(before)):
                return anchor
        if not isinstance(parent := element.parent, Element):
            return None
        if anchor := _anchor(parent):
            return anchor
        element = parent
    return None
