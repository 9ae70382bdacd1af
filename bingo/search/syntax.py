"""The search syntax: words, "phrases", OR between either, prefix*, and a leading minus to exclude."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass

MIN_PREFIX = 2

QUOTES = '"\u201c\u201d\u201e\u00ab\u00bb'  # phones and word processors put in the typographic ones
MINUS = "-\u2013\u2212"
PHRASE = rf"[{QUOTES}]([^{QUOTES}]*)[{QUOTES}]?"
_PART = re.compile(rf"((?<!\S)[{MINUS}])?(?:{PHRASE}|([^\s{QUOTES}]+))")
_PREFIX = re.compile(rf"[^\W_]\w{{{MIN_PREFIX - 1}}}[._]?\*\W*$")


@dataclass(frozen=True)
class Part:
    """What stands between spaces, or between quotes. An unclosed phrase ends with the text."""

    text: str
    start: int
    is_quoted: bool = False
    is_excluded: bool = False

    @property
    def is_prefix(self) -> bool:
        return not self.is_quoted and _PREFIX.search(self.text) is not None

    @property
    def words(self) -> str:
        return self.text.replace("*", "") if self.is_prefix else self.text

    @property
    def is_plain(self) -> bool:
        return not (self.is_quoted or self.is_excluded or self.is_prefix)


def groups(text: str) -> list[list[Part]]:
    """The parts, with those that OR joins in one list."""
    found: list[list[Part]] = []
    joins = False
    for part in _parts(text):
        if part.text == "OR" and part.is_plain:
            joins = bool(found) and not found[-1][0].is_excluded
        elif joins and not part.is_excluded:
            found[-1].append(part)
            joins = False
        else:
            found.append([part])
            joins = False
    return found


def plain_words(text: str, between_alternatives: str = " ") -> str:
    """The words of a search without syntax and exclusions, since a portal has a syntax of its own."""
    wanted = (group for group in groups(text) if not group[0].is_excluded)
    return " ".join(between_alternatives.join(part.words for part in group) for group in wanted).strip()


def rewritten(text: str, rewrite: Callable[[str], str]) -> str:
    """The text with each of its plain parts rewritten."""
    for part in reversed([part for group in groups(text) for part in group if part.is_plain]):
        text = text[: part.start] + rewrite(part.text) + text[part.start + len(part.text) :]
    return text


def _parts(text: str) -> Iterator[Part]:
    for found in _PART.finditer(text):
        group = 3 if found[2] is None else 2
        yield Part(found[group], found.start(group), is_quoted=group == 2, is_excluded=bool(found[1]))
