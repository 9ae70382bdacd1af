import random
from dataclasses import replace

import numpy as np
import pytest

from classifiers.corpus import Corpus
from classifiers.linear import LinearSVM
from classifiers.model import Model
from classifiers.self_training import _RIDGE, _leave_one_out
from classifiers.structure import structure_vectors
from classifiers.training import _least_border, best_border
from tests.classifiers.training_sets import ENGLISH, bags, train, training_set
from tests.webs import prose


def filed(model, texts):
    return int((model.confidences(texts) >= 0.5).sum())


@pytest.mark.parametrize(("inside", "outside"), [(60, 0), (60, 15), (40, 40), (20, 80), (5, 120), (12, 0)])
def test_a_topic_is_filed_whatever_share_of_the_crawl_it_has(inside, outside):
    wanted, others = bags("birds+owls", inside, 1), bags("town+football", outside)
    model = train(training_set({"Birds": bags("birds+owls", 10)}, [*wanted, *others]), LinearSVM())
    assert filed(model, wanted) >= 0.9 * inside
    assert filed(model, [*others, *bags("stars", 10)]) == 0


def test_a_crawl_without_the_topic_has_nothing_filed():
    others = [*bags("town", 40), *bags("football", 40)]
    assert filed(train(training_set({"Birds": bags("birds", 10)}, others), LinearSVM()), others) == 0


def test_a_chapter_is_told_from_the_rest_of_its_book():
    chapter, rest = bags("birds+birds+owls", 20, 1), bags("birds+birds+gulls", 100)
    model = train(training_set({"Owls": bags("birds+birds+owls", 10)}, [*chapter, *rest]), LinearSVM())
    assert filed(model, chapter) >= 17
    assert filed(model, rest) == 0


def test_many_corrections_widen_a_topic_to_the_pages_like_them():
    examples = [*bags("birds+owls", 16), *bags("birds+gulls", 9)]
    wanted, others = bags("birds+gulls", 15, 1), [*bags("town", 8, 1), *bags("stars", 9)]
    model = train(training_set({"Birds": examples}, [*wanted, *others]), LinearSVM())
    assert (filed(model, wanted), filed(model, others)) == (15, 0)


def test_short_texts_are_filed_under_long_examples():
    dice = random.Random(0)
    short = [ENGLISH.bag("", prose(dice, "birds", "owls", length=18)) for _ in range(22)]
    assert filed(train(training_set({"Birds": bags("birds+owls", 10)}, short), LinearSVM()), short) >= 20


def test_short_pages_are_compared_with_the_beginnings_of_much_longer_examples():
    dice = random.Random(0)
    short = [ENGLISH.bag("", prose(dice, "birds", "owls", length=40)) for _ in range(30)]
    long = [bag | {f"aside{n}x{k}": 3.0 for k in range(400)} for n, bag in enumerate(short[:10])]
    corpus = Corpus(training_set({"Birds": long}, short[10:]))
    cosines = corpus.sample(corpus.of_topic("Birds")).to_others
    assert cosines[:10, 10:30].mean() > 0.8 * cosines[10:30, 10:30].mean()


def test_the_estimate_holds_the_true_figures_and_survives_storage():
    wanted, others = bags("birds", 40, 1), bags("town", 60)
    model = train(training_set({"Birds": bags("birds", 10)}, [*wanted, *others]), LinearSVM())
    right, wrong = filed(model, wanted), filed(model, others)
    precision, recall = Model.from_bytes(model.to_bytes()).qualities["Birds"]
    assert precision.low <= right / (right + wrong) <= precision.high
    assert recall.low <= right / len(wanted) <= recall.high
    assert recall.low > 0.7


def test_nothing_is_estimated_from_a_few_pages():
    assert not train(training_set({"Birds": bags("birds", 10)}, bags("birds", 8, 1)), LinearSVM()).qualities


@pytest.mark.parametrize("seed", range(5))
def test_each_prediction_is_that_of_a_regression_without_the_text(seed):
    dice = np.random.default_rng(seed)
    vectors, labels = dice.random((12, 5)), dice.integers(0, 2, 12)
    kernel = vectors @ vectors.T
    for left_out, predicted in enumerate(labels @ _leave_one_out(kernel)):
        rest = np.arange(12) != left_out
        dual = np.linalg.solve(kernel[rest][:, rest] + 1 + _RIDGE * np.eye(11), labels[rest])
        assert predicted == pytest.approx((kernel[left_out, rest] + 1) @ dual, abs=1e-4)


def test_the_border_lies_between_the_likely_pages_and_the_others():
    scores = np.array([1.0, 0.8, 0.6, 0.1])
    assert best_border(scores, np.array([1, 0.9, 0.2, 0]), 0.5) == pytest.approx(0.7)
    assert best_border(scores, np.zeros(4), 0.5) == 1
    assert best_border(scores[3:], np.zeros(1), 0.6) == 0.6


def test_a_low_border_is_only_for_a_topic_that_has_most_of_the_crawl():
    rare, half, whole = (_least_border(np.arange(10) < count) for count in (1, 5, 10))
    assert rare > half > whole == best_border(np.zeros(3), np.ones(3), 0.5)


def test_a_folder_makes_pages_alike_and_a_menu_of_their_whole_host_does_not():
    paths = {1000: "guide/a", 1001: "guide/b", 1002: "news/c", 1003: "jobs/d"}
    urls = {key: f"https://example.org/site/{path}" for key, path in paths.items()}
    crawl = replace(training_set({}, bags("town", 4)), urls=urls, links=[(key, 7) for key in paths])
    vectors = structure_vectors(crawl, 4)
    assert ((vectors @ vectors.T).toarray()[0, 1:] > 0).tolist() == [True, False, False]


def test_a_boost_power_favours_only_texts_that_are_shorter_than_the_examples():
    model = train(training_set({"Birds": bags("birds", 10)}, bags("town", 30)), LinearSVM())
    texts = [ENGLISH.bag("", "feather nest wing"), max(bags("birds", 20, 1), key=len)]
    gains = (model.margins(texts, 1.3) - model.margins(texts))[:, 0]
    assert gains[0] > 0 and gains[1] == 0
