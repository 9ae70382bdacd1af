"""Words and how they relate: WordNet, domain ontologies, and the weighted graph that joins them."""

from ontology.locate import data_folder, find_wordnet
from ontology.relations import Kind, Relation
from ontology.wordnet import WordNet

__all__ = ["Kind", "Relation", "WordNet", "data_folder", "find_wordnet"]
