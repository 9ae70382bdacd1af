"""The passage of a text that best shows why it was found."""

import re
from bisect import bisect_right
from collections.abc import Callable

LENGTH = 200
_LEAD_IN = 50
_MOST_MATCHES = 200
_WORD = re.compile(r"[\w\u00ad\u0300-\u036f]+")

Matcher = Callable[[str], str | None]
"""Gives the search term that a word matches, if any."""


def highlights(passage: str, wanted_in: Matcher) -> list[tuple[int, int]]:
    return [word.span() for word in _WORD.finditer(passage) if wanted_in(word[0])]


def snippet(text: str, wanted_in: Matcher) -> str:
    """The passage with most of the search terms wins."""
    matches: list[tuple[int, str]] = []
    for word in _WORD.finditer(text):
        if term := wanted_in(word[0]):
            matches.append((word.start(), term))
            if len(matches) == _MOST_MATCHES:
                break
    positions = [position for position, _ in matches]

    def variety(first: int) -> int:
        last = bisect_right(positions, positions[first] + LENGTH - 2 * _LEAD_IN)
        return len({term for _, term in matches[first:last]})

    centre = positions[max(range(len(matches)), key=variety)] if matches else 0
    start = text.rfind("\n", 0, centre) + 1
    cut = centre - start > _LEAD_IN
    if cut:
        start = text.find(" ", centre - _LEAD_IN, centre) + 1 or centre
    passage = text[start : start + LENGTH]
    if start + LENGTH < len(text):
        passage = f"{passage.rpartition(' ')[0] or passage} …"
    return " ".join(("… " * cut + passage).split())
