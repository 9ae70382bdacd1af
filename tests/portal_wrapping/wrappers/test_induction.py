"""Learning from labelled pages."""

import pytest

from portal_wrapping.wrappers import Sample, WrapperError, induce, review
from portal_wrapping.wrappers.induction import mark_samples
from portal_wrapping.wrappers.pages.cuts import learn_cut
from portal_wrapping.wrappers.pages.marks import Mark
from portal_wrapping.wrappers.pages.page import Page
from portal_wrapping.wrappers.records.shape import Shape
from tests.portal_wrapping.wrappers.sites import EMPTY, LAYOUTS, book, items, page, records, sample

METHODS = ["context", "prefix", "window"]
# One record teaches the others only where the markup sets records and their fields apart.
FRAMED = ["list", "cards", "linked cards", "definitions", "siblings", "table", "fonts"]


@pytest.mark.parametrize("layout", LAYOUTS)
def test_one_page_is_enough(layout):
    wrapper = induce([sample(layout, 1)])
    for other in (sample(layout, 2, 12), sample(layout, 3, 1)):
        assert wrapper.apply(other.html) == other.records
    assert wrapper.apply(EMPTY) == wrapper.apply("") == []


@pytest.mark.parametrize("method", ["prefix", "window"])
@pytest.mark.parametrize("stop", [False, True])
def test_the_papers_methods_join_highlighted_values_and_read_attributes(method, stop):
    wrapper = induce([sample("list", seed, 10) for seed in range(8)], method, stop=stop)
    other = sample("list", 9)
    assert "<b>" in items("list", other.records, "juniper")
    assert wrapper.apply(other.html) == other.records


def test_stop_skips_the_tail():
    labelled = [Sample("<p>Ada<p>Bo<hr>The end", [{"name": "Ada"}, {"name": "Bo"}])]
    html = "<p>Cy<hr>The end<p>Imprint"
    assert induce(labelled, "prefix").apply(html) == [{"name": "Cy"}, {"name": "Imprint"}]
    assert induce(labelled, "prefix", stop=True).apply(html) == [{"name": "Cy"}]


@pytest.mark.parametrize(
    ("layout", "labelled"), [*((layout, 3) for layout in LAYOUTS), *((layout, 1) for layout in FRAMED)]
)
def test_labelling_the_first_records_is_enough(layout, labelled):
    whole, other = sample(layout, 1, 8), sample(layout, 2)
    partly = Sample(whole.html, whole.records[:labelled], "one.html")
    wrapper = induce([partly])
    assert wrapper.apply(other.html) == other.records
    assert list(review(wrapper, [partly])) == [
        f"one.html: the labels hold {labelled} of the 8 records that the wrapper finds."
    ]


@pytest.mark.parametrize("layout", FRAMED)
def test_a_sample_with_one_record_may_come_from_a_list(layout):
    other = sample(layout, 2)
    assert induce([sample(layout, 1, 1)]).apply(other.html) == other.records


def test_advertisements_are_skipped_and_two_lists_are_read():
    def result_page(seed):
        shown = records(seed, 7)
        advertisement = items("cards", shown[6:]).replace('"hit"', '"hit paid"')
        first = items("cards", shown[:2]) + advertisement + items("cards", shown[2:4])
        return Sample(
            page(f"<div>{first}</div><h2>Older</h2><div>{items('cards', shown[4:6])}</div>"), shown[:6]
        )

    assert induce([result_page(1)]).apply(result_page(2).html) == result_page(2).records


def test_fields_may_be_optional_repeated_and_reordered():
    def result_page(shown):
        def part(label, value):
            return "".join(
                f'<span class="{label}">{v}</span> ' for v in ([value] if label != "tag" else value)
            )

        body = "".join(f"<li>{''.join(part(*pair) for pair in record.items())}</li>" for record in shown)
        return Sample(page(f"<ul>{body}</ul>"), shown)

    taught = [
        {"name": "Ada", "year": "1843", "tag": ["a", "b"]},
        {"name": "Bo", "tag": ["c"]},
        {"name": "Cy", "year": "1901"},
    ]
    asked = [
        {"year": "1999", "name": "Di"},
        {"name": "Ed"},
        {"tag": ["x", "y", "z"], "name": "Flo"},
        {"name": "Ed"},
    ]
    assert induce([result_page(taught)]).apply(result_page(asked).html) == asked


