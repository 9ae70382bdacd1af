"""A text's three-word shingles, without the words that vary between requests for one error page."""

import re

_COMPARED_CHARACTERS = 10_000
_VARYING = re.compile(r"[\d/]")  # as in a time, a request's id or an address

Phrases = frozenset[int]


def phrases(text: str) -> Phrases:
    """The shingles' hashes, which are comparable only within one process."""
    words = [word for word in text[:_COMPARED_CHARACTERS].lower().split() if not _VARYING.search(word)]
    return frozenset(hash(tuple(words[at : at + 3])) for at in range(max(len(words) - 2, bool(words))))
