"""What every ontology answers with."""

import re
from dataclasses import dataclass
from enum import StrEnum

_WORD = re.compile(r"[^\W_]+")


class Kind(StrEnum):
    SYNONYM = "synonym"
    HYPERNYM = "hypernym"
    HYPONYM = "hyponym"
    INSTANCE = "instance"


@dataclass(frozen=True, slots=True)
class Relation:
    """`other` is a synonym, hypernym, hyponym or instance of `word`, with a similarity in (0, 1]."""

    word: str
    kind: Kind
    other: str
    weight: float


def words_of(text: str) -> list[str]:
    return _WORD.findall(text.lower())


def concept(name: str) -> str:
    """The spelling under which a name is compared: "Science-Fiction" is "science fiction"."""
    return " ".join(words_of(name))