def test_a_detail_page_is_read_by_its_keys():
    html = book("Tides", ["Jane Austen"], publisher="Harbour", pages="312", year="1999")
    wrapper = induce(
        [Sample(html, [{"title": "Tides", "author": "Jane Austen", "pages": "312", "year": "1999"}])]
    )
    other = book(
        "Old Maps", ["Mark Twain", "Jules Verne"], year="2004", weight="450", publisher="Quay", pages="88"
    )
    assert wrapper.apply(other) == [
        {"title": "Old Maps", "author": ["Mark Twain", "Jules Verne"], "pages": "88", "year": "2004"}
    ]
    assert wrapper.apply(EMPTY) == []


@pytest.mark.parametrize("method", METHODS)
def test_values_may_be_parts_of_a_text(method):
    def result_page(*shown):
        body = "".join(f"<li>{name} ({year}): {', '.join(genre)}</li>" for name, year, genre in shown)
        return Sample(page(f"<ol>{body}</ol>"), [{"name": n, "year": y, "genre": g} for n, y, g in shown])

    taught = result_page(("Low Tide", "1984", ["Comedy", "Horror"]), ("Dunes", "1990", ["Drama"]))
    asked = result_page(
        ("The 39 Gulls", "2001", ["War", "Science Fiction", "Noir"]), ("Up", "1977", ["Crime"])
    )
    assert induce([taught], method).apply(asked.html) == asked.records


@pytest.mark.parametrize("method", METHODS)
def test_two_labels_may_share_a_value(method):
    def result_page(*names):
        return Sample(page("".join(f"<h4>{name}</h4>" for name in names)), [{"a": n, "b": n} for n in names])

    asked = result_page("Cy", "Di", "Ed")
    assert induce([result_page("Ada", "Bo")], method).apply(asked.html) == asked.records


def collections_page(sections):
    def section(name, papers):
        return f"<h2>{name}</h2>" + "".join(
            f"<p><cite>{title}</cite> <i>{year}</i></p>" for title, year in papers
        )

    return page("".join(section(*pair) for pair in sections.items()))


TAUGHT = {
    "Logic": [("On Proof", "1931"), ("Types", "1940")],
    "Optics": [("Lenses", "1704"), ("Rays", "1895")],
}
ASKED = {"Birds": [("Owls", "1960")], "Seas": [("Tides", "1687"), ("Salt", "1872"), ("Foam", "1999")]}


@pytest.mark.parametrize("method", METHODS)
def test_path_labels_nest(method):
    def labels(sections):
        return [
            {
                "collection": {
                    "name": name,
                    "paper": [{"title": title, "year": year} for title, year in papers],
                }
            }
            for name, papers in sections.items()
        ]

    wrapper = induce([Sample(collections_page(TAUGHT), labels(TAUGHT))], method)
    assert wrapper.fields == ("collection.name", "collection.paper.title", "collection.paper.year")
    assert wrapper.apply(collections_page(ASKED)) == labels(ASKED)


def test_a_heading_belongs_to_every_record_below_it():
    flat = [
        {"collection.name": name, "title": title} for name, papers in TAUGHT.items() for title, _ in papers
    ]
    assert induce([Sample(collections_page(TAUGHT), flat)]).apply(collections_page(ASKED)) == [
        {"collection": {"name": name}, "title": title}
        for name, papers in ASKED.items()
        for title, _ in papers
    ]


def test_unlabelled_pages_show_which_text_is_not_fixed():
    def detail(title, author):
        return page(f"<h1>{title}</h1><div><span>{author}</span> <span>Reprint</span></div>")

    labelled = [Sample(detail("Tides", "Jane Austen"), [{"author": "Jane Austen"}])]
    evidence = [detail("Maps", "Mark Twain"), detail("Salt", "Jules Verne")]
    assert "text before is Tides" in induce(labelled).describe()
    assert "Tides" not in induce(labelled, unlabelled=evidence).describe()


def test_white_space_and_unicode_forms_do_not_matter():
    html = page("<ul><li>Caf\u00e9&nbsp;Noir</li><li>Two\n   <b>lines</b><br>of it</li></ul>")
    wrapper = induce(
        [Sample(html, [{"name": " Cafe\u0301 Noir"}, {"name": "Two lines of it", "note": None}])]
    )
    assert wrapper.apply(html) == [{"name": "Caf\u00e9 Noir"}, {"name": "Two lines of it"}]


