"""Telling a page that has changed from one that a newer reader merely reads otherwise.

The old markup is not stored. Readers differ in the title, and in which blocks they keep: comments,
teasers, table cells, code. They do not reword a sentence, and seldom miss a paragraph of prose.
"""

import re
from collections.abc import Iterator, Sequence

from bingo.model.document import StoredDocument
from classifiers.letters import RUN, grams, is_unspaced, words

_COMPARED_CHARACTERS = 100_000
_COMPARED_LINES = 200
_MIN_WORDS = 8  # of a line that can be recognised after an edit
_MIN_PARAGRAPH = 12  # words
_ALIKE = 0.7
_MIN_KEPT = 0.3
_SENTENCE_END = re.compile(r"""[.!?\u0964\u3002\uff01\uff1f]["'\u00bb\u201c\u201d)]?$""")
_CELLS_OR_CODE = re.compile(r"[\t|{}=<>_]|^\s")

_Line = Sequence[str]  # its words


def really_differs(old: StoredDocument, new: StoredDocument) -> bool:
    """Whether the text was replaced, or a sentence reworded, or a paragraph added."""
    before, after = _Version(old), _Version(new)
    gained, lost = after.lines_not_in(before), before.lines_not_in(after)
    if len(before.phrases & after.phrases) < _MIN_KEPT * min(len(before.phrases), len(after.phrases)):
        return True
    if any(_is_edit(one, other) for one in gained.values() for other in lost.values()):
        return True
    return any(_is_paragraph(line, own) and not before.resembles(own) for line, own in gained.items())


class _Version:
    def __init__(self, page: StoredDocument) -> None:
        self._lines = {line: _words(line) for line in page.text[:_COMPARED_CHARACTERS].split("\n")}
        self._letters = "".join(words(f"{page.title}\n{page.text}"))  # readers also differ in their spaces
        self.phrases = set(_phrases(_words(page.text[:_COMPARED_CHARACTERS])))

    def lines_not_in(self, other: "_Version") -> dict[str, _Line]:
        own = [line for line in self._lines if line not in other._lines]
        long = [line for line in own if len(self._lines[line]) >= _MIN_WORDS][:_COMPARED_LINES]
        return {line: self._lines[line] for line in long if "".join(words(line)) not in other._letters}

    def resembles(self, line: _Line) -> bool:
        return sum(phrase in self.phrases for phrase in _phrases(line)) >= _MIN_KEPT * len(line)


def _words(text: str) -> list[str]:
    found = words(text)
    if not RUN.search(text):
        return found
    return [part for word in found for part in (grams(word)[::2] if is_unspaced(word) else [word])]


def _phrases(found: _Line) -> Iterator[tuple[str, ...]]:
    return zip(found, found[1:], found[2:], strict=False)


def _is_edit(one: _Line, other: _Line) -> bool:
    """Nearly the same words, and each line has some that the other lacks."""
    if min(len(one), len(other)) < _ALIKE * max(len(one), len(other)):
        return False
    shared = {*one} & {*other}
    if len(shared) < _ALIKE * len({*one, *other}):
        return False
    letters, other_letters = "".join(one), "".join(other)
    return any(word not in other_letters for word in one) and any(word not in letters for word in other)


def _is_paragraph(line: str, own: _Line) -> bool:
    return len(own) >= _MIN_PARAGRAPH and bool(_SENTENCE_END.search(line)) and not _CELLS_OR_CODE.search(line)
