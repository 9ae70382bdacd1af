from datetime import date

import pytest
from babel.dates import format_date
from babel.numbers import format_currency, format_decimal
from hypothesis import given, settings
from hypothesis import strategies as st

from bingo.model.field_schema import FieldSchema
from bingo.model.field_types import Day, List, Number, Price, Text
from bingo.model.values import own_day
from tests.portal_wrapping.pages import service

FORM = service(
    "<form><input name=q><b>Genre</b> <select name=g><option>Drama<option>War<option>Noir</select>"
)


def typed(name, texts):
    records = [{name: text} for text in texts]
    schema = FieldSchema.from_json(FieldSchema().revised(records, FORM).to_json())
    return [value for record in records for value in schema.values(record).items()]


@pytest.mark.parametrize(
    ("name", "texts", "values"),
    [
        ("year", ["(1984)", "n/a", "2001"], [1984, 2001]),
        ("pages", ["1,234", "90"], [1234, 90]),
        ("seiten", ["1.234", "90"], [1234, 90]),
        ("length", ["1.234", "90"], [1234, 90]),
        ("rating", ["7.125", "6.5"], [7.125, 6.5]),
        ("rating", ["7,125", "6,5"], [7.125, 6.5]),
        ("length", ["1 page", "12 pages"], [1, 12]),
        ("price", ["$1,299.00", "$5"], [1299.0, 5.0]),
        ("preis", ["1.299,00\xa0€", "12,- €", "ab 3,50 €*"], [1299.0, 12.0, 3.5]),
        ("date", ["Fri, 25 Dec 2026 17:13:58 +0000", "3. März 2019"], ["2026-12-25", "2019-03-03"]),
        ("date", ["01/24/23 11:33:20", "02/03/99 10:00:00"], ["2023-01-24", "1999-02-03"]),
        ("date", ["24/01/2023", "02/03/2023"], ["2023-01-24", "2023-03-02"]),
        ("author", ["Ada Lo & Bo Ng", "Cy Ek"], [["Ada Lo", "Bo Ng"], ["Cy Ek"]]),
        ("author", ["Lo, Ada; Ng, Bo", "Ek, Cy"], [["Lo, Ada", "Ng, Bo"], ["Ek, Cy"]]),
        ("author", ["Ada Lo, Bo Ng und Cy Ek", "Di Fu"], [["Ada Lo", "Bo Ng", "Cy Ek"], ["Di Fu"]]),
        ("cast", ["Al Ho, Jr., Bo Ng"], [["Al Ho, Jr.", "Bo Ng"]]),
        ("author", [["Ada Lo", "Bo Ng"], "Cy Ek"], [["Ada Lo", "Bo Ng"], ["Cy Ek"]]),
        ("colour", ["red, blue", "blue, red", "red"], [["red", "blue"], ["blue", "red"], ["red"]]),
        ("tags", ["owls", "-"], [["owls"]]),
    ],
)
def test_texts_become_values_of_one_type(name, texts, values):
    assert typed(name, texts) == [(name, value) for value in values]


@pytest.mark.parametrize(
    ("name", "texts"),
    [
        ("title", ["1984", "2001"]),
        ("place", ["Bonn, Germany", "Kiel, Germany", "Lyon, France"]),
        ("author", ["Lo, Ada", "Ng, Bo"]),
        ("publisher", ["Lo & Sons", "Plantin"]),
        ("office", ["01234", "12345", "23456"]),
        ("number", ["9783161484100"]),
        ("version", ["1.10", "1.9"]),
        ("size", ["5 KB", "3 MB", "4 KB"]),
        ("price", ["5 €", "$5"]),
        ("date", ["3/4/2020", "5/6/2021"]),
        ("note", ["The bridge was opened on 4 May 2019 with great ceremony"]),
        ("shelf", ["12A", "13B", "7"]),
    ],
)
def test_what_only_resembles_a_type_stays_text(name, texts):
    assert typed(name, texts) == [(name, text) for text in texts]


@pytest.mark.parametrize(
    ("field", "texts", "name"),
    [
        ("field_7", ["Drama, War", "Noir"], "genre"),
        ("field", ["1984", "1990"], "year"),
        ("field", ["3,50 €", "4,00 €"], "price"),
        ("field", ["Ada Lo", "Bo van Dam"], "author"),
        ("field", ["770 views", "1 view"], "views"),
        ("Shelf Mark", ["A", "B"], "shelf_mark"),
    ],
)
def test_fields_are_named_as_a_person_would(field, texts, name):
    assert {name for name, _ in typed(field, texts)} == {name}


def test_a_record_is_dated_by_its_own_day_alone():
    assert own_day({"born": "1900-01-01"}) is None
    assert own_day({"updated": "2021-01-01", "erschienen": "2019-05-04"}) == date(2019, 5, 4)


@settings(max_examples=40)
@given(
    st.sampled_from([("en", "."), ("de", ",")]),
    st.integers(0, 10**9),
    st.dates(date(1600, 1, 1), date(2099, 1, 1)),
    st.sampled_from(["medium", "long", "full"]),
)
def test_english_and_german_spellings_are_read_back(language, cents, day, style):
    locale, decimal = language
    assert Number(decimal).read(format_decimal(cents / 100, locale=locale)) == cents / 100
    assert (
        Price(decimal).read(" ".join(format_currency(cents / 100, "EUR", locale=locale).split()))
        == cents / 100
    )
    assert Day().read(format_date(day, style, locale)) == day.isoformat()


@settings(max_examples=60)
@given(st.text("0123456789.,/- €$&aM\n\u0663\u00b2", max_size=14))
def test_no_text_raises(text):
    for each in (Number(), Number(","), Price(), Day("dm"), List(",&"), Text()):
        assert isinstance(each.read(text), int | float | str | list | None)


def test_a_later_number_shows_the_mark_of_thousands():
    records = [{"length": "90"}, {"length": "1.234"}]
    schema = FieldSchema().revised(records[:1], FORM).revised(records, FORM)
    assert schema.values(records[1]) == {"length": 1234}


def test_a_date_is_no_author():
    records = [{"author": "ada", "date": "2019-05-04"}, {"author": "2020-01-02", "date": "2020-01-02"}]
    assert FieldSchema().revised(records, FORM).values(records[1]) == {"date": "2020-01-02"}
