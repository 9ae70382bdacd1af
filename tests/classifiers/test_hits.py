import networkx as nx
import pytest

from classifiers.hits import authorities


@pytest.mark.parametrize("seed", range(10))
def test_authorities_agree_with_networkx(seed):
    graph = nx.gnp_random_graph(40, 0.12, seed=seed, directed=True)
    _, expected = nx.hits(graph, max_iter=1000, tol=1e-12)
    top = max(expected.values())
    assert authorities(graph.edges, set(graph)) == pytest.approx(
        {n: a / top for n, a in expected.items()}, abs=1e-6
    )


def test_only_the_root_set_and_its_neighbours_count():
    far_away = [(source, 99) for source in range(10, 30)]
    assert authorities([(3, 1), (4, 1), (4, 2), *far_away], {1, 2}) == pytest.approx(
        {1: 1, 2: 0.618}, abs=1e-3
    )


def test_without_links_nothing_has_authority():
    assert authorities([(1, 1)], {1, 2}) == {1: 0, 2: 0}


def test_keys_of_64_bits_stay_whole():
    assert authorities([(-(2**63), 2**63 - 1)], {2**63 - 1}) == {2**63 - 1: 1}
