"""Noticing that a site has changed, and repairing its wrapper."""

import re

import pytest

from portal_wrapping.wrappers import Sample, WrapperError, induce, induce_unlabelled, repair
from tests.portal_wrapping.wrappers.sites import EMPTY, LAYOUTS, book, items, page, records, sample

OTHER_LAYOUTS = [layout for layout in LAYOUTS if layout != "cards"]


@pytest.fixture(scope="module")
def wrapper():
    return induce_unlabelled([sample("cards", seed, 10).html for seed in range(3)], EMPTY)


def test_normal_and_empty_pages_are_no_drift(wrapper):
    pages = [sample("cards", 5, count).html for count in (1, 2, 3, 10, 40)]
    assert [wrapper.drift(html) for html in [*pages, EMPTY, EMPTY.replace("zzqx", "other")]] == [None] * 7


@pytest.mark.parametrize("layout", OTHER_LAYOUTS)
def test_a_new_template_is_drift_unless_the_wrapper_copes(wrapper, layout):
    changed = sample(layout, 5)
    assert wrapper.drift(changed.html) or wrapper.apply(changed.html) == changed.records


def test_drift_names_its_reason(wrapper):
    shown = records(5, 8)
    without_snippets = re.sub(r'<div class="text">.*?</div>', "", page(items("cards", shown)))
    numbers = page(items("cards", [record | {"snippet": "1234567890 " * 8} for record in shown]))
    same = page(items("cards", [record | {"url": "/login?id=0-0&view=none"} for record in shown]))
    assert (
        wrapper.drift(page(items("table", shown)))
        == "the wrapper finds 0 records on a page that seems to list 8 more"
    )
    assert wrapper.drift(without_snippets) == "snippet is empty in 8 of 8 records, and nearly never was"
    assert wrapper.drift(numbers).startswith("snippet is 0% letters")
    assert wrapper.drift(same) == "url is the same in all 8 records"


@pytest.mark.parametrize("layout", OTHER_LAYOUTS)
def test_a_few_known_records_repair_the_wrapper_and_keep_its_names(wrapper, layout):
    renamed = wrapper.renamed({"snippet": "abstract"})
    known = renamed.apply(sample("cards", 1, 10).html)[1:8:3] + renamed.apply(sample("cards", 2).html)
    repaired = repair(renamed, [sample(layout, 1, 10).html, sample(layout, 4).html], known, EMPTY)
    other = sample(layout, 5)
    assert repaired.fields == ("title", "url", "abstract")
    assert repaired.renamed({"abstract": "snippet"}).apply(other.html) == other.records
    assert repaired.drift(other.html) is None


def test_repair_finds_addresses_and_snippets_that_have_changed(wrapper):
    known = [record | {"url": "/old", "snippet": "For another query."} for record in records(1)]
    other = sample("list", 5)
    assert repair(wrapper, [sample("list", 1).html], known).apply(other.html) == other.records


def test_a_detail_wrapper_is_repaired():
    known = {"title": "Tides", "year": "1999"}
    old = induce([Sample(book("Tides", ["Ada"], year="1999"), [known])])
    new = "<h2>{title}</h2><dl><dt>Pages</dt><dd>100</dd><dt>Year</dt><dd>{year}</dd></dl>"
    other = {"title": "Maps", "year": "2004"}
    assert repair(old, [new.format(**known)], [known]).apply(new.format(**other)) == [other]


def test_repair_needs_known_records_on_the_pages(wrapper):
    with pytest.raises(WrapperError, match="too few of the records it knows"):
        repair(wrapper, [sample("list", 4).html], records(1), EMPTY)
