import weakref

import numpy as np
import pytest

from classifiers.citation import Citation
from classifiers.focus import BreadthFirst, Candidates, Focused, Paper
from classifiers.linear import LinearSVM
from classifiers.link_scorer import PRIOR, LinkScorer, hub_scores
from classifiers.multilingual import MultilingualModel
from classifiers.neighbourhood import Neighbourhood
from tests.classifiers.training_sets import bags, train, training_set

MODEL = train(training_set({"Birds": bags("birds", 8)}, bags("town", 30)), LinearSVM())
DICTIONARY = {
    "kestrel": "a bird with wings",
    "peru": "a far country",
    "chile": "a far country",
    "tuba": "brass",
}
GOOD, POOR = 101, 102


def link(source, target, anchor="more", context="", path="/p"):
    return Citation(source, target, anchor, context, f"http://site{path}")


def priorities(strategy, relevance, links, depths=(1, 1), tunnels=(0, 0)):
    graph = Neighbourhood(MultilingualModel.of(MODEL), ["Birds"], lambda name: DICTIONARY.get(name, ""))
    graph.add_pages({page: [value] for page, value in relevance.items()})
    graph.add_links(links)
    return strategy.priorities(graph, Candidates([GOOD, POOR], depths, tunnels))[:, 0]


EVIDENCE = {
    "anchor": ({1: 1}, [link(1, GOOD, "feathers"), link(1, POOR, "parking")]),
    "url": ({1: 1}, [link(1, GOOD, path="/nest/eggs.html"), link(1, POOR, path="/tax/mayor.html")]),
    "context": (
        {1: 1},
        [link(1, GOOD, context="its wing and beak"), link(1, POOR, context="the bus ticket")],
    ),
    "dictionary": ({1: 1}, [link(1, GOOD, "Kestrel"), link(1, POOR, "Tuba")]),
    "referrers": ({1: 1, 2: 0, 3: 1}, [link(1, GOOD), link(1, POOR), link(3, GOOD), link(2, POOR)]),
    "siblings": ({1: 0, 2: 0, 3: 1, 4: 0}, [link(1, 3), link(1, GOOD), link(2, 4), link(2, POOR)]),
    "like names": (
        {1: 1, 2: 1, 3: 0},
        [link(1, 2, "Unit 4"), link(1, 3, "Memo 4"), link(1, GOOD, "Unit 7"), link(1, POOR, "Memo 7")],
    ),
    "url shape": (
        {1: 0, 2: 1, 3: 0},
        [link(1, *each) for each in ((2, "", "", "/~ann/"), (3, "", "", "/x/y.html"))]
        + [link(1, GOOD, path="/~bob/"), link(1, POOR, path="/u/v.html")],
    ),
    "anchor shape": (
        {1: 0, 2: 1, 3: 0},
        [link(1, 2, "Ab Cd"), link(1, 3, "ef"), link(1, GOOD, "Gh Ij"), link(1, POOR, "kl")],
    ),
    "lists lie higher": (
        {1: 0, 2: 1},
        [link(1, 2, path="/a/b/c"), link(1, GOOD), link(1, POOR, path="/d/e/f/g")],
    ),
    "similar names": ({1: 1, 2: 0}, [link(1, 2, "Peru"), link(1, GOOD, "Tuba"), link(1, POOR, "Chile")]),
}


@pytest.mark.parametrize("kind", EVIDENCE)
def test_each_kind_of_evidence_tells_two_links_apart(kind):
    good, poor = priorities(Focused(), *EVIDENCE[kind])
    assert good > 1.1 * poor


def test_an_off_topic_page_is_worth_fetching_if_its_like_has_led_to_the_topic():
    relevance = {1: 0, 2: 0, 3: 0, 4: 1, 5: 1}
    explored = [link(1, 2, "Index"), link(1, 3, "Memo"), link(2, 4), link(2, 5)]
    good, poor = priorities(Focused(), relevance, [*explored, link(1, GOOD, "Index"), link(1, POOR, "Memo")])
    assert good > 1.5 * poor


