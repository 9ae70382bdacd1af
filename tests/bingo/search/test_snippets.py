from hypothesis import given
from hypothesis import strategies as st

from bingo.search.snippets import LENGTH, Matcher, snippet


def among(*wanted):
    return Matcher(lambda word: word if word in wanted else None, len(wanted))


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
