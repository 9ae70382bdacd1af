import pytest
from hypothesis import given
from hypothesis import strategies as st

from bingo.search import Query, QueryError
from bingo.search.ranking import weights
from bingo.search.syntax import parse, plain_words
from classifiers.terms import Analyzer

ENGLISH = Analyzer("english")


def parsed(text):
    words = parse([text], ENGLISH)
    return [[" ".join(phrase.terms) for phrase in part] for part in (words.all_of, words.none_of)]


@pytest.mark.parametrize(
    ("text", "required", "excluded"),
    [
        ('Owls "barn roofs" -gull -"sea cliff"', ["owl", "barn roof"], ["gull", "sea cliff"]),
        ("\u201ebarn owl\u201c \u2013gull\u00a0nest", ["barn owl", "nest"], ["gull"]),
        ('nest "barn owl', ["nest", "barn owl"], []),
        ("e-mail - owl -x-ray", ["e", "mail", "owl"], ["x ray"]),
        ('"owl"-nest', ["owl", "nest"], []),
        ('c++ OR (owl*) "" -the', ["c", "owl"], []),
    ],
)
def test_what_a_text_asks_for(text, required, excluded):
    assert parsed(text) == [required, excluded]


@given(st.text(st.sampled_from('ab "-\u201c*(\\\x00é') | st.characters(), max_size=30))
def test_no_sign_adds_a_term_or_loses_one(text):
    words = parse([text], ENGLISH)
    assert {t for phrase in [*words.all_of, *words.none_of] for t in phrase.terms} == set(ENGLISH.terms(text))


@given(st.lists(st.tuples(st.booleans(), st.lists(st.sampled_from(["owl", "nest"]), min_size=1, max_size=3))))
def test_a_written_query_is_read_back(parts):
    parts = list(dict.fromkeys((minus, " ".join(words)) for minus, words in parts))[:10]
    text = " ".join(f'{"-" * minus}"{phrase}"' for minus, phrase in parts)
    assert parsed(text) == [[phrase for minus, phrase in parts if minus == side] for side in (False, True)]
    assert plain_words(text) == " ".join(phrase for minus, phrase in parts if not minus)


@pytest.mark.parametrize(
    ("text", "limit"),
    [("x" * 10**7, "limit is 1000"), (" ".join(map(str, range(33))), "limit is 32")],
    ids=len,
)
def test_too_much_is_refused(text, limit):
    with pytest.raises(QueryError, match=limit):
        parse([text], ENGLISH)


def test_weights_are_shares_and_the_text_needs_words():
    assert weights(Query("owl", rank="BM25 = 3; authority")) == {"bm25": 0.75, "authority": 0.25}
    assert weights(Query(rank="bm25=3,authority=1")) == {"authority": 1}


@pytest.mark.parametrize(
    "rank", ["best", "bm25=-1", "bm25=nan", "bm25=0", "bm25=0,5", "new,new", "new=", ","]
)
def test_a_wrong_ranking_is_told_the_right_ones(rank):
    with pytest.raises(QueryError, match="Choose one of bm25, cosine"):
        weights(Query("owl", rank=rank))