def test_a_name_that_many_links_have_is_worth_one_try():
    others = [link(1, page, "Timetable") for page in range(10, 20)]
    links = [*others, link(1, 2, "Old"), link(1, GOOD, "Timetable"), link(1, POOR, "Memo")]
    good, poor = priorities(Focused(), {1: 0, 2: 0}, links)
    tried, _ = priorities(Focused(), {1: 0, 2: 0, 10: 0}, links)
    assert good > 1.5 * max(poor, tried)


def test_priority_falls_along_a_tunnel():
    good, poor = priorities(Focused(), {1: 0}, [link(1, GOOD), link(1, POOR)], tunnels=(1, 3))
    assert good > poor > 0


def test_in_the_paper_a_link_inherits_the_confidence_of_its_best_page():
    links = [link(1, GOOD, "parking"), link(2, GOOD), link(2, POOR, "feathers")]
    good, poor = priorities(Paper(), {1: 1.0, 2: 0.3}, links)
    assert 1 == good > poor > 0


def test_breadth_first_knows_only_depth():
    good, poor = priorities(BreadthFirst(), {1: 1}, [link(1, POOR, "feathers")], depths=(1, 2))
    assert good > poor


def test_the_scorer_unlearns_evidence_that_misleads():
    dice, scorer = np.random.default_rng(0), LinkScorer()
    name, context = (1 + list(PRIOR).index(kind) for kind in ("name", "context"))
    for _ in range(300):
        evidence = np.zeros(1 + len(PRIOR))
        evidence[[0, name, context]] = 1, *dice.integers(2, size=2)
        scorer.observe(evidence, evidence[context])
        scorer.learn()
    assert scorer.weights[name] < 0.7 * PRIOR["name"]
    assert scorer.weights[context] > PRIOR["context"] * 2


def test_a_neighbourhood_is_freed_as_soon_as_it_is_dropped():
    graph = Neighbourhood(MultilingualModel.of(MODEL), ["Birds"], DICTIONARY.get)
    graph.add_links([link(1, GOOD, "Kestrel")])
    watched = weakref.ref(graph)
    del graph
    assert watched() is None


def test_a_quick_score_weighs_a_links_words_and_then_its_page():
    graph = Neighbourhood(MultilingualModel.of(MODEL), ["Birds"])
    graph.add_pages({1: [1.0], 2: [0.0]})
    named, on_topic, neither = graph.quick_scores([link(1, 5, "feathers"), link(1, 6), link(2, 7)])
    assert named > on_topic > neither


def test_a_chosen_link_is_learned_from_with_the_evidence_for_its_best_topic():
    model = train(training_set({"Birds": bags("birds", 8), "Town": bags("town", 8)}), LinearSVM())

    def after(outcome):
        graph, strategy = Neighbourhood(MultilingualModel.of(model), ["Birds", "Town"]), Focused()
        graph.add_links([link(1, GOOD, "parking tax"), link(2, POOR, "parking tax"), link(3, 9)])
        strategy.priorities(graph, Candidates([GOOD], [1], [0]))
        strategy.on_chosen(GOOD, 0, 1)
        graph.add_pages({GOOD: [0, outcome]})
        strategy.learn(graph, [GOOD])
        return strategy._scorer.weights[1 + list(PRIOR).index("name")]

    assert after(1.0) > PRIOR["name"] > after(0.0)


def test_a_topic_that_has_had_its_turns_yields_to_the_others():
    strategy = Focused()
    priorities(strategy, {1: 1}, [link(1, GOOD), link(1, POOR)])
    for _ in range(10):
        strategy.on_chosen(GOOD, 0, 0)
    assert strategy.topic_weights(2).tolist() == [0.25, 1]


def test_hubs_are_worth_less_where_a_topics_pages_link_to_each_other():
    def evidence(links):
        graph = Neighbourhood(MultilingualModel.of(MODEL), ["Birds"])
        graph.add_pages({page: [1.0] for page in range(1, 9)})
        graph.add_links([link(1, GOOD, "Index", path="/"), *links])
        return graph.evidence([GOOD])

    apart, linked = evidence([]), evidence([link(n, m) for n in range(1, 9) for m in range(1, 9) if n != m])
    assert hub_scores(apart | {"need of hubs": linked["need of hubs"]}) < hub_scores(apart) / 3
