"""Words and how they relate: WordNet, domain ontologies, and the weighted graph that joins them."""

from ontology.combined import Ontology, Source
from ontology.domain import Thesaurus, read_simple
from ontology.graph import ConceptGraph, DomainGraph
from ontology.locate import data_folder, find_thesaurus, find_wordnet
from ontology.relations import Kind, OntologyError, Relation, concept
from ontology.wordnet import WordNet

__all__ = [
    "ConceptGraph",
    "DomainGraph",
    "Kind",
    "Ontology",
    "OntologyError",
    "Relation",
    "Source",
    "Thesaurus",
    "WordNet",
    "concept",
    "data_folder",
    "find_thesaurus",
    "find_wordnet",
    "read_simple",
]
