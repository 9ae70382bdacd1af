"""From text to terms: words without stop words, stemmed and folded."""

import math
import sys
import threading
import zlib
from collections import Counter
from collections.abc import Callable, Sequence
from functools import cache, lru_cache, reduce
from importlib.metadata import version
from itertools import filterfalse
from operator import iadd

import Stemmer

from classifiers import languages
from classifiers.letters import grams, is_unspaced, plain, words
from classifiers.stopwords import STOPWORDS

__all__ = ["SHORTEST_PART", "Analyzer", "Bag", "analyzer_for", "words"]

Bag = dict[str, float]
"""A text as its terms, each with a weight that grows with its frequency."""

_Terms = tuple[str, ...]

LONGEST_WORD = 60
SHORTEST_PART = 5

_RULES_VERSION = 2  # increment on any change here that gives a text different terms
_CACHE_SIZE = 200_000
_SEPARATED = bytes(b if b > 127 or chr(b).isalnum() else ord(" ") for b in range(256)).lower()
_STEMMERS = {"hr": "serbian"}  # otherwise a stemmer has its language's name
_OTHER_SCRIPTS = (
    "am ar be bg bn el fa gu he hi hy ja ka km kn ko mk ml mr my ne ru ta te th uk ur yi zh".split()
)
_LEAD_TERMS = 60  # a page says what it is about in its title and its first lines
_LEAD_WEIGHT = 2.0
_MIN_SAMPLE_WORDS = 60
_MIN_STOPWORD_SHARE = 0.04  # prose has about 0.25, without the shortest, which many languages share


@lru_cache(maxsize=1000)
def _weight(count: int) -> float:
    return 1 + math.log(count)


def _pieces(text: str) -> list[bytes]:
    return text.encode(errors="replace").translate(_SEPARATED).split()


class _Memo(dict[bytes, _Terms]):
    """A cache that is faster than `lru_cache`. It is cleared when full."""

    def __init__(self, compute: Callable[[bytes], _Terms]) -> None:
        self._compute = compute

    def __missing__(self, piece: bytes) -> _Terms:
        if len(self) > _CACHE_SIZE:
            self.clear()
        found = tuple(map(sys.intern, self._compute(piece)))  # so that equal terms are not compared
        if len(piece) <= LONGEST_WORD:
            self[piece] = found
        return found


class Analyzer:
    """Turns text into terms, for one language. Scripts without spaces give the same terms in all."""

    def __init__(self, language: str) -> None:
        """`language` is a code, or a name such as "english"."""
        self.language = code = languages.code_of(language)
        self.has_compounds = code == "de"
        self._stopwords = STOPWORDS.get(code, frozenset())
        self._long_stopwords = {word.encode() for word in self._stopwords if len(word) > 2}
        name = _STEMMERS.get(code) or languages.NAMES.get(code, "").lower()
        self._stem = Stemmer.Stemmer(name, 0).stemWord if name in Stemmer.algorithms() else str
        self._stemming = threading.Lock()  # a stemmer has state
        self._english = analyzer_for("en") if code in _OTHER_SCRIPTS else None  # for words in Latin letters
        self.term = lru_cache(maxsize=_CACHE_SIZE // 4)(self._term)
        self._terms_of = _Memo(self._piece).__getitem__
        self._plain_terms_of = _Memo(self._plain_piece).__getitem__

    @property
    def version(self) -> str:
        """Equal versions give equal terms, in all languages. The stemmers' rules change between releases."""
        stopwords = zlib.crc32(repr([(code, sorted(listed)) for code, listed in STOPWORDS.items()]).encode())
        rules, stemmer = f"{_RULES_VERSION}.{languages.VERSION}", version("PyStemmer")
        return f"{self.language}, rules {rules}, stop words {stopwords:08x}, PyStemmer {stemmer}"

    def _term(self, word: str) -> str:
        """The term of a lower-case word; "" for a stop word or an overlong one."""
        if word in self._stopwords or len(word) > LONGEST_WORD:
            return ""
        if word.isascii() and not self._english:  # most words, so spare them the rest
            with self._stemming:
                stem: str = self._stem(word)
            return stem if stem.isascii() else plain(stem)
        if is_unspaced(word):
            return word
        if self._english and plain(word).isascii():
            return self._english.term(word)
        with self._stemming:  # other stemmers need the accents
            return plain(self._stem(plain(word) if self.language == "en" else word))

    def terms(self, text: str) -> list[str]:
        """The terms of the text's `words`. For speed, they are cached by piece between ASCII separators."""
        return reduce(iadd, map(self._terms_of, _pieces(text)), [])

    def _piece(self, piece: bytes) -> _Terms:
        if piece.isascii():  # then it is one word
            return (term,) if (term := self._term(piece.decode())) else ()
        return tuple(term for word in words(piece.decode()) for term in self.terms_of_word(word))

    def terms_of_word(self, word: str) -> list[str]:
        """One at most, except in a script without spaces."""
        return grams(word) if is_unspaced(word) else self.term(word).split()

    def plain_terms(self, text: str) -> list[str]:
        """The further terms that the words would have if they were typed without their accents."""
        if self.language == "en" or self._english or text.isascii():
            return []
        accented = filterfalse(bytes.isascii, dict.fromkeys(_pieces(text)))
        return list(dict.fromkeys(term for piece in accented for term in self._plain_terms_of(piece)))

    def _plain_piece(self, piece: bytes) -> _Terms:
        pairs = ((self.term(word), self.term(plain(word))) for word in words(piece.decode()))
        return tuple(other for term, other in pairs if other and other != term)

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
        parts = (part for word in words(text) for part in (grams(word) if is_unspaced(word) else [word]))
        return {self.term(part): part for part, _ in reversed(Counter(parts).most_common())}

    def is_foreign(self, text: str) -> bool:
        sample = _pieces(text[:2500].lower())
        share = sum(map(self._long_stopwords.__contains__, sample)) / max(len(sample), 1)
        return len(sample) >= _MIN_SAMPLE_WORDS and share < _MIN_STOPWORD_SHARE


@cache
def analyzer_for(code: str) -> Analyzer:
    """A shared one, so that its caches fill only once."""
    return Analyzer(code)
