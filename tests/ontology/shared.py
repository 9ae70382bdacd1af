import pytest

from ontology import find_wordnet, wordnet_at


def real_wordnet():
    path = find_wordnet()
    if path is None:
        pytest.skip("WordNet is missing: run `bingo ontology fetch`")
    return wordnet_at(path)
