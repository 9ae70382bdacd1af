"""The contract of every registered classifier."""

from importlib.metadata import entry_points

import numpy as np
import pytest
from scipy import sparse

from classifiers.linear import ENTRY_POINTS, registered
from tests.classifiers.training_sets import bags, train, training_set


@pytest.mark.parametrize("name", sorted(entry_points(group=ENTRY_POINTS).names))
def test_a_classifier_keeps_the_contract(name):
    vectors = sparse.csr_array([[1.0, 0, 0, 0], [0, 1, 0, 0], [0, 0, 1, 0]])
    inside, counts = np.array([True, True, False]), np.array([5.0, 0.1, 1.0])
    weights = registered(name).fit(vectors, inside, counts)
    assert weights.shape == (4,)
    assert weights[0] > weights[1] > weights[2], "inside scores above outside, the more the more it counts"
    assert weights[3] == 0, "a term that no row has says nothing"
    assert (registered(name).fit(vectors, inside, counts) == weights).all(), "the same rows, the same weights"

    model = train(training_set({"Birds": bags("birds", 6), "Stars": bags("stars", 6)}), registered(name))
    unseen = [bags(subject, 1, seed=1)[0] for subject in ("birds", "stars", "bread")]
    assert (model.confidences(unseen) > 0.5).tolist() == [[True, False], [False, True], [False, False]]


def test_two_classifiers_are_shipped():
    assert entry_points(group=ENTRY_POINTS).names >= {"svm", "rocchio"}
