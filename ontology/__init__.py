"""WordNet as a weighted concept graph."""
