"""Values that are only a part of their slot's text: the 1989 of "The Abyss (1989)"."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import product

from portal_wrapping.wrappers.pages import lines
from portal_wrapping.wrappers.pages.page import squeeze

LAST = -1
_TOKEN = re.compile(r"\w+|\W")
_MAX_EXAMPLES = 60

Example = tuple[str, Sequence[str]]  # a slot's text, and the values in it


@dataclass(frozen=True)
class Delimiter:
    text: str
    number: int = 1  # which occurrence, or LAST

    def __post_init__(self) -> None:
        if not self.text or not (self.number > 0 or self.number == LAST):
            raise ValueError("a delimiter needs a text, and a number above 0 or -1 for the last")

    def split(self, text: str) -> tuple[str, str] | None:
        parts = text.rsplit(self.text, 1) if self.number == LAST else text.split(self.text, self.number)
        return (self.text.join(parts[:-1]), parts[-1]) if len(parts) > abs(self.number) else None

    def __str__(self) -> str:
        return {1: "", LAST: "the last "}.get(self.number, f"number {self.number} of ") + repr(self.text)


@dataclass(frozen=True)
class Cut:
    """How to extract values from a slot's text. A delimiter that the text lacks is ignored."""

    after: Delimiter | None = None
    until: Delimiter | None = None
    separators: tuple[str, ...] = ()
    part: str = ""  # of a line with several facts. Where those can be told, delimiters are not needed.

    def apply(self, text: str) -> list[str]:
        if self.part and (facts := lines.parts(text)):
            return [facts[self.part]] if self.part in facts else []
        if self.after and (halves := self.after.split(text)):
            text = halves[1]
        if self.until and (halves := self.until.split(text)):
            text = halves[0]
        parts = re.split("|".join(map(re.escape, self.separators)), text) if self.separators else [text]
        return [part.strip() for part in parts if part.strip()]

    def __str__(self) -> str:
        steps = [f"after {self.after}"] * bool(self.after) + [f"until {self.until}"] * bool(self.until)
        steps += [f"split at {separator!r}" for separator in self.separators]
        return ", or else ".join(filter(None, [self.part and f"the line's {self.part}", ", ".join(steps)]))


def learn_cut(examples: Sequence[Example]) -> Cut:
    """The simplest of the cuts that reproduce the most examples."""
    examples = examples[:: len(examples) // _MAX_EXAMPLES + 1]
    partial = [example for example in examples if not _gives(Cut(), example)]
    cuts = dict.fromkeys([Cut(), *(cut for example in partial[:5] for cut in _proposals(*example))])
    gaps = {gap for text, values in partial for gap in _around(text, values)[1:-1] if gap}
    separators = tuple(sorted(gaps, key=lambda gap: (-len(gap), gap))[:3])
    cuts |= dict.fromkeys(replace(cut, separators=separators) for cut in cuts)
    best = min(cuts, key=lambda cut: (-sum(_gives(cut, example) for example in examples), _cost(cut)))
    return replace(best, part=_part(examples)) if partial else best


def _part(examples: Sequence[Example]) -> str:
    """The name of the fact that is the value in each line, if some line has others too."""
    told = [(facts, values) for text, values in examples if (facts := lines.parts(text))]
    if 2 * len(told) <= len(examples) or all(len(facts) == 1 for facts, _ in told):
        return ""
    names = (name for name in told[0][0] if all([facts.get(name)] == list(values) for facts, values in told))
    return next(names, "")


def _gives(cut: Cut, example: Example) -> bool:
    text, values = example
    return sorted(map(squeeze, cut.apply(text))) == sorted(map(squeeze, values))


def _cost(cut: Cut) -> float:
    """Punctuation is cheapest: it is likelier to be part of the template than a word, space or number."""
    delimiters = [delimiter for delimiter in (cut.after, cut.until) if delimiter]
    return len(cut.separators) + sum(
        1
        + (0.5 if delimiter.number == LAST else delimiter.number - 1)
        + len(delimiter.text) / 100
        + any(map(str.isalpha, delimiter.text))
        + 2 * delimiter.text.isspace()
        + 5 * any(map(str.isdigit, delimiter.text))
        for delimiter in delimiters
    )


def _around(text: str, values: Sequence[str]) -> list[str]:
    """The text before, between and after the values. Empty if one of them is not there."""
    letters = [(index, letter) for index, character in enumerate(text) for letter in squeeze(character)]
    squeezed = "".join(letter for _, letter in letters)
    edges = []
    for value in map(squeeze, values):
        starts = [match.start() for match in re.finditer(re.escape(value), squeezed)]
        spans = [(letters[start][0], letters[start + len(value) - 1][0] + 1) for start in starts]
        free = [span for span in spans if span not in edges]
        if not free:
            return []
        edges.append(min(free, key=lambda span: splits_word(text, *span)))
    bounds = [0, *(edge for span in sorted(edges) for edge in span), len(text)]
    return [text[start:end] for start, end in zip(bounds[::2], bounds[1::2], strict=True)]


def splits_word(text: str, start: int, end: int) -> bool:
    pairs = (text[edge - 1 : edge + 1] for edge in (start, end) if 0 < edge < len(text))
    return any(pair.isalnum() and unicodedata.east_asian_width(pair[0]) != "W" for pair in pairs)


def _proposals(text: str, values: Sequence[str]) -> Iterator[Cut]:
    if not (around := _around(text, values)):
        return
    left, right = around[0], around[-1]
    inner = text[len(left) : len(text) - len(right)]
    ends = ["".join(_TOKEN.findall(left)[-size:]) for size in (1, 2, 3)] if left else []
    starts = ["".join(_TOKEN.findall(right)[:size]) for size in (1, 2, 3)] if right else []
    afters = [Delimiter(end, number) for end in ends for number in (left.count(end), LAST)]
    untils = [Delimiter(start, number) for start in starts for number in (inner.count(start) + 1, LAST)]
    for after, until in product([None, *afters], [None, *untils]):
        yield Cut(after, until)
