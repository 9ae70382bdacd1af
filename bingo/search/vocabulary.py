"""The directory's words as they are written, from which slips are corrected and words completed."""

import threading
import time
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Self
from weakref import WeakKeyDictionary

from bingo.store import Db, Store
from bingo.store.search import changes, index
from bingo.store.sql.statements import chunks
from classifiers.identifiers import IDENTIFIER
from classifiers.letters import is_unspaced, plain, words
from classifiers.terms import LONGEST_WORD

MAX_DOCUMENTS = 5000
MAX_CHARACTERS = 12_000_000
MAX_CHARACTERS_EACH = 200_000

_SEPARATED = bytes(b if b > 127 or chr(b).isalnum() or b in b"._" else ord(" ") for b in range(256)).lower()
_MIN_SECONDS_TO_KEEP = 0.05
_REST = 20  # while the directory changes, it is kept for so many times as long as it took to collect


@dataclass(frozen=True)
class Vocabulary:
    counts: Mapping[str, int]  # about how many documents have each word
    sources: Mapping[str, int]  # the id of one that has it
    documents: int

    @classmethod
    def of(cls, texts: Iterable[tuple[int, str]]) -> Self:
        """For speed, pieces between ASCII separators are counted, and only then split into words."""
        pieces, found_in, documents = Counter[bytes](), dict[bytes, int](), 0
        for id_, text in texts:
            own = dict.fromkeys(text[:MAX_CHARACTERS_EACH].encode().translate(_SEPARATED).split(), id_)
            pieces.update(own.keys())
            found_in |= own
            documents += 1
        counts, sources = Counter[str](), {}
        for piece, count in pieces.items():
            for word in _words_of(piece.decode()):
                counts[word] += count
                sources[word] = found_in[piece]
        return cls(counts, sources, documents)

    @cached_property
    def spellings(self) -> dict[str, list[str]]:
        """The words by their form without accents."""
        found = defaultdict(list)
        for word in self.counts:
            found[plain(word)].append(word)
        return dict(found)

    @cached_property
    def forms(self) -> list[str]:
        return sorted(self.spellings)

    def beginning(self, prefix: str) -> list[str]:
        """The commonest first."""
        start, end = (bisect_left(self.forms, plain(prefix) + last) for last in ("", "\U0010ffff"))
        found = (word for form in self.forms[start:end] for word in self.spellings[form])
        return sorted(found, key=lambda word: -self.counts[word])

    def shown(self, db: Db, wanted: Iterable[str]) -> Iterator[str]:
        """Those that the directory still shows: a page may have left it since its words were collected."""
        for word in wanted:
            text = "".join(index.shown_texts(db, [self.sources[word]]).values())
            if word in text.lower() or word in words(text):
                yield word


def _words_of(piece: str) -> list[str]:
    found = [piece] if piece.isascii() and piece.isalpha() else [*words(piece), *IDENTIFIER.findall(piece)]
    return [word for word in found if len(word) <= LONGEST_WORD and word[0] > "9" and not is_unspaced(word)]


@dataclass(frozen=True)
class _CachedVocabulary:
    vocabulary: Vocabulary
    latest_change: int
    kept_until: float


_cached: WeakKeyDictionary[Store, _CachedVocabulary] = WeakKeyDictionary()
_collecting = threading.Lock()


def vocabulary_of(store: Store, db: Db) -> Vocabulary:
    """Of a large directory, that of a sample."""
    with _collecting:
        latest, known, start = changes.latest(db), _cached.get(store), time.monotonic()
        if not known or (latest != known.latest_change and start >= known.kept_until):
            found = Vocabulary.of(_sample(db))
            seconds = time.monotonic() - start
            known = _cached[store] = _CachedVocabulary(
                found, latest, start + _REST * seconds * (seconds > _MIN_SECONDS_TO_KEEP)
            )
        return known.vocabulary


def _sample(db: Db) -> Iterator[tuple[int, str]]:
    characters = 0
    for ids in chunks(index.first_ids(db, MAX_DOCUMENTS), 50):
        texts = index.shown_texts(db, ids)
        yield from texts.items()
        characters += sum(min(len(text), MAX_CHARACTERS_EACH) for text in texts.values())
        if characters > MAX_CHARACTERS:
            return
