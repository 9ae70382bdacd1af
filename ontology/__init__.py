"""Words and how they relate: WordNet, domain ontologies, and the weighted graph that joins them."""

from ontology.combined import Ontology, RelationSource
from ontology.domain import Thesaurus, read_simple
from ontology.graph import ConceptGraph, DomainGraph
from ontology.locate import data_folder, find_thesaurus, find_wordnet
from ontology.relations import OntologyError, Relation, RelationKind, concept
from ontology.wordnet import WordNet, wordnet_at

__all__ = [
    "ConceptGraph",
    "DomainGraph",
    "Ontology",
    "OntologyError",
    "Relation",
    "RelationKind",
    "RelationSource",
    "Thesaurus",
    "WordNet",
    "concept",
    "data_folder",
    "find_thesaurus",
    "find_wordnet",
    "read_simple",
    "wordnet_at",
]
