import pytest

from classifiers.tree import Filing, TopicTree

TREE = TopicTree(
    ["Science/Birds/Owls", "Science/Stars", "Art", "Career/Master", "Career/Trainee"], ["Career"]
)


def file(confidences, thresholds=None, look_ahead=False):
    everywhere = dict.fromkeys(TREE.topics, 0.0) | confidences
    return TREE.file(everywhere, dict.fromkeys(TREE.topics, 0.5) | (thresholds or {}), look_ahead=look_ahead)


def test_parents_are_implied():
    assert TopicTree(["A/B/C", "A B"]).topics == ["A", "A/B", "A/B/C", "A B"]


@pytest.mark.parametrize(
    ("confidences", "topics"),
    [
        ({}, []),
        ({"Science": 0.6, "Art": 0.7, "Science/Stars": 0.9}, ["Art"]),
        ({"Science": 0.8, "Science/Stars": 0.6, "Science/Birds": 0.7}, ["Science/Birds"]),
        ({"Science": 0.8, "Science/Birds/Owls": 0.9}, ["Science"]),
        ({"Science/Stars": 0.9}, []),
        ({"Career": 0.9}, []),
        ({"Art": 0.6, "Career/Master": 0.8, "Career/Trainee": 0.7}, ["Career/Master", "Art"]),
    ],
)
def test_the_most_confident_sibling_wins_from_the_top_down(confidences, topics):
    assert [filing.topic for filing in file(confidences)] == topics


def test_looking_ahead_a_sure_child_carries_its_parents():
    assert file({"Art": 0.7, "Science/Birds/Owls": 0.9}, look_ahead=True) == [
        Filing("Science/Birds/Owls", 0.9)
    ]


def test_a_topic_keeps_to_its_own_threshold():
    assert file({"Art": 0.7, "Science": 0.6}, {"Art": 0.8}) == [Filing("Science", 0.6)]


def test_competitors_are_in_one_hierarchy_and_not_in_one_line():
    competitors = [topic for topic in TREE.topics if TREE.are_competitors("Science/Birds", topic)]
    assert competitors == ["Art", "Science/Stars"]
