import pytest
from hypothesis import given
from hypothesis import strategies as st

from classifiers.languages import language_of
from classifiers.letters import grams, runs, words
from tests.texts import OWLS


@pytest.mark.parametrize("code", OWLS)
def test_a_sentence_shows_its_language(code):
    assert language_of("", OWLS[code]) == code


@pytest.mark.parametrize("code", ["de", "pl", "ru", "zh"])
def test_an_english_notice_at_the_top_does_not_decide(code):
    assert (
        language_of("Cookies", "We use cookies, and you have to agree to them.\n" + OWLS[code] * 30) == code
    )


@pytest.mark.parametrize(
    "text",
    [
        "",
        "1984 12.50",
        "Die Hard",
        "La Dolce Vita\nFederico Fellini, 1960",
        "Gérard Depardieu, Robert De Niro, Donald Sutherland, Burt Lancaster",
        "relation tuple index vacuum analyze constraint sequence transaction cascade interval " * 20,
    ],
)
def test_names_and_lists_have_no_language(text):
    assert language_of("", text) is None


def test_marks_do_not_split_words_but_scripts_do():
    assert words("किताबों में, தமிழ் 用Python记录") == ["किताबों", "में", "தமிழ்", "用", "python", "记录"]


@given(st.text("仓鸮在フク탑", min_size=1, max_size=8))
def test_a_run_can_be_read_back_from_its_grams(run):
    assert runs([*grams(run), "owl", *grams(run)]) == [run, run]


def test_a_short_russian_list_is_not_taken_for_a_related_language():
    assert language_of("", "Книги: романы, повести, рассказы, стихи, учебники, словари") == "ru"
