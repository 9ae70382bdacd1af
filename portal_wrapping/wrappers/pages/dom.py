"""Helpers for navigating a page's tree of elements."""

import re
from collections.abc import Iterable, Iterator
from itertools import islice

from portal_wrapping.wrappers.pages.page import HEADINGS, Element, Slot, tidy

ITEMS = frozenset({"article", "dt", "li", "tr"})

_MAX_ITEM_SIZE = 1000  # characters
_ROW_CLASSES = frozenset({"alt", "even", "first", "last", "odd"})
_DIGITS = re.compile(r"\d+")
# A class such as "has-sidebar" says what lies beside an element, not what it is.
_STATE = re.compile(r"(?<![a-z])(?:has|with|without|no|empty)[-_]\S+")
_ADVERTISEMENT = re.compile(r"\b(ads?|advert\w*|sponsored)\b")
_NOT_PAGES = ("#", "javascript:", "mailto:")


def own_texts(element: Element) -> Iterator[str]:
    """The element's text nodes that are not blank."""
    texts = [element.text, *(child.tail for child in element)]
    return (tidy(text) for text in texts if text and not text.isspace())


def link(element: Element) -> Element | None:
    """The link to another page that an element is, lies in, or holds first."""
    near = [element, *islice(element.iterancestors("a"), 1), *islice(element.iter("a"), 1)]
    targets = ((a, a.get("href", "").strip().lower()) for a in near if a.tag == "a")
    return next((a for a, href in targets if href and not href.startswith(_NOT_PAGES)), None)


def is_heading(element: Element) -> bool:
    return element.tag in HEADINGS or element.get("role") == "heading"


def is_small(item: Element) -> bool:
    """Whether a row or list item could be one record. A larger one is a part of the page's layout."""
    return len(Slot(item).text()) < _MAX_ITEM_SIZE


def role(element: Element) -> str:
    """The element's first class and its id, without the parts that differ from record to record."""
    classes = (name for name in element.get("class", "").split() if name not in _ROW_CLASSES)
    own = element.get("id", "")
    return _DIGITS.sub("", next(classes, "")) + ("" if not own or _DIGITS.search(own) else f"#{own}")


def names_around(element: Element) -> str:
    """The tags, classes and ids around an element, except the body's, which describe the page layout."""
    around = (e for e in ancestry(element)[:7] if e.tag not in ("body", "html"))
    names = " ".join(f"{e.tag!s} {e.get('class', '')} {e.get('id', '')}" for e in around)
    return _STATE.sub("", names.lower()).replace("_", " ")


def is_advertisement(element: Element) -> bool:
    return bool(_ADVERTISEMENT.search(names_around(element)))


def ancestry(element: Element) -> list[Element]:
    """The element and its ancestors, from the inside out."""
    return [element, *element.iterancestors()]


def common_ancestor(elements: Iterable[Element]) -> Element:
    first, *others = elements
    heights = {ancestor: height for height, ancestor in enumerate(ancestry(first))}
    meetings = (next(a for a in ancestry(other) if a in heights) for other in others)
    return max(meetings, key=heights.__getitem__, default=first)
