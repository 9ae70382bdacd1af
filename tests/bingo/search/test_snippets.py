from hypothesis import given
from hypothesis import strategies as st

from bingo.search import snippets
from bingo.search.matching import matcher_of
from bingo.search.readings import QueryReader
from bingo.search.snippets import LENGTH, best_position, highlights
from classifiers.terms import analyzer_for


def among(*wanted):
    english = analyzer_for("en")
    return matcher_of(QueryReader(english, has_identifier=lambda _: True).read(wanted), english)


def snippet(text, matcher):
    return snippets.snippet(text, best_position(text, matcher))


def test_the_snippet_is_the_passage_with_most_of_the_words():
    text = f"owl {'filler ' * 60}the owl has feathers {'filler ' * 60}"
    found = snippet(text, among("owl", "feathers"))
    assert found.startswith("… filler")
    assert "the owl has feathers" in found
    assert found.endswith("filler …")


def test_without_a_match_the_snippet_is_the_beginning():
    assert snippet("First line\nsecond line", among("owl")) == "First line second line"


@given(st.lists(st.sampled_from(["owl", "a", "x" * 70, "\n"]), max_size=200))
def test_a_snippet_is_short_and_shows_the_word(words):
    found = snippet(" ".join(words), among("owl"))
    assert len(found) <= LENGTH + 4
    assert ("owl" in found.split()) == ("owl" in words)


def test_a_word_near_the_end_is_shown_with_what_leads_up_to_it():
    matcher = among("owl")
    assert snippet("A bird of the night.\nowl", matcher) == "A bird of the night. owl"
    passage = snippet("far " * 200 + "owl", matcher)
    assert passage.endswith("far owl")
    assert len(passage) > LENGTH - 10


def test_a_section_that_is_named_after_the_words_goes_before_a_mention():
    text = "See gather tasks below.\nSleeping\nIt waits.\nTo gather tasks\nIt runs them."
    sections = [text.index("Sleeping"), text.index("To gather")]
    assert best_position(text, among("gather tasks"), sections) == text.rindex("gather")
    assert best_position(text, among("gather tasks"), sections, "Gather tasks") == text.index("gather")


def test_identifiers_are_marked_whole():
    text = "In C or C++, xml.asyncio.gather() fills pg_stat_activity, and asyncio does not."
    marked = highlights(text, among("c++ asyncio.gather pg_stat_activity"))
    assert [text[start:end] for start, end in marked] == ["C++", "asyncio.gather", "pg_stat_activity"]


@given(st.lists(st.sampled_from(["Happiness", "unhappy", "café", "hoping", "os.path", "C#", "(", "\n", "—"])))
def test_skimming_finds_what_reading_finds(words):
    text, matcher = " ".join(words), among("happy cafe hope os.path c#")
    assert list(matcher.skim(text)) == list(matcher.matches(text))
