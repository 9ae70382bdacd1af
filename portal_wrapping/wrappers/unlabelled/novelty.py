"""Measures how much of a page's text is content rather than template."""

import re
from collections import Counter
from collections.abc import Callable, Sequence

from portal_wrapping.wrappers.pages.dom import own_texts
from portal_wrapping.wrappers.pages.page import Element, Page

IsFixed = Callable[[Element, str], bool]  # whether one of an element's own texts is known template text

_BOILERPLATE = frozenset({"button", "head", "label", "legend", "nav", "select", "textarea", "thead"})
_HIDDEN = re.compile(r"display\s*:\s*none")


def novelty(pages: Sequence[Page], is_fixed: IsFixed) -> dict[Element, float]:
    """The number of characters in each element. Text that several pages share counts for much less."""
    spread = Counter(text for page in pages for text in {t for e in page.order for t in own_texts(e)})
    amounts: dict[Element, float] = {}
    for page in pages:
        for element in reversed(page.order):
            own = sum(len(t) / spread[t] ** 2 for t in own_texts(element) if not is_fixed(element, t))
            inner = (amounts[child] for child in element)
            amounts[element] = 0 if is_boilerplate(element) else own + sum(inner)
    return amounts


def is_boilerplate(element: Element) -> bool:
    """Whether the element is hidden, navigation or a control, and so cannot contain a record."""
    if element.tag == "body":  # some sites hide all of it until a script has run
        return False
    return element.tag in _BOILERPLATE or bool(_HIDDEN.search(element.get("style", "")))
