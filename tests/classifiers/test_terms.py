import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from classifiers.terms import Analyzer, words

ENGLISH, GERMAN = Analyzer("english"), Analyzer("german")


def test_function_words_go_and_the_rest_is_stemmed():
    assert ENGLISH.terms("The owls were hunting; fire is of interest to the EU.") == [
        "owl", "hunt", "fire", "interest", "eu",
    ]  # fmt: skip


@pytest.mark.parametrize(
    "other", ["Mueller", "MÜLLER", unicodedata.normalize("NFD", "Müller"), "Mül\N{SOFT HYPHEN}ler"]
)
def test_spellings_of_an_umlaut_are_one_term(other):
    assert GERMAN.terms(other) == GERMAN.terms("Müller") != []


def test_a_german_compound_ends_in_its_last_part():
    (compound,), (part,) = GERMAN.terms("Elektroschrottentsorgung"), GERMAN.terms("Entsorgung")
    assert part in GERMAN.tails(compound)
    assert ENGLISH.tails("skateboarding") == []


def test_a_term_weighs_more_when_it_is_frequent_or_early():
    bag = ENGLISH.bag("owl", "filler " * 100 + "vole mouse mouse")
    assert bag["owl"] > bag["mous"] > bag["vole"]


def test_a_term_is_spelled_as_its_commonest_word():
    assert ENGLISH.spellings("databases database databases")["databas"] == "databases"


def test_prose_in_another_language_is_recognised():
    german = "Die Eule jagt in der Nacht und schläft am Tag auf einem Baum. " * 10
    english = "The owl hunts in the night and sleeps by day on a tree. " * 10
    french = "La chouette chasse pendant la nuit et se cache le jour dans un arbre. " * 10
    assert [GERMAN.is_foreign(text) for text in (german, english, french)] == [False, True, True]
    assert [ENGLISH.is_foreign(text) for text in (german, english, french)] == [True, False, True]


@given(st.text(), st.sampled_from([ENGLISH, GERMAN]))
def test_no_term_can_be_taken_for_the_syntax_of_a_query(text, analyzer):
    assert all(c.isalnum() or not (c.isascii() or c.isspace()) for c in "".join(analyzer.terms(text)))


@given(st.text("aB1 _-'\u2019\u2014é\u0301\u00adßﬁ\n", max_size=12))
def test_the_terms_of_a_text_are_those_of_its_words(text):
    analyzer = Analyzer("german")
    assert analyzer.terms(text) == " ".join(map(analyzer.term, words(text))).split()
