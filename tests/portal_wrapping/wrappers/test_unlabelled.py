"""Learning from result pages alone."""

import pytest

from portal_wrapping.wrappers import WrapperError, induce_unlabelled
from tests.portal_wrapping.wrappers.sites import EMPTY, LAYOUTS, items, page, records, sample


def standard(found):
    return [{label: record.get(label) for label in ("title", "url", "snippet")} for record in found]


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize(
    ("pages", "empty"), [(1, None), (1, EMPTY), (3, None)], ids=["one", "empty", "three"]
)
def test_title_url_and_snippet_are_found(layout, pages, empty):
    wrapper = induce_unlabelled([sample(layout, seed).html for seed in range(pages)], empty)
    for other in (sample(layout, 7, 10), sample(layout, 8, 1)):
        assert standard(wrapper.apply(other.html)) == other.records
    assert wrapper.apply(EMPTY) == []


@pytest.mark.parametrize("layout", ["list", "cards", "definitions", "table"])
def test_a_record_that_stands_alone_is_found_by_the_empty_page(layout):
    other = sample(layout, 7)
    wrapper = induce_unlabelled([sample(layout, 1, 1).html], EMPTY)
    assert standard(wrapper.apply(other.html)) == other.records


@pytest.mark.parametrize("method", ["prefix", "window"])
def test_the_papers_methods_learn_from_discovered_labels(method):
    shown = records(5)
    wrapper = induce_unlabelled([page(items("list", records(seed))) for seed in (1, 2)], EMPTY, method)
    assert wrapper.apply(page(items("list", shown))) == shown


def test_a_page_may_leave_out_its_head_and_body_tags():
    def bare(shown):
        return f"<!DOCTYPE html><title>Results</title><main>{items('list', shown)}</main>Fine print"

    wrapper = induce_unlabelled([bare(records(1))])
    assert standard(wrapper.apply(bare(records(2)))) == records(2)


def test_a_tables_headings_name_the_further_fields():
    def table(seed):
        rows = "".join(
            f"<tr><td>{record['title']}</td><td>{1950 + n + seed}</td><td>B {n % 2}</td></tr>"
            for n, record in enumerate(records(seed))
        )
        return page(f"<table><tr><th>Work</th><th>First printed</th><th>Shelf mark</th></tr>{rows}</table>")

    first = induce_unlabelled([table(1)], EMPTY).apply(table(2))[0]
    assert first == {"title": records(2)[0]["title"], "first_printed": "1952", "shelf_mark": "B 0"}


def test_keys_and_classes_name_the_further_fields():
    def result_page(seed):
        return page(
            "".join(
                f'<article><h2><a href="{n}">{record["title"]}</a></h2><p>Keeper: <i>Unknown</i></p>'
                f'<p class="price">{n + seed} EUR</p><p>{1900 + n}</p></article>'
                for n, record in enumerate(records(seed))
            )
        )

    first = induce_unlabelled([result_page(1), result_page(2)]).apply(result_page(3))[0]
    assert first == {
        "title": records(3)[0]["title"],
        "url": "0",
        "keeper": "Unknown",
        "price": "3 EUR",
        "year": "1900",
    }


def test_advertisements_and_a_side_bar_are_no_records():
    def result_page(seed):
        shown = records(seed, 8)
        advertisement = items("cards", shown[7:]).replace('"hit"', '"hit sponsored"')
        related = "".join(f'<li><a href="/q">{record["title"]}</a></li>' for record in records(seed + 50, 12))
        results = items("cards", shown[:3]) + advertisement + items("cards", shown[3:7])
        return page(f"<div>{results}</div><ul>{related}</ul>")

    assert induce_unlabelled([result_page(1), result_page(2)]).apply(result_page(3)) == records(3, 7)


def test_five_hundred_records_on_a_page():
    large = sample("table", 1, 500)
    assert standard(induce_unlabelled([large.html, large.html], EMPTY).apply(large.html)) == large.records


@pytest.mark.parametrize(
    ("pages", "empty"),
    [
        ([], None),
        ([""], None),
        (["plain text"], None),
        ([EMPTY], EMPTY),
        ([EMPTY.replace("zzqx", "heron"), EMPTY.replace("zzqx", "osprey")], EMPTY),
        ([page('<p>Did you mean <a href="/search?q=herring">herring</a>?</p>')], EMPTY),
        ([page("".join(f"<p>{record['snippet']}</p>" for record in records(1)))], EMPTY),
    ],
    ids=["no page", "blank", "text", "empty", "echo", "suggestion", "prose"],
)
def test_pages_without_records_are_refused(pages, empty):
    with pytest.raises(WrapperError, match="No records were found"):
        induce_unlabelled(pages, empty)


def test_a_list_that_every_page_repeats_is_not_the_results():
    featured = items("linked cards", records(99, 20))
    wrapper = induce_unlabelled([page(featured + items("list", records(seed, 4))) for seed in range(3)])
    assert standard(wrapper.apply(page(featured + items("list", records(7))))) == records(7)


@pytest.mark.parametrize("state", ["has-sidebar", "grid-empty-footer", "no_pager"])
def test_a_class_that_names_what_lies_beside_the_records_does_not_hide_them(state):
    def table(seed):
        rows = "".join(
            f"<tr><td>{one['title']}</td><td>B {seed}{n}</td><td>19{n}0</td></tr>"
            for n, one in enumerate(records(seed))
        )
        return page(f'<div class="{state}"><table>{rows}</table></div>')

    found = induce_unlabelled([table(1), table(2)]).apply(table(3))
    assert [one["title"] for one in found] == [one["title"] for one in records(3)]
