"""Whether values are of one kind, judged by their length and their characters."""

import re
from collections import Counter
from collections.abc import Collection

KINDS = ("words", "a number", "an address")

_LENGTHS = (6, 20, 45, 100)
_PATTERNS = {
    "digits": re.compile(r"\d"),
    "letters": re.compile(r"[^\W\d_]"),
    "a digit first": re.compile(r"^\W*\d"),
    "a full stop": re.compile(r"[.…。]$"),
    "small words": re.compile(r"\s[a-zäöü]+\s[a-zäöü]+\b"),
    "an address": re.compile(r"^(https?://|www\.)"),
}
_USUAL = 0.8
_RARE = 0.1
_MAX_LENGTH = 1000


def kind(value: str) -> str:
    """One of `KINDS`."""
    start = value[:_MAX_LENGTH]
    if _PATTERNS["an address"].search(start):
        return "an address"
    return "a number" if sum(map(str.isdigit, start)) > sum(map(str.isalpha, start)) else "words"


def traits(value: str) -> frozenset[str]:
    """One answer to each of a few questions, such as "over 20 characters" or "no digits"."""
    lengths = (f"{'over' if len(value) > size else 'up to'} {size} characters" for size in _LENGTHS)
    ends = value if len(value) < _MAX_LENGTH else value[:_MAX_LENGTH] + value[-1]
    contents = (name if test.search(ends) else f"not {name}" for name, test in _PATTERNS.items())
    return frozenset((*lengths, *contents))


def differences(others: Collection[str], own: Collection[str]) -> tuple[str, ...]:
    """The traits that the other values usually have, and a field's own hardly ever."""
    theirs, ours = (Counter(trait for value in values for trait in traits(value)) for values in (others, own))
    usual = (trait for trait, count in theirs.items() if count >= _USUAL * len(others))
    return tuple(sorted(trait for trait in usual if ours[trait] <= _RARE * len(own)))


def has_most(value: str, wanted: Collection[str]) -> bool:
    return 2 * len(traits(value).intersection(wanted)) > len(wanted)
