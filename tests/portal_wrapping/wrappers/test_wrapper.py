"""Wrappers as data: their JSON, their names, and the limits on pages."""

import json

import pytest

from portal_wrapping.wrappers import Sample, Wrapper, WrapperError, induce, induce_unlabelled
from portal_wrapping.wrappers.pages.parsing import MAX_CHARACTERS, MAX_PAGES, MAX_TAGS
from tests.portal_wrapping.wrappers.sites import book, items, page, records, sample


@pytest.fixture(scope="module", params=["context", "prefix", "window"])
def wrapper(request):
    return induce([sample("list", 1), sample("list", 2)], request.param)


def test_json_gives_the_same_wrapper_back(wrapper):
    assert json.loads(wrapper.to_json())["format"] == 1
    assert Wrapper.from_json(wrapper.to_json()) == wrapper


def test_a_detail_wrapper_keeps_its_second_place():
    wrapper = induce([Sample(book("Tides", ["Ada"], name="Tides"), [{"title": "Tides"}])])
    without_heading = book("Maps", ["Bo"], name="Maps").replace("<h1>Maps</h1>", "")
    assert Wrapper.from_json(wrapper.to_json()).apply(without_heading) == [{"title": "Maps"}]


def test_renaming_changes_names_only(wrapper):
    shown = sample("list", 1)
    renamed = Wrapper.from_json(wrapper.renamed({"title": "snippet", "snippet": "text.short"}).to_json())
    assert renamed.apply(shown.html) == [
        {"snippet": record["title"], "url": record["url"], "text": {"short": record["snippet"]}}
        for record in shown.records
    ]


@pytest.mark.parametrize(
    ("names", "message"),
    [({"titel": "name"}, "no field 'titel'"), ({"title": "url"}, "Two fields"), ({"title": " "}, "no name")],
)
def test_wrong_names_are_refused(wrapper, names, message):
    with pytest.raises(WrapperError, match=message):
        wrapper.renamed(names)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda text: text[:100], "not a wrapper, which is JSON"),
        (lambda _: '{"records": []}', "no format number"),
        (lambda text: text.replace('"format": 1', '"format": 2'), "has format 2; this version reads 1"),
        (lambda text: text.replace('"fields"', '"felds"', 1), "damaged at shape.fields"),
        (lambda text: text.replace('"title"', '"name"', 1), "'title' is not among the fields"),
        (lambda text: text.replace('"title": {', '"name": {'), "different names"),
        (lambda text: text.replace('"records": 12', '"records": -2'), "damaged at profile"),
        (lambda text: text.replace('"longest": ', f'"longest": {"9" * 400}'), "out of range"),
        (lambda text: text.replace('"title"', r'"\ud800"'), "not a wrapper"),
        (lambda text: text.replace('"title"', f'"{"a." * 2000}a"'), "nest 8 deep"),
    ],
)
def test_a_damaged_wrapper_is_refused(wrapper, change, message):
    with pytest.raises(WrapperError, match=message):
        Wrapper.from_json(change(wrapper.to_json()))


@pytest.mark.parametrize(
    ("html", "message"),
    [("x" * (MAX_CHARACTERS + 1), "characters"), ("<i>" * (MAX_TAGS + 1), "tags"), ("<div>" * 3000, "deep")],
    ids=["long", "many tags", "deep"],
)
def test_a_page_past_a_limit_is_refused(wrapper, html, message):
    with pytest.raises(WrapperError, match=message):
        wrapper.apply(html)


def test_too_many_pages_are_refused():
    with pytest.raises(WrapperError, match="at most 100 pages"):
        induce_unlabelled([f"<p>{number}" for number in range(MAX_PAGES + 1)])


def test_records_below_many_unclosed_tags_and_after_the_end_are_read():
    shown = sample("list", 1)
    wrapper = induce([shown])
    assert wrapper.apply(shown.html.replace("<body>", "<body>" + "<div>" * 500)) == shown.records
    assert wrapper.apply(shown.html.replace("</form>", "</form></body></html>")) == shown.records


def test_records_that_each_lie_inside_the_one_before_are_told_apart():
    """Unclosed tags nest them."""
    shown = records(1, 900)
    wrapper = induce([sample("cards", 2)])
    nested = items("cards", shown).replace("</div></div>", "</div>")
    assert wrapper.apply(page(nested)) == shown


def test_read_gives_the_records_and_the_drift(wrapper):
    shown = sample("list", 1)
    assert wrapper.read(shown.html) == (shown.records, None)
    assert wrapper.read(sample("table", 1).html)[1]
