"""Definitions of nouns, read directly from WordNet's files.

A crawl looks up every word in its links. NLTK's reader takes six times as long, and never frees
a sense that it has read.
"""

from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple

_DESCRIBED_SENSES = 3  # not just one: WordNet's first sense of "albatross" is a hindrance
_PEOPLE = "18"  # the lexicographer file noun.person
_CACHE_SIZE = 20_000
_PLURALS = [pair.split(":") for pair in "s: ses:s ves:f xes:x zes:z ches:ch shes:sh men:man ies:y".split()]
_PLURAL_ENDS = tuple(end for end, _ in _PLURALS)


class _Sense(NamedTuple):
    names: str
    definition: str
    parents: list[int]
    is_named_person: bool


class Glossary:
    def __init__(self, read: Callable[[str], bytes]) -> None:
        """`read` returns the content of a WordNet file, given its name."""
        # The lines of the licence are indented.
        self._index = {line[: line.find(b" ")]: line for line in read("index.noun").splitlines()}
        self._data = read("data.noun")
        exceptions = map(str.split, read("noun.exc").decode().splitlines())
        self._irregular = {word: bases for word, *bases in exceptions}
        self._sense = lru_cache(_CACHE_SIZE)(self._read_sense)

    def describe(self, word: str) -> str:
        """The glosses, synonyms and hypernym chains of the likeliest senses; "" for an unknown word."""
        if not (offsets := self._offsets(word.replace(" ", "_")) or self._offsets(word.replace(" ", "-"))):
            return ""
        # WordNet lists two writers called Crane before the bird.
        senses = sorted(map(self._sense, offsets), key=lambda sense: sense.is_named_person)
        return " ".join(map(self._described, senses[:_DESCRIBED_SENSES]))

    def _described(self, sense: _Sense) -> str:
        return " ".join([sense.definition, *self._lineage(sense)]).replace("_", " ")

    def _offsets(self, word: str) -> list[int]:
        regular = (word.removesuffix(end) + base for end, base in _PLURALS if word.endswith(end))
        bases = self._irregular.get(word, regular if word.endswith(_PLURAL_ENDS) else ())
        offsets: list[int] = []
        for form in filter(None, (word, *bases)):
            if fields := self._index.get(form.encode(), b"").split():
                offsets += map(int, fields[-int(fields[2]) :])
        return list(dict.fromkeys(offsets))

    def _lineage(self, sense: _Sense) -> list[str]:
        """The names of a sense, and of one chain of hypernyms up to the root."""
        chain = [sense]
        while sense.parents and (sense := self._first(sense.parents)) not in chain:  # WordNet has a cycle
            chain.append(sense)
        return [each.names for each in chain]

    def _first(self, offsets: list[int]) -> _Sense:
        if len(offsets) == 1:
            return self._sense(offsets[0])
        return min(map(self._sense, offsets), key=lambda sense: sense.names.lower())

    def _read_sense(self, offset: int) -> _Sense:
        head, _, gloss = self._data[offset : self._data.index(b"\n", offset)].decode().partition("|")
        _, file, _, count, *rest = head.split()
        end = 2 * int(count, 16)
        pointers = list(zip(rest[end + 1 :: 4], rest[end + 2 :: 4], strict=True))
        parents = [int(target) for kind, target in pointers if kind in ("@", "@i")]
        definition = "".join(gloss.split('"')[::2]).strip("; ")  # the quoted parts are examples
        is_instance = any(kind == "@i" for kind, _ in pointers)
        return _Sense(" ".join(rest[:end:2]), definition, parents, file == _PEOPLE and is_instance)
