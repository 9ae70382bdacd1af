"""The weighted concept graph, which holds the ontology index or a domain ontology."""

from collections.abc import Iterable, Sequence

from ontology.relations import Relation, RelationKind, concept, strongest

_INVERSES = {
    RelationKind.SYNONYM: RelationKind.SYNONYM,
    RelationKind.HYPERNYM: RelationKind.HYPONYM,
    RelationKind.HYPONYM: RelationKind.HYPERNYM,
    RelationKind.INSTANCE: RelationKind.HYPERNYM,
}


class ConceptGraph:
    """`graph` is a NetworkX DiGraph of words, whose edges have a `kind` and a `weight`."""

    def __init__(self, relations: Iterable[Relation] = ()) -> None:
        import networkx

        self.graph: networkx.DiGraph[str] = networkx.DiGraph()
        for each in relations:
            if each.word != each.other:
                self.graph.add_edge(each.word, each.other, kind=each.kind, weight=each.weight)

    def relations(self, name: str, context: Sequence[str] = ()) -> list[Relation]:
        """A word's neighbours. Words have one sense here, so the context plays no part."""
        word = concept(name)
        edges = self.graph.succ[word].items() if word in self.graph else ()
        return strongest(Relation(word, edge["kind"], other, edge["weight"]) for other, edge in edges)


class DomainGraph(ConceptGraph):
    """For ontologies that state each relation once. Adds inverses, and shares relations among synonyms."""

    def __init__(self, relations: Sequence[Relation]) -> None:
        inverses = (Relation.usual(each.other, _INVERSES[each.kind], each.word) for each in relations)
        super().__init__([*inverses, *relations])

    def relations(self, name: str, context: Sequence[str] = ()) -> list[Relation]:
        neighbours = super().relations
        own = neighbours(name)
        shared = (
            Relation.usual(synonym.word, each.kind, each.other, synonym.weight)
            for synonym in own
            if synonym.kind is RelationKind.SYNONYM
            for each in neighbours(synonym.other)
            if each.kind is not RelationKind.SYNONYM
        )
        return strongest([*own, *shared])
