import pytest
from hypothesis import given
from hypothesis import strategies as st

from bingo.search import Query, QueryError, field_syntax
from bingo.search.ranking import weights
from bingo.search.readings import QueryReader, read
from bingo.search.syntax import plain_words
from classifiers import identifiers
from classifiers.terms import Analyzer

ENGLISH = Analyzer("english")


def parsed(text):
    def written(phrase):
        return identifiers.written(" ".join(phrase.terms)) + "*" * phrase.as_prefix

    [reading] = read(
        [text], [QueryReader(ENGLISH, has_identifier=lambda name: "unknown" not in written(name))]
    )
    return [
        ["|".join(map(written, c.phrases)) for c in reading.clauses],
        list(map(written, reading.excluded)),
    ]


@pytest.mark.parametrize(
    ("text", "required", "excluded"),
    [
        ('Owls "barn roofs" -gull -"sea cliff"', ["owl", "barn roof"], ["gull", "sea cliff"]),
        ("\u201ebarn owl\u201c \u2013gull\u00a0nest", ["barn owl", "nest"], ["gull"]),
        ('nest "barn owl', ["nest", "barn owl"], []),
        ("e-mail - owl -x-ray", ["e", "mail", "owl"], ["x ray"]),
        ('"owl"-nest', ["owl", "nest"], []),
        ('c++ OR (owl*) "" -the', ["c++|owl*"], []),
        ('OR owl OR "sea cliff" OR gull or C# OR', ["owl|sea cliff|gull", "c#"], []),
        ("owl OR -gull OR nest a* -sea*", ["owl", "nest"], ["gull", "sea*"]),
        ("os.path.join() pg_sta* unknown_name", ["os.path.join", "pg_sta*", "unknown", "name"], []),
    ],
)
def test_what_a_text_asks_for(text, required, excluded):
    assert parsed(text) == [required, excluded]


@given(
    st.text(st.sampled_from('ab "-\u201c._(\\\x00é') | st.characters(exclude_characters="*+#"), max_size=30)
)
def test_no_sign_adds_a_term_or_loses_one(text):
    reading = QueryReader(ENGLISH).read([text])
    phrases = [*(phrase for clause in reading.clauses for phrase in clause.phrases), *reading.excluded]
    assert {term for phrase in phrases for term in phrase.terms} == set(ENGLISH.terms(text))


@given(st.text("ab1._ (", max_size=20))
def test_the_index_has_each_identifier_that_a_query_can_name(text):
    named = [name for name in identifiers.IDENTIFIER.findall(text) if name.count(".") < identifiers.MAX_PARTS]
    assert set(map(identifiers.term, named)) <= set(identifiers.terms(text))


IS_FIELD = {"genre", "year", "list price"}.__contains__


def test_only_a_known_field_is_taken_from_the_words():
    text = 'owl genre="film noir" OR genre=war "year=1990" shell=True a OR b -year=1986..1988'
    pairs = [("genre", "film noir OR war"), ("-year", "1986..1988")]
    assert field_syntax.in_text(text, IS_FIELD) == ('owl "year=1990" shell=True a OR b', pairs)
    assert field_syntax.in_text(field_syntax.written(pairs), IS_FIELD) == ("", pairs)


@pytest.mark.parametrize(
    "text",
    ["genre=war OR owl", "owl OR genre=war", "genre=war OR year=1990", "-year=1 OR -year=2", "year=1 OR"],
)
def test_or_beside_a_field_joins_only_its_values(text):
    with pytest.raises(QueryError, match="values of one field"):
        field_syntax.in_text(text, IS_FIELD)


def test_an_argument_is_one_field_or_a_whole_search():
    fields = ["genre=film noir", "OR", "genre=war", "-list price=3", "colour=red"]
    searches = ["owl year=1990", "genre=war year=1990", 'genre="film noir"']
    assert field_syntax.in_arguments(fields + searches, IS_FIELD) == (
        " ".join(searches),
        [("genre", "film noir OR war"), ("-list price", "3"), ("colour", "red")],
    )


@given(st.lists(st.tuples(st.booleans(), st.lists(st.sampled_from(["owl", "nest"]), min_size=1, max_size=3))))
def test_a_written_query_is_read_back(parts):
    parts = list(dict.fromkeys((minus, " ".join(words)) for minus, words in parts))[:10]
    text = " ".join(f'{"-" * minus}"{phrase}"' for minus, phrase in parts)
    assert parsed(text) == [[phrase for minus, phrase in parts if minus == side] for side in (False, True)]
    assert plain_words(text) == " ".join(phrase for minus, phrase in parts if not minus)


def test_a_portal_is_told_what_is_an_alternative():
    assert plain_words('barn owl* OR "sea gull" -tern', " OR ") == "barn owl OR sea gull"


@pytest.mark.parametrize(
    ("text", "limit"),
    [("x" * 10**7, "limit is 1000"), (" ".join(map(str, range(33))), "limit is 32")],
    ids=len,
)
def test_too_much_is_refused(text, limit):
    with pytest.raises(QueryError, match=limit):
        parsed(text)


def test_weights_are_shares_and_the_text_needs_words():
    assert weights(Query("owl", rank="BM25 = 3; authority")) == {"bm25": 0.75, "authority": 0.25}
    assert weights(Query(rank="bm25=3,authority=1")) == {"authority": 1}


@pytest.mark.parametrize(
    "rank", ["best", "bm25=-1", "bm25=nan", "bm25=0", "bm25=0,5", "new,new", "new=", ","]
)
def test_a_wrong_ranking_is_told_the_right_ones(rank):
    with pytest.raises(QueryError, match="Choose one of relevance, bm25"):
        weights(Query("owl", rank=rank))
