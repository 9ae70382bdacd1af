"""The passage of a text that best shows why it was found."""

from bisect import bisect_right
from collections import defaultdict, deque
from collections.abc import Sequence
from itertools import islice

from bingo.search.matching import Matcher

LENGTH = 200
MAX_MATCHES = 5000
MAX_CHARACTERS = 300_000

_LEAD_IN = 50
_LONGEST_CUT = 40  # more is not given up to end at a space, which some scripts hardly have
_LONGEST_HEADING = 80  # what follows is no part of a section's name, like the parameters of a function
# What a word adds to its weight in the heading of the passage's section, and what is left of it in the title.
_IN_HEADING, _IN_TITLE = 0.8, 0.3


def highlights(passage: str, matcher: Matcher) -> list[tuple[int, int]]:
    """Matches that overlap are joined."""
    found: list[tuple[int, int]] = []
    for start, end, _ in matcher.matches(passage):
        if found and start < found[-1][1]:
            found[-1] = (found[-1][0], max(end, found[-1][1]))
        else:
            found.append((start, end))
    return found


def best_position(text: str, matcher: Matcher, sections: Sequence[int] = (), title: str = "") -> int:
    """The start of the first passage with the most telling terms. `sections` has the starts of those."""
    if not matcher.weights:
        return 0
    in_title = {term for *_, term in matcher.matches(title)}
    weights = {
        term: weight * (_IN_TITLE if term in in_title else 1) for term, weight in matcher.weights.items()
    }
    is_title_enough = in_title == weights.keys()  # then the whole page answers, and no section is preferred
    near, most, best = deque[tuple[int, str]](), 0.0, 0
    headings = defaultdict[int, set[str]](set)
    for position, _, term in islice(matcher.skim(text[:MAX_CHARACTERS]), MAX_MATCHES):
        start = sections[after - 1] if (after := bisect_right(sections, position)) else -1
        if after and is_title_enough:
            return best
        if after and position - start < _LONGEST_HEADING and "\n" not in text[start:position]:
            headings[start].add(term)
        near.append((position, term))
        while near[0][0] < max(position - (LENGTH - 2 * _LEAD_IN), start):
            near.popleft()
        terms, named = {each for _, each in near}, headings[start]
        score = sum(weight * ((t in terms) + _IN_HEADING * (t in named)) for t, weight in weights.items())
        if score > most:
            most, best = score, near[0][0]
        if not sections and len(terms) == len(weights):
            break
    return best


def snippet(text: str, position: int, limit: int | None = None) -> str:
    """No longer than `limit`, including the ellipses."""
    length = LENGTH if limit is None else min(LENGTH, limit - 2 * len(" …"))
    if length <= 0:
        return ""
    lead_in = _LEAD_IN * length // LENGTH
    centre = min(position, max(len(text) - length + lead_in, 0))  # near the end, more goes before the words
    start = text.rfind("\n", 0, centre) + 1
    cut = centre - start > lead_in
    if cut:
        start = text.find(" ", centre - lead_in, centre) + 1 or centre
    passage = text[start : start + length]
    if start + length < len(text):
        whole_words, _, rest = passage.rpartition(" ")
        passage = f"{whole_words if whole_words and len(rest) <= _LONGEST_CUT else passage} …"
    return " ".join(("… " * cut + passage).split())
