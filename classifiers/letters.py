"""Words in any script: where they end, and how they are spelled without accents."""

import re
import unicodedata
from collections.abc import Sequence
from itertools import chain, pairwise

MARKS = "".join(c for c in map(chr, range(0x300, 0x1E00)) if unicodedata.category(c) in ("Mn", "Mc"))
"""Accents, and the vowel signs of Indic scripts and Thai. To `re` they are no part of a word."""

# The letters of Thai, Lao, Burmese, Khmer, Japanese and Chinese, which put no spaces between words,
# and of Korean, which joins particles to them.
UNSPACED = (
    r"\u0e01-\u0e30\u0e32\u0e33\u0e40-\u0e46\u0e81-\u0eb0\u0eb2\u0eb3\u0ebd-\u0ec6\u1000-\u102a\u1780-\u17b3"
    r"\u3005-\u3007\u3041-\u3096\u309d-\u309f\u30a1-\u30fa\u30fc-\u30ff\u3400-\u4dbf\u4e00-\u9fff"
    r"\uac00-\ud7a3\U00020000-\U000323af"
)

_ASCII_WORD = re.compile(r"[a-z0-9]+")
_CHARACTER = re.compile(rf"[{UNSPACED}][{MARKS}]*")
RUN = re.compile(rf"((?:{_CHARACTER.pattern})+)")
_WORD = re.compile(rf"(?:{_CHARACTER.pattern})+|(?:[^\W_{UNSPACED}]+[{MARKS}]*)+")
_ACCENT = re.compile(r"[\u0300-\u036f\u0591-\u05c7\u064b-\u065f]")  # also Hebrew and Arabic vowel points
_PLAIN = str.maketrans(dict(zip("æøłđðþħ\u0131", "ae o l d d th h i".split(), strict=True)))
_RESPELLED = {
    "\N{SOFT HYPHEN}": "",
    "\N{ZERO WIDTH JOINER}": "",
    "i\N{COMBINING DOT ABOVE}": "i",  # what a Turkish capital becomes in lower case
    "œ": "oe",
}


def words(text: str) -> list[str]:
    """In lower case. A run of characters in a script without spaces counts as one word."""
    if text.isascii():
        return _ASCII_WORD.findall(text.lower())
    text = unicodedata.normalize("NFKC", text).casefold()
    for written, meant in _RESPELLED.items():
        text = text.replace(written, meant)
    return _WORD.findall(text)


def plain(word: str) -> str:
    """A lower-case word without accents and special letters."""
    if word.isascii():
        return word
    bare = _ACCENT.sub("", unicodedata.normalize("NFD", word)).translate(_PLAIN)
    return unicodedata.normalize("NFC", bare)


def is_unspaced(word: str) -> bool:
    return not word.isascii() and _CHARACTER.match(word) is not None


def grams(run: str) -> list[str]:
    """Each character and each pair, in order, so that any part of the run is a phrase of its grams."""
    characters = _CHARACTER.findall(run)
    return [*chain.from_iterable((one, one + after) for one, after in pairwise(characters)), *characters[-1:]]


def runs(terms: Sequence[str]) -> list[str]:
    """The runs whose `grams` are among these terms."""
    found: list[str] = []
    joins = False
    for term in filter(is_unspaced, terms):
        is_pair = len(_CHARACTER.findall(term)) > 1
        if joins:
            found[-1] += term
        elif not (is_pair and len(terms) > 1):
            found.append(term)
        joins = is_pair
    return found
