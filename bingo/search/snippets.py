"""The passage of a text that best shows why it was found."""

import re
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from unicodedata import normalize

from classifiers.letters import MARKS, RUN, is_unspaced

LENGTH = 200
_LEAD_IN = 50
_MAX_MATCHES = 200
_LONGEST_CUT = 40  # more is not given up to end at a space, which some scripts hardly have
_WORD = re.compile(rf"[\w\u00ad\u200d{MARKS}]+")

_Match = tuple[int, int, str]  # start, end and search term


@dataclass(frozen=True)
class Matcher:
    term_of: Callable[[str], str | None]  # the search term that a word matches, if any
    terms: int  # how many there are
    runs: Sequence[str] = ()  # those in scripts without spaces, which match inside a word

    def matches(self, text: str) -> Iterator[_Match]:
        for word in _WORD.finditer(text):
            if not word[0].isascii() and RUN.search(word[0]):
                yield from self._in_unspaced(word[0], word.start())
            elif term := self.term_of(word[0]):
                yield *word.span(), term

    def _in_unspaced(self, word: str, start: int) -> Iterator[_Match]:
        for part in filter(None, RUN.split(word)):
            if is_unspaced(part):
                yield from self._in_run(part, start)
            elif term := self.term_of(part):
                yield start, start + len(part), term
            start += len(part)

    def _in_run(self, run: str, start: int) -> Iterator[_Match]:
        if not any(sought in normalize("NFKC", run) for sought in self.runs):
            return
        normal = [normalize("NFKC", character) for character in run]  # one may become two
        positions = [at for at, each in enumerate(normal, start) for _ in each]
        for found in re.finditer("|".join(self.runs), "".join(normal)):
            yield positions[found.start()], positions[found.end() - 1] + 1, found[0]


def highlights(passage: str, matcher: Matcher) -> list[tuple[int, int]]:
    return [(start, end) for start, end, _ in matcher.matches(passage)]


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
        whole_words, _, rest = passage.rpartition(" ")
        passage = f"{whole_words if whole_words and len(rest) <= _LONGEST_CUT else passage} …"
    return " ".join(("… " * cut + passage).split())


def _best_position(text: str, matcher: Matcher) -> int:
    """The start of the first passage with the most different terms."""
    near, most, best = deque[tuple[int, str]](), 0, 0
    for position, _, term in islice(matcher.matches(text), _MAX_MATCHES):
        near.append((position, term))
        while near[0][0] < position - (LENGTH - 2 * _LEAD_IN):
            near.popleft()
        if (variety := len({each for _, each in near})) > most:
            most, best = variety, near[0][0]
        if most == matcher.terms:
            break
    return best
