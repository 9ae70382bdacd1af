"""From text to terms: words without stop words, stemmed and folded."""

import math
import re
import threading
import unicodedata
import zlib
from collections import Counter
from collections.abc import Callable, Sequence
from functools import lru_cache
from importlib.metadata import version

import Stemmer

from classifiers.stopwords import STOPWORDS

Bag = dict[str, float]
"""A text as its terms, each with a weight that grows with its frequency."""

_Terms = tuple[str, ...]

WORD = re.compile(r"[^\W_]+")
LONGEST_WORD = 60
SHORTEST_PART = 5

_RULES_VERSION = 1  # increment on any change here that gives a text different terms
_CACHE_SIZE = 200_000
_SEPARATED = bytes(b if b > 127 or chr(b).isalnum() else ord(" ") for b in range(256)).lower()
_LEAD_TERMS = 60  # a page says what it is about in its title and its first lines
_LEAD_WEIGHT = 2.0
_MIN_SAMPLE_WORDS = 60
_MIN_STOPWORD_SHARE = 0.04  # prose has about 0.25, without the shortest, which many languages share


@lru_cache(maxsize=1000)
def _weight(count: int) -> float:
    return 1 + math.log(count)


def words(text: str) -> list[str]:
    return WORD.findall(unicodedata.normalize("NFKC", text).replace("\N{SOFT HYPHEN}", "").casefold())


class _Memo(dict[bytes, _Terms]):
    """A cache that is faster than `lru_cache`. It is cleared when full."""

    def __init__(self, compute: Callable[[bytes], _Terms]) -> None:
        self._compute = compute

    def __missing__(self, piece: bytes) -> _Terms:
        if len(self) > _CACHE_SIZE:
            self.clear()
        found = self._compute(piece)
        if len(piece) <= LONGEST_WORD:
            self[piece] = found
        return found


class Analyzer:
    """Turns text into terms, for one language."""

    def __init__(self, language: str) -> None:
        self.language = language
        self.has_compounds = language == "german"
        self._stopwords = STOPWORDS[language]
        self._long_stopwords = {word.encode() for word in self._stopwords if len(word) > 2}
        self._stemmer = Stemmer.Stemmer(language, 0)
        self._stemming = threading.Lock()  # a stemmer has state
        self.term = lru_cache(maxsize=_CACHE_SIZE // 4)(self._term)
        self._terms_of = _Memo(self._piece).__getitem__

    @property
    def version(self) -> str:
        """Equal versions give equal terms. Includes the stemmer's, whose rules change between releases."""
        stopwords = zlib.crc32(" ".join(sorted(self._stopwords)).encode())
        stemmer = version("PyStemmer")
        return f"{self.language}, rules {_RULES_VERSION}, stop words {stopwords:08x}, PyStemmer {stemmer}"

    def _term(self, word: str) -> str:
        """The term of a lower-case word; "" for a stop word or an overlong one."""
        if word in self._stopwords or len(word) > LONGEST_WORD:
            return ""
        with self._stemming:
            stem = self._stemmer.stemWord(word)
        if stem.isascii():
            return str(stem)
        return "".join(c for c in unicodedata.normalize("NFKD", stem) if not unicodedata.combining(c))

    def terms(self, text: str) -> list[str]:
        """The terms of the text's `words`. For speed, they are cached by piece between ASCII separators."""
        pieces = text.encode(errors="replace").translate(_SEPARATED).split()
        return [term for terms in map(self._terms_of, pieces) for term in terms]

    def _piece(self, piece: bytes) -> _Terms:
        if piece.isascii():  # then it is one word
            return (term,) if (term := self._term(piece.decode())) else ()
        return tuple(" ".join(map(self.term, words(piece.decode()))).split())

    def bag(self, title: str, text: str) -> Bag:
        return self.bag_of(self.terms(f"{title}\n{text}"))

    def bag_of(self, terms: Sequence[str]) -> Bag:
        counts = Counter(terms)
        bag = dict(zip(counts, map(_weight, counts.values()), strict=True))
        for term in set(terms[:_LEAD_TERMS]):
            bag[term] += _LEAD_WEIGHT
        return bag

    def tails(self, term: str) -> list[str]:
        """What could be the last part of a compound, longest first."""
        if not self.has_compounds or not term.isalpha():
            return []
        return [term[start:] for start in range(3, len(term) - SHORTEST_PART + 1)]

    def spellings(self, text: str) -> dict[str, str]:
        """The commonest word behind each term of a text, since people and portals cannot read stems."""
        return {self.term(word): word for word, _ in reversed(Counter(words(text)).most_common())}

    def is_foreign(self, text: str) -> bool:
        sample = text[:2500].lower().encode(errors="replace").translate(_SEPARATED).split()
        share = sum(map(self._long_stopwords.__contains__, sample)) / max(len(sample), 1)
        return len(sample) >= _MIN_SAMPLE_WORDS and share < _MIN_STOPWORD_SHARE
