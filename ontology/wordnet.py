"""WordNet's nouns, with senses chosen by context and similarity weights on the edges."""

import random
import threading
import zipfile
from collections.abc import Iterator, Sequence
from functools import cache, cached_property, lru_cache
from pathlib import Path
from typing import Any

from ontology.combined import Ontology
from ontology.glossary import Glossary
from ontology.relations import Relation, RelationKind, concept, strongest, words_of

Synset = Any  # NLTK has no type annotations

_MAX_SENSES = 8
_MAX_CONTEXT = 60
_CHANCE_SUPPORT = 0.5  # two glosses often share one word
_MIN_SUPPORT = 1.0
_CACHE_SIZE = 20_000
_STOPWORDS = frozenset(
    "and any are especially for from has have into its not one other some something such that the their "
    "used usually was when where which who with".split()
)


class WordNet:
    """Loads on first use, and may be shared between threads."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._lock = threading.RLock()  # the reader seeks in one open file
        self._described = lru_cache(_CACHE_SIZE)(lambda name: self._glossary.describe(concept(name)))
        self._senses = lru_cache(_CACHE_SIZE)(self._look_up)
        self._signature = lru_cache(_CACHE_SIZE)(self._make_signature)

    def describe(self, name: str) -> str:
        """The glosses, synonyms and hypernym chains of the likeliest noun senses; "" for an unknown name."""
        return self._described(name)

    def define(self, name: str, context: Sequence[str] = ()) -> str:
        """The gloss of the sense that fits the context."""
        with self._lock:
            sense = self._sense(concept(name), context)
            return str(sense.definition()) if sense else ""

    def relations(self, name: str, context: Sequence[str] = ()) -> list[Relation]:
        """The neighbours of the sense that fits the context, the most similar first."""
        word = concept(name)
        with self._lock:
            sense = self._sense(word, context)
            return strongest(self._edges(word, sense)) if sense else []

    def widen(self, words: Sequence[str]) -> dict[str, float]:
        """Related words with their similarity, for a text that they must not lead astray.

        A word of several senses counts only in one that its neighbours support, and a related word
        only if this is its commonest sense.
        """
        return Ontology([_SureRelations(self)]).widen(words)

    def sure_relations(self, name: str, context: Sequence[str]) -> list[Relation]:
        word = concept(name)
        with self._lock:
            sense, others = self._sense(word, context), _others(word, context)
            if sense and others and len(self._senses(word)) > 1:
                supports = (self._support(sense, other, word) for other in others)
                if sum(support for support in supports if support >= _CHANCE_SUPPORT) < _MIN_SUPPORT:
                    return []
            return strongest(self._edges(word, sense, only_commonest=True)) if sense else []

    def glosses(self, count: int, seed: int) -> list[str]:
        """A random sample of definitions, read directly from the data files to avoid loading NLTK."""
        files = (self._read(f"data.{part}") for part in ("noun", "verb", "adj"))
        entries = [line for data in files for line in data.splitlines() if line[:1].isdigit()]
        sample = random.Random(seed).sample(entries, min(count, len(entries)))
        return [line.partition(b"|")[2].decode().strip() for line in sample]

    def _read(self, name: str) -> bytes:
        folder = zipfile.Path(self.path, "wordnet/") if self.path.suffix == ".zip" else self.path
        return (folder / name).read_bytes()

    @cached_property
    def _glossary(self) -> Glossary:
        return Glossary(self._read)

    @cached_property
    def _reader(self) -> Any:
        from ontology.reader import NounReader

        return NounReader(self.path)

    def _look_up(self, word: str) -> list[Synset]:
        for joiner in "_-":
            if senses := self._reader.synsets(word.replace(" ", joiner), "n"):
                # WordNet lists two writers called Crane before the bird.
                return sorted(dict.fromkeys(senses), key=self._reader.is_named_person)[:_MAX_SENSES]
        return []

    def _sense(self, word: str, context: Sequence[str]) -> Synset | None:
        """Pick a sense by Lesk's gloss overlap, with WordNet's frequency order as the prior."""
        senses = self._senses(word)
        others = _others(word, context)
        if len(senses) < 2 or not others:
            return senses[0] if senses else None
        fits = [
            2 / (1 + rank) + sum(self._support(sense, other, word) for other in others)
            for rank, sense in enumerate(senses)
        ]
        return senses[fits.index(max(fits))]

    def _support(self, sense: Synset, other: str, word: str) -> float:
        """How strongly the context word `other` supports this sense of `word`."""
        signature = self._signature(sense) - {word}
        support = 2.0 if other in signature else 0.0
        for rank, neighbour in enumerate(self._senses(other)[:3]):
            related = sense in _ancestors(neighbour)[:3] or set(_parents(sense)) & set(_parents(neighbour))
            overlap = len(signature & self._signature(neighbour))
            support = max(support, (2.0 if related else min(0.3 * overlap, 1.2)) / (1 + rank / 2))
        return support

    def _make_signature(self, sense: Synset) -> frozenset[str]:
        """The content words in the names and glosses of a sense and of its parents."""
        texts = (" ".join([*each.lemma_names(), each.definition()]) for each in [sense, *_parents(sense)])
        words = (w for text in texts for w in words_of(text) if len(w) > 2 and w not in _STOPWORDS)
        return frozenset(self._reader.morphy(word, "n") or word for word in words)

    def _edges(self, word: str, sense: Synset, *, only_commonest: bool = False) -> Iterator[Relation]:
        """Weights fall near the root, as in Wu and Palmer's measure, and for a word's rarer senses."""
        depth = len(_ancestors(sense)) + 1
        for kind, synsets, closeness in (
            (RelationKind.SYNONYM, [sense], 1.0),
            (RelationKind.HYPERNYM, _parents(sense), (2 * depth - 2) / (2 * depth - 1)),
            (RelationKind.HYPONYM, sense.hyponyms(), 2 * depth / (2 * depth + 1)),
            (RelationKind.INSTANCE, sense.instance_hyponyms(), 2 * depth / (2 * depth + 1)),
        ):
            for synset in synsets:
                for name in synset.lemma_names():
                    rarity = self._reader.sense_number(name, synset) ** 0.25
                    if rarity == 1 or not only_commonest:
                        yield Relation.usual(word, kind, concept(name), closeness / rarity)


class _SureRelations:
    def __init__(self, wordnet: WordNet) -> None:
        self._wordnet = wordnet

    def relations(self, name: str, context: Sequence[str] = ()) -> list[Relation]:
        return self._wordnet.sure_relations(name, context)


def _others(word: str, context: Sequence[str]) -> list[str]:
    return [other for other in dict.fromkeys(map(concept, context)) if other != word][:_MAX_CONTEXT]


@lru_cache(_CACHE_SIZE)
def _parents(sense: Synset) -> list[Synset]:
    return sorted(sense.hypernyms() + sense.instance_hypernyms())


def _ancestors(sense: Synset) -> list[Synset]:
    """One chain of hypernyms, from the parent up to the root."""
    chain: list[Synset] = []
    while (parents := _parents(sense)) and parents[0] not in chain:  # WordNet 3.0 has a cycle
        sense = parents[0]
        chain.append(sense)
    return chain


@cache
def wordnet_at(path: Path) -> WordNet:
    """A shared one, so that its files are read only once, however often the settings are."""
    return WordNet(path)
