"""Ontologies in SKOS, as Turtle or RDF/XML."""

from collections.abc import Iterator
from xml.sax import SAXException

from rdflib import SKOS, Graph, Literal
from rdflib.exceptions import Error
from rdflib.term import Node

from ontology.domain import synonyms
from ontology.relations import OntologyError, Relation, RelationKind, concept

_LABELS = (SKOS.prefLabel, SKOS.altLabel, SKOS.hiddenLabel)
_PARSER_ERRORS = (Error, SAXException, SyntaxError, ValueError, LookupError, AssertionError, RecursionError)


def read_skos(data: bytes, syntax: str, language: str) -> list[Relation]:
    """`syntax` is "turtle" or "xml". Only labels in `language`, such as "en", or in none are read."""
    try:
        graph = Graph().parse(data=data, format=syntax)
    except _PARSER_ERRORS as error:
        reason = " ".join(str(error).split())[:200]
        raise OntologyError(f"the text is not valid {syntax}: {reason}") from error
    names = {node: _names(graph, node, language) for node in graph.subjects(SKOS.prefLabel, unique=True)}
    if not any(names.values()):
        raise OntologyError(f'there is no skos:prefLabel in the language "{language}" or without a language')
    relations = [relation for labels in names.values() for relation in synonyms(labels)]
    for broad, narrow in _hierarchy(graph):
        pairs = ((word, other) for word in names.get(broad, [])[:10] for other in names.get(narrow, [])[:10])
        relations += (Relation.usual(word, RelationKind.HYPONYM, other) for word, other in pairs)
    return relations


def _names(graph: Graph, node: Node, language: str) -> list[str]:
    labels = (label for kind in _LABELS for label in graph.objects(node, kind) if isinstance(label, Literal))
    ours = (label for label in labels if (label.language or language).lower()[:2] == language)
    return list(filter(None, dict.fromkeys(concept(str(label)) for label in ours)))


def _hierarchy(graph: Graph) -> Iterator[tuple[Node, Node]]:
    yield from graph.subject_objects(SKOS.narrower)
    yield from ((broad, narrow) for narrow, broad in graph.subject_objects(SKOS.broader))
