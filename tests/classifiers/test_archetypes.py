from dataclasses import replace

from classifiers.archetypes import ArchetypeOptions
from classifiers.linear import LinearSVM, Rocchio
from classifiers.retraining import retrain
from tests.classifiers.training_sets import bags, training_set

BIRDS, TOWN = range(1000, 1060), range(1060, 1120)
CRAWL = training_set(
    {"Birds": bags("birds+birds+owls", 8)}, [*bags("birds+birds+owls", 60, 1), *bags("town", 60)]
)
PAPER = ArchetypeOptions(authorities=True, as_in_paper=True)


def chosen(result, reason):
    return {archetype.page for archetype in result.archetypes["Birds"] if archetype.reason == reason}


def test_archetypes_are_the_surest_pages_and_the_authorities_of_the_topic():
    sure = chosen(retrain(CRAWL, LinearSVM(), PAPER), "confidence")
    cited = next(page for page in BIRDS if page not in sure)
    links = [(source, target) for source in BIRDS for target in (cited, TOWN[0])]
    result = retrain(replace(CRAWL, links=links), LinearSVM(), PAPER)
    assert len(sure) == 30
    assert sure <= set(BIRDS)
    assert chosen(result, "authority") == {cited}, "a much-cited page outside the topic is no archetype"


def test_each_kind_of_archetype_can_be_left_out():
    links = [(source, target) for source in BIRDS for target in BIRDS]
    assert not chosen(
        retrain(replace(CRAWL, links=links), LinearSVM(), ArchetypeOptions(authorities=False)), "authority"
    )
    assert not retrain(replace(CRAWL, links=links), LinearSVM(), ArchetypeOptions(False, False)).archetypes[
        "Birds"
    ]


def test_archetypes_teach_words_that_no_example_has():
    crawl = training_set({"Birds": bags("birds", 8)}, [*bags("birds", 40, 1), *bags("town", 60)])
    richer = {page: crawl.texts[page] | {"fledgling": 3.0} for page in range(1000, 1040)}
    crawl = replace(crawl, texts=crawl.texts | richer)
    without, with_ = (
        retrain(crawl, LinearSVM(), method).model for method in (ArchetypeOptions(False, False), PAPER)
    )
    assert "fledgling" in with_.top_terms("Birds", 20)
    assert "fledgling" not in without.top_terms("Birds", 20)


def test_archetypes_are_on_the_topic():
    result = retrain(CRAWL, LinearSVM(), ArchetypeOptions())
    assert chosen(result, "confidence") <= set(BIRDS)
    assert chosen(result, "confidence")


def test_a_page_that_suits_two_competing_topics_is_an_archetype_of_one_at_most():
    examples = {"Owls": bags("birds+birds+owls", 8), "Gulls": bags("birds+birds+gulls", 8)}
    crawled = [*bags("birds+birds+birds+owls+gulls", 20), *bags("football", 200)]
    result = retrain(training_set(examples, crawled), Rocchio(), PAPER)
    owls, gulls = ({archetype.page for archetype in result.archetypes[topic]} for topic in examples)
    assert len(owls | gulls) > 15
    assert not owls & gulls


def test_authorities_are_taken_unasked_only_beside_a_lone_example():
    crawled = [*bags("birds", 40, 1), *bags("town", 60)]
    links = [(source, target) for source in range(1000, 1040) for target in range(1000, 1040)]

    def authorities(examples):
        crawl = replace(training_set({"Birds": bags("birds", examples)}, crawled), links=links)
        return chosen(retrain(crawl, LinearSVM(), ArchetypeOptions()), "authority")

    assert authorities(1) and not authorities(3)
