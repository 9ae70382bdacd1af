"""Filters, orders and facets by values, on SQLite and on MariaDB."""

import pytest

from bingo.search import Query, QueryError, counting, facets_of, search, suggest
from bingo.search.field_syntax import in_arguments
from bingo.search.fields import brief_fields
from bingo.store.search import index
from tests.bingo.search.directories import page

FILMS = {
    "A": {"genre": ["Comedy", "Film noir"], "year": 1986, "price": 9.5},
    "B": {"genre": ["comedy"], "year": 1990, "price": 100.0, "list_price": 3},
    "C": {"genre": ["Comedy-drama"], "year": 1988, "price": 12.5},
}


@pytest.fixture
def films(sample):
    """The page C is listed for its record."""
    sample.put(page("C", "film", "http://films.test/C"))
    for title, values in FILMS.items():
        sample.record(title, f"http://films.test/{title}", values, snippet="film")
    said = {"author": ["Émile Marsh"], "published": "1988-05-04", "description": "Of owls"}
    sample.put(page("D", "a comedy film of 1986", values=said, language="fr"), under=["Step/Work"])
    return sample


def test_fields_filter_exactly_and_sort(films):
    for typed, expected in {
        "genre=COMEDY": "AB",
        "genre=comedy,year=1986..1988": "A",
        "genre=comedy,Genre=film noir": "A",
        "genre=noir": "",
        "year=1988..": "BC",
        "year=1988": "C",
        "year=1987-1990": "BC",
        "genre=film noir,OR,genre=comedy-drama": "AC",
        "year=..1986,OR,year=1990": "AB",
        "-genre=comedy": "CD",
        "-year=1988,-price=50..": "AD",
        "price=..12.50": "AC",
        "price=$100": "B",
        "list price=3": "B",
        "author=emile marsh": "D",
        "published=1988": "D",
        "published=1988-05-04..1988-05": "D",
        "published=..1988-05-03": "",
        "colour=comedy": "",
    }.items():
        fields = in_arguments(typed.split(","), bool)[1]
        assert films.found(fields=fields) == films.found("film", fields=fields) == list(expected), typed
    assert films.found('genre="film noir" year=..1990') == films.found("film year=1986") == ["A"]
    assert films.found("marsh owls") == films.found(language="FR") == ["D"]
    assert search(films.project, Query(fields=[("colour", "red")])).unknown_fields == ["colour"]
    for words in ("", "film"):
        assert films.found(words, year=1988) == ["C", "D"]
        assert films.ranked(words, sort="price") == list("ACBD")
        assert films.ranked(words, sort="-year") == list("BCAD")
        assert films.ranked(words, sort="-genre") == list("ACBD")
    for wrong, cause in [
        ({"sort": "colour"}, "No document has the field"),
        ({"fields": [("year", "1990..1985")]}, "ends before it begins"),
        ({"fields": [("published", "1988-13-01..")]}, "is no range"),
    ]:
        with pytest.raises(QueryError, match=cause):
            films.found(**wrong)


def test_each_count_of_a_facet_is_what_its_filter_finds(films):
    for words in ("", "film"):
        found = facets_of(films.project, search(films.project, Query(words)))
        assert found.topic == {"Step": 1, "Step/Work": 1, "Trade": 3, "Trade/Baker": 3}
        assert (found.host, found.type) == ({"films.test": 3, "example.org": 1}, {"html": 2, "record": 2})
        assert (found.language, found.year) == ({"fr": 1}, {"1990": 1, "1988": 2, "1986": 1})
        assert found.fields["genre"] == {"Comedy": 2, "Comedy-drama": 1, "Film noir": 1}
        for name, counts in found.fields.items():
            for value, count in counts.items():
                assert len(films.found(words, fields=[(name, value)])) == count


def test_a_field_is_completed_by_its_own_values(films):
    films.put(page("Secret", "comet", values={"genre": ["Confidential"]}, private_scope="intranet.test"))
    assert suggest(films.project, "owl genre=co") == ["owl genre=Comedy", "owl genre=Comedy-drama"]
    assert suggest(films.project, '-genre="film n') == ['-genre="Film noir"']
    assert suggest(films.project, "author=emi") == ['author="Émile Marsh"']
    assert suggest(films.project, "genre=%") == []
    assert suggest(films.project, "colour=com") == ["colour=comedy"]


def test_a_kept_count_does_not_name_what_has_left_the_directory(films, monkeypatch):
    def authors():
        return facets_of(films.project, search(films.project, Query())).fields.get("author")

    monkeypatch.setattr(counting, "_SLOW", -1)
    assert authors() == {"Émile Marsh": 1}
    films.project.store.retry_transaction(lambda db: index.remove(db, [page("D").id]))
    assert authors() is None


def test_a_records_prose_gives_its_passage_whatever_it_is_called_and_is_no_facet(sample):
    plot = "Two gunslingers rob the same stagecoach, and settle it outside the saloon."
    sample.record("Gold", "http://films.test/gold", plot=plot, made="Italy")
    results = search(sample.project, Query("stagecoach"))
    assert [hit.snippet for hit in results.hits] == [plot]
    assert brief_fields(results.hits[0].document.fields) == {"made": "Italy"}
    assert facets_of(sample.project, results).fields == {"made": {"Italy": 1}}
