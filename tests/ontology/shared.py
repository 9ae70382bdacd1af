from functools import cache

import pytest

from ontology import WordNet, find_wordnet


@cache
def real_wordnet():
    path = find_wordnet()
    if path is None:
        pytest.skip("WordNet is missing: run `bingo ontology fetch`")
    return WordNet(path)
