import random
from dataclasses import replace

import pytest

from classifiers.corpus import Corpus
from classifiers.linear import LinearSVM
from classifiers.model import Model
from classifiers.training_set import TopicExamples
from tests.classifiers.training_sets import ENGLISH, bags, train, training_set, with_background


def filed(model, tree, bag):
    confidences = dict(zip(model.topics, model.confidences([bag])[0], strict=True))
    return [
        filing.topic for filing in tree.file(confidences, dict.fromkeys(tree.topics, 0.5), look_ahead=True)
    ]


@pytest.mark.parametrize("examples", [2, 10])
def test_a_lone_topic_is_learned_without_counterexamples(examples):
    model = train(
        with_background(training_set({"Birds": bags("birds", examples)}, bags("town", 10))), LinearSVM()
    )
    assert (model.confidences(bags("birds", 10, seed=1)) > 0.5).all()
    assert (model.confidences(bags("stars", 10, seed=1)) < 0.5).all()


def test_one_example_tells_its_topic_from_the_crawl():
    model = train(with_background(training_set({"Birds": bags("birds", 1)}, bags("town", 10))), LinearSVM())
    assert (model.confidences(bags("birds", 10, seed=1)) > 0.5).all()
    assert (model.confidences(bags("town", 10, seed=1)) < 0.5).all()


def test_a_topic_is_learned_from_nothing_but_its_examples():
    model = train(training_set({"Birds": bags("birds", 5)}), LinearSVM())
    assert (model.confidences([*bags("birds", 1, seed=1), *bags("stars", 1)]) > 0.5).tolist() == [
        [True],
        [False],
    ]


def test_unseen_pages_score_about_one_in_a_tight_topic_and_in_a_loose_one():
    subjects = {"Loose": "bread+town+football+courses", "Tight": "stars"}
    model = train(
        training_set({topic: bags(subject, 15) for topic, subject in subjects.items()}), LinearSVM()
    )
    for column, subject in enumerate(subjects.values()):
        other = list(subjects.values())[1 - column]
        gap = model.scores(bags(subject, 30, 1)).mean(axis=0) - model.scores(bags(other, 30, 1)).mean(axis=0)
        assert gap[column] == pytest.approx(1, abs=0.15)


def test_counterexamples_narrow_a_topic():
    plain = training_set({"Owls": bags("birds+birds+owls", 8)}, bags("town", 10))
    gulls = dict(enumerate(bags("birds+birds+gulls", 8), 100))
    data = replace(plain.by_topic["Owls"], counterexamples=list(gulls))
    narrowed = replace(plain, texts=plain.texts | gulls, by_topic={"Owls": data})
    before, after = (
        train(one, LinearSVM()).confidences(bags("birds+birds+birds+gulls", 10, 1)).mean()
        for one in (plain, narrowed)
    )
    assert after < before / 2


def test_a_query_alone_teaches_a_topic():
    plain = training_set({"Stars": []}, bags("town", 10))
    query = ENGLISH.bag("", "planet telescope orbit")
    model = train(
        replace(plain, texts=plain.texts | {1: query}, by_topic={"Stars": TopicExamples(query=1)}),
        LinearSVM(),
    )
    assert (model.confidences([*bags("stars", 1), *bags("bread", 1)]) > 0.5).tolist() == [[True], [False]]


def test_identical_examples_of_two_topics_file_nothing_and_break_nothing():
    model = train(training_set({"One": [{"owl": 1}], "Two": [{"owl": 1}]}), LinearSVM())
    assert (model.confidences(bags("stars", 3)) < 0.5).all()


def test_a_page_of_unknown_words_is_filed_nowhere():
    subjects = {"Owls": "birds+owls", "Gulls": "birds+gulls"}
    model = train(training_set({topic: bags(subject, 8) for topic, subject in subjects.items()}), LinearSVM())
    assert (model.confidences([{"chouette": 1, "mouette": 1}, {}]) < 0.05).all()


def test_a_tree_of_three_levels_and_75_topics_files_unseen_pages():
    dice = random.Random(0)
    leaves = [f"{a}/{b}/{c}" for a in "ABC" for b in "abcde" for c in "vwxyz"]

    def page(leaf):
        levels = [leaf[:1], leaf[:3], leaf, "common"]
        return {f"{level}{dice.randrange(12)}": 1.0 for level in levels for _ in range(15)}

    taught = training_set({leaf: [page(leaf) for _ in range(6)] for leaf in leaves})
    model = train(taught, LinearSVM())
    assert sum(filed(model, taught.tree, page(leaf)) == [leaf] for leaf in leaves) >= 72
    assert filed(model, taught.tree, page("D/f/u")) == []


def test_a_model_survives_storage():
    model = train(training_set({"Birds": bags("birds", 4), "Stars": bags("stars", 4)}), LinearSVM())
    loaded, pages = Model.from_bytes(model.to_bytes()), bags("birds+stars", 5)
    assert (loaded.confidences(pages) == model.confidences(pages)).all()
    assert loaded.held_out == model.held_out
    assert set(loaded.top_terms("Stars", 3)) <= set().union(*bags("stars", 4)) - set().union(
        *bags("birds", 9)
    )


def test_one_page_less_leaves_the_sample_of_the_others():
    def sampled(data):
        corpus = Corpus(data)
        return {corpus.keys[row] for row in corpus.of_topic("Birds").crawled}

    whole = training_set({"Birds": bags("birds", 5)}, bags("birds+town+stars", 800))
    before, after = sampled(whole), sampled(replace(whole, crawled=whole.crawled[1:]))
    assert len(before) == len(after) < 800 and len(before - after) <= 2
