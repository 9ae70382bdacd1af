from classifiers.tree import TopicTree, within

TREE = TopicTree(["A/x/1", "A/x/2", "A/xy", "AB", "Kind/Course", "Kind/Book", "Place"], ["Kind", "Place"])


def test_the_lists_of_competitors_and_subtrees_agree_with_asking_for_each_pair():
    for topic in TREE.topics:
        assert TREE.competitors(topic) == {
            other for other in TREE.topics if TREE.are_competitors(topic, other)
        }
        assert TREE.subtree(topic) == [other for other in TREE.topics if within(other, topic)]
