from classifiers.clusters import cluster
from tests.classifiers.training_sets import ENGLISH, bags
from tests.webs import WORDS


def test_groups_are_found_and_named_by_their_own_words():
    pages = [*bags("birds+owls", 12), *bags("birds+gulls", 8), *bags("birds+bread", 5)]
    groups = cluster(ENGLISH, pages)
    assert [sorted(group.members) for group in groups] == [[*range(12)], [*range(12, 20)], [*range(20, 25)]]
    for group, subject in zip(groups, ("owls", "gulls", "bread"), strict=True):
        assert group.terms
        assert set(group.terms) <= set(ENGLISH.terms(WORDS[subject]))


def test_identical_pages_are_one_group():
    assert [len(group.members) for group in cluster(ENGLISH, bags("owls", 1) * 9)] == [9]
