"""Several ontologies as one."""

from collections import Counter
from collections.abc import Sequence
from typing import Protocol

from ontology.relations import Relation, RelationKind, concept, strongest

_WIDENING_FANOUT = 12


class RelationSource(Protocol):
    def relations(self, name: str, context: Sequence[str] = ()) -> list[Relation]:
        """The words related to `name` in the sense that fits the context, the most similar first."""


class Ontology:
    def __init__(self, sources: Sequence[RelationSource]) -> None:
        self.sources = sources

    def relations(self, name: str, context: Sequence[str] = ()) -> list[Relation]:
        return strongest(each for source in self.sources for each in source.relations(name, context))

    def widen(self, words: Sequence[str]) -> dict[str, float]:
        """Related words with their similarity, in the senses that fit the words together."""
        given = {concept(word) for word in words}
        related: dict[str, float] = {}
        for word in words:
            taken: Counter[RelationKind] = Counter()
            for relation in self.relations(word, words):
                taken[relation.kind] += 1
                if taken[relation.kind] <= _WIDENING_FANOUT and relation.other not in given:
                    related[relation.other] = max(relation.weight, related.get(relation.other, 0.0))
        return dict(sorted(related.items(), key=lambda item: -item[1]))