@pytest.mark.parametrize(
    ("labels", "message"),
    [
        (
            [{"title": "Barn owls"}],
            "one.html: the title 'Barn owls' is not on the page. The page has 'Barn owl'.",
        ),
        ([{"title": "Condor"}], "one.html: the title 'Condor' is not on the page. Copy it"),
        ([{"title": " "}], "The labels hold no value"),
        ([{"bird": "Barn owl", "bird.name": "Osprey"}], "'bird' cannot both be a value and hold 'bird.name'"),
        ([{"": "Barn owl"}], "'' is no name for a field"),
        ([{"a." * 9 + "b": "Barn owl"}], "nest 8 deep at most"),
        ([{"title": "Osprey"}] * 20_001, "20,000 values at most"),
    ],
)
def test_wrong_labels_are_named(labels, message):
    with pytest.raises(WrapperError) as error:
        induce([Sample("<li>Barn owl<li>Osprey", labels, "one.html")])
    assert message in str(error.value)


def test_copies_of_a_page_must_agree():
    samples = [Sample("<h1>Tides</h1>", [{label: "Tides"}], f"{label}.html") for label in ("title", "author")]
    with pytest.raises(WrapperError, match=r"title.html and author.html are the same page, but 'Tides' is"):
        induce(samples)


def test_swapped_labels_are_remarked_on():
    good, other = sample("list", 1), sample("list", 2)
    swapped = Sample(
        other.html, [r | {"title": r["snippet"], "snippet": r["title"]} for r in other.records], "b"
    )
    remarks = list(review(induce([good, swapped]), [good, swapped]))
    assert f"b: the snippet {other.records[0]['title']!r} stands where other pages have the title." in remarks
    assert list(review(induce([good, other]), [good, other])) == []


def test_a_prefix_conflict_is_reported_and_a_window_settles_it():
    samples = [Sample("<hr>Ada<p>", [{"author": "Ada"}]), Sample("<hr>Tides<hr>", [{"title": "Tides"}])]
    assert list(review(induce(samples, "prefix"), samples))[-2:] == [
        "No prefix tells the label of 2 tokens of the samples.",
        "The samples' prefix tree is not deterministic, so no longer prefix would help. A window may.",
    ]
    assert list(review(induce(samples, "window"), samples)) == []


def test_a_value_that_one_record_leaves_out_is_remarked_on():
    html = "<li><b>Owl</b><u>1990</u><i>12</i><li><b>Jay</b><u>1985</u><i>7</i><li><b>Tit</b><u>2001</u>"
    owl, jay, tit = ({"name": n, "year": y} for n, y in [("Owl", 1990), ("Jay", 1985), ("Tit", 2001)])
    gap = [Sample(html, [owl, jay | {"price": 7}, tit])]
    whole = [Sample(html, [owl | {"price": 12}, jay | {"price": 7}, tit])]
    assert next(review(induce(gap), gap)).startswith("the page: '12' looks like the price of a record")
    assert list(review(induce(whole), whole)) == []


def test_labels_on_the_first_and_the_last_record_teach_those_between():
    whole = sample("cards", 1, 12)
    titles = [{"title": record["title"]} for record in whole.records]
    assert induce([Sample(whole.html, [titles[0], titles[-1]])]).apply(whole.html) == titles


def test_labels_on_only_the_last_records_are_remarked_on():
    whole = sample("cards", 1, 12)
    ends = [Sample(whole.html, [{"title": whole.records[at]["title"]} for at in (-2, -1)])]
    assert "unlabelled places look like the title" in " ".join(review(induce(ends), ends))


def test_records_that_are_alike_in_every_value_each_get_a_place_of_their_own():
    shown = [*records(1, 2) * 2, *records(2, 1)]
    [marked] = mark_samples([Sample(page(items("list", shown)), shown)])
    assert len({mark.slot for mark in marked.marks("title")}) == len(shown)


def test_a_value_is_cut_at_punctuation_rather_than_at_a_blank_or_a_word():
    cut = learn_cut([("Night Train (1989)", ["1989"]), ("Last Train (1972)", ["1972"])])
    assert cut.apply("A Quiet Day in May (2001)") == ["2001"]


def test_a_near_miss_fills_a_gap_in_a_record_but_makes_no_record():
    listing = Page("<ul><li><b>A</b><i>a</i></li><li><b>B</b><i>b</i></li><li><b>C</b></li></ul>")
    scores = {"A": 9, "a": 9, "B": 9, "b": -5, "C": -5}
    marks = [
        Mark(slot.element.tag, slot, slot.text(), scores[slot.text()], rule=slot.element.tag == "i")
        for slot in listing.slots([("b", "element"), ("i", "element")])
    ]
    shape = Shape(fields=("b", "i"), usual=("b", "i"), key="b")
    assert list(map(shape.nest, shape.group(listing, marks))) == [{"b": "A", "i": "a"}, {"b": "B", "i": "b"}]
