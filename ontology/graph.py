"""The weighted concept graph, which holds a domain ontology or the ontology index."""

from collections.abc import Iterable, Sequence

from ontology.relations import Kind, Relation, concept, strongest

_INVERSES = {
    Kind.SYNONYM: Kind.SYNONYM,
    Kind.HYPERNYM: Kind.HYPONYM,
    Kind.HYPONYM: Kind.HYPERNYM,
    Kind.INSTANCE: Kind.HYPERNYM,
}


class ConceptGraph:
    """`graph` is a NetworkX DiGraph of words, whose edges have a `kind` and a `weight`."""

    def __init__(self, relations: Iterable[Relation] = ()) -> None:
        import networkx

        self.graph: networkx.DiGraph[str] = networkx.DiGraph()
        for each in relations:
            if each.word != each.other:
                self.graph.add_edge(each.word, each.other, kind=each.kind, weight=each.weight)

    @classmethod
    def both_ways(cls, relations: Sequence[Relation]) -> "ConceptGraph":
        """With the inverse of every edge, for ontologies that state each relation once."""
        inverses = (Relation.usual(each.other, _INVERSES[each.kind], each.word) for each in relations)
        return cls([*inverses, *relations])

    def relations(self, name: str, context: Sequence[str] = ()) -> list[Relation]:
        """A word's neighbours. Words have one sense here, so the context plays no part."""
        word = concept(name)
        edges = self.graph.succ[word].items() if word in self.graph else ()
        return strongest(Relation(word, edge["kind"], other, edge["weight"]) for other, edge in edges)
