"""Weighted relations between words, which every ontology returns."""

import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum

_WORD = re.compile(r"[^\W_]+")


class OntologyError(ValueError):
    """A file is not a valid ontology. The message is written to follow the file's name."""


class RelationKind(StrEnum):
    SYNONYM = "synonym"
    HYPERNYM = "hypernym"
    HYPONYM = "hyponym"
    INSTANCE = "instance"


_WEIGHTS = {
    RelationKind.SYNONYM: 0.95,
    RelationKind.INSTANCE: 0.85,
    RelationKind.HYPONYM: 0.8,
    RelationKind.HYPERNYM: 0.7,
}


@dataclass(frozen=True, slots=True)
class Relation:
    """`other` is a synonym, hypernym, hyponym or instance of `word`, with a similarity in (0, 1]."""

    word: str
    kind: RelationKind
    other: str
    weight: float

    @classmethod
    def usual(cls, word: str, kind: RelationKind, other: str, share: float = 1.0) -> "Relation":
        """A relation with the default weight of its kind, multiplied by `share`."""
        return cls(word, kind, other, round(_WEIGHTS[kind] * share, 3))


def strongest(relations: Iterable[Relation]) -> list[Relation]:
    """The strongest relation to each other word, the most similar first."""
    best: dict[str, Relation] = {}
    for relation in sorted(relations, key=lambda relation: (-relation.weight, relation.other)):
        best.setdefault(relation.other, relation)
    return [relation for relation in best.values() if relation.other != relation.word]


def words_of(text: str) -> list[str]:
    return _WORD.findall(unicodedata.normalize("NFKC", text).lower())


def concept(name: str) -> str:
    """The normal form in which names are compared: "Science-Fiction" becomes "science fiction"."""
    return " ".join(words_of(name))
