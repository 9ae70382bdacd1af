import numpy as np
import pytest
from scipy import sparse
from sklearn.metrics import mutual_info_score

from classifiers.features import FeatureSpace, mutual_information
from classifiers.terms import Analyzer


@pytest.mark.parametrize("seed", range(5))
def test_mutual_information_agrees_with_scikit_learn(seed):
    dice = np.random.default_rng(seed)
    present, inside = dice.random((40, 12)) < dice.random(12), dice.random(40) < 0.3
    ours = mutual_information(sparse.csr_array(present * 1.0), inside)
    assert np.abs(ours) == pytest.approx([mutual_info_score(inside, term) for term in present.T], abs=1e-12)


def test_mutual_information_is_negative_for_terms_of_the_rest():
    told = mutual_information(sparse.csr_array([[1.0, 0, 1], [0, 1, 1]]), np.array([True, False]))
    assert np.sign(told).tolist() == [1, -1, 0]


def test_a_rarer_term_weighs_more_and_a_vector_has_length_one():
    space = FeatureSpace.of(Analyzer("english"), [{"common": 1, "rarer": 1}] * 3 + [{"common": 1}] * 6)
    common, rarer, _ = space.vectors([{"common": 1, "rarer": 1}]).toarray()[0]
    assert rarer > common > 0
    assert rarer**2 + common**2 == pytest.approx(1)


def test_one_known_word_among_many_unknown_says_little():
    space = FeatureSpace.of(Analyzer("english"), [{"owl": 1}, {}])
    vectors = space.vectors([{"owl": 1}, {"owl": 1} | {f"mot{n}": 1 for n in range(99)}, {}])
    assert vectors.sum(axis=1).tolist() == pytest.approx([1, 0.1, 0])


def test_a_german_compound_counts_for_its_known_parts():
    german = Analyzer("german")
    space = FeatureSpace.of(
        german, [german.bag("", word) for word in ("Entsorgung", "Elektroschrott", "Brot")]
    )
    vector = space.vectors([german.bag("", "Elektroschrottentsorgung")]).toarray()[0]
    assert (vector > 0).tolist() == [True, True, False, False]
