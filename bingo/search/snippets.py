"""The passage of a text that best shows why it was found."""

import re
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from itertools import islice

LENGTH = 200
_LEAD_IN = 50
_MAX_MATCHES = 200
_WORD = re.compile(r"[\w\u00ad\u0300-\u036f]+")


@dataclass(frozen=True)
class Matcher:
    term_of: Callable[[str], str | None]  # the search term that a word matches, if any
    terms: int  # how many there are


def highlights(passage: str, matcher: Matcher) -> list[tuple[int, int]]:
    return [word.span() for word in _WORD.finditer(passage) if matcher.term_of(word[0])]


def snippet(text: str, matcher: Matcher, limit: int | None = None) -> str:
    """No longer than `limit`, including the ellipses."""
    length = LENGTH if limit is None else min(LENGTH, limit - 2 * len(" …"))
    if length <= 0:
        return ""
    lead_in = _LEAD_IN * length // LENGTH
    centre = _best_position(text, matcher) if matcher.terms else 0
    centre = min(centre, max(len(text) - length + lead_in, 0))  # near the end, more goes before the words
    start = text.rfind("\n", 0, centre) + 1
    cut = centre - start > lead_in
    if cut:
        start = text.find(" ", centre - lead_in, centre) + 1 or centre
    passage = text[start : start + length]
    if start + length < len(text):
        passage = f"{passage.rpartition(' ')[0] or passage} …"
    return " ".join(("… " * cut + passage).split())


def _best_position(text: str, matcher: Matcher) -> int:
    """The start of the first passage with the most different terms."""
    matches = ((word.start(), term) for word in _WORD.finditer(text) if (term := matcher.term_of(word[0])))
    near, most, best = deque[tuple[int, str]](), 0, 0
    for position, term in islice(matches, _MAX_MATCHES):
        near.append((position, term))
        while near[0][0] < position - (LENGTH - 2 * _LEAD_IN):
            near.popleft()
        if (variety := len({each for _, each in near})) > most:
            most, best = variety, near[0][0]
        if most == matcher.terms:
            break
    return best
