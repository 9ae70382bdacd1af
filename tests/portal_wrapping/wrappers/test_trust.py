"""A few labels give right values or none, and more labels do no harm."""

import random
import re

import pytest

from portal_wrapping.wrappers import Sample, Wrapper, induce, induce_unlabelled, review, revise, unlearned
from portal_wrapping.wrappers.doubts import Doubts
from portal_wrapping.wrappers.evaluation import value_f1
from portal_wrapping.wrappers.pages.page import Page
from portal_wrapping.wrappers.pages.tables import Tables
from tests.portal_wrapping.wrappers.sites import EMPTY, WORDS, items, page, records, sample

GENRES = ["Drama", "Comedy, Horror", "Western", "Science Fiction, Action", "Noir"]


def films(seed, genre="<p>{}</p>", without=()):
    shown, body = records(seed, 8), ""
    for number, film in enumerate(shown):
        film["year"] = str(1980 + seed + number)
        film |= {} if number in without else {"genre": GENRES[(seed + number) % 5]}
        body += '<article><h3><a href="{url}">{title}</a> <small>{year}</small></h3>'.format(**film)
        body += f"{genre.format(film['genre']) if 'genre' in film else ''}<p>{film['snippet']}</p></article>"
    return Sample(page(body), shown)


def only(shown, *fields):
    return [{field: record[field] for field in fields if field in record} for record in shown]


def clicked(shown, *fields, at=(0, 1, 2), sparse=False):
    return Sample(shown.html, only([shown.records[n] for n in at], *fields), sparse=sparse)


@pytest.mark.parametrize("genre", ["<p>{}</p>", "<p><em>{}</em></p>"])
@pytest.mark.parametrize("without", [(), (5,)])
def test_the_plot_is_not_taken_for_a_missing_genre(genre, without):
    wrapper = Wrapper.from_json(induce([clicked(films(1, genre, without), "title", "genre")]).to_json())
    other = films(2, genre, without=(0, 3, 7))
    assert wrapper.apply(other.html) == only(other.records, "title", "genre")


@pytest.mark.parametrize("genre", ["<p>{}</p>", "<p><em>{}</em></p>"])
def test_nor_is_it_without_labels(genre):
    wrapper = induce_unlabelled([films(seed, genre, without=[seed]).html for seed in (1, 2)], EMPTY)
    other = films(3, genre, without=(0, 3, 7))
    for found, film in zip(wrapper.apply(other.html), other.records, strict=True):
        assert (found["snippet"], sorted(found.values())) == (film["snippet"], sorted(film.values()))


def test_labels_in_a_second_layout_are_learned_beside_many_in_the_first():
    second, other = (films(seed, "<div><b>Kind: {} (film)</b></div>") for seed in (8, 9))
    samples = [clicked(films(1), "title", "genre"), clicked(second, "title", "genre", at=range(8))]
    wrapper = induce(samples, unlabelled=[films(seed).html for seed in range(2, 6)])
    assert list(unlearned(wrapper.apply, samples)) == []
    for shown in (other, films(7, without=[2])):
        assert wrapper.apply(shown.html) == only(shown.records, "title", "genre")


def test_fields_may_be_labelled_on_different_pages():
    wrapper = induce([clicked(films(1), "title", "genre"), clicked(films(2), "title", "year")])
    assert wrapper.apply(films(3).html) == only(films(3).records, "title", "genre", "year")


def test_a_label_that_cannot_be_given_back_is_named():
    shown = films(1)
    first, second, third = only(shown.records[:3], "title", "year")
    samples = [Sample(shown.html, [first | {"year": third["year"]}, second], "one.html")]
    assert any(
        remark.startswith(f"one.html: the wrapper does not give the year '{third['year']}'")
        for remark in review(induce(samples), samples)
    )


def diary(site, seed):
    """A table of events. Sites differ in their markup, and pages in which cells are missing or span rows."""
    style, dice = random.Random(site), random.Random(f"{site} {seed}")
    text = style.choice(["{}", "<font>{}</font>", '<span class="s">{}</span>'])
    head = style.choice(["", "<tr><th>Day</th><th>Event</th><th>About</th></tr>"])
    shown, rows, left, longest = records(f"{site} {seed}", dice.randint(4, 9)), "", 0, dice.choice([1, 3])
    for number, event in enumerate(shown):
        cell = ""
        if not left:
            left = min(dice.randint(1, longest), len(shown) - number)
            day = f"{dice.randint(1, 28)}.{seed % 12 + 1}.{1990 + number}"
            cell = f"<td{f' rowspan={left}' * (left > 1)}>{text.format(day)}</td>"
        left, event["date"] = left - 1, day
        if number and dice.random() < 0.2:
            del event["snippet"]
        rows += f"<tr>{cell}<td>{text.format(event['title'])}</td>"
        rows += f"<td>{text.format(event.get('snippet', ''))}</td></tr>"
    return Sample(page(f"<table>{head}{rows}</table>"), only(shown, "date", "title", "snippet"))


@pytest.mark.parametrize("site", range(8))
def test_more_labelled_pages_never_make_it_worse(site):
    pages, scores = [diary(site, seed) for seed in range(9)], []
    for count in (1, 3, 5):
        wrapper = induce(pages[:count])
        assert [wrapper.apply(each.html) for each in pages[:count]] == [
            each.records for each in pages[:count]
        ]
        scores.append(value_f1((wrapper.apply(each.html), each.records) for each in pages[5:]))
    assert scores == sorted(scores)
    assert scores[-1] == 1


def test_a_cell_that_spans_rows_is_read_by_its_column_without_labels_too():
    wrapper = induce_unlabelled([diary(0, seed).html for seed in range(3)], EMPTY)
    spanned = next(each for seed in range(3, 20) if "rowspan" in (each := diary(0, seed)).html)
    for found, event in zip(wrapper.apply(spanned.html), spanned.records, strict=True):
        assert (found["title"], set(found.values())) == (event["title"], set(event.values()))


@pytest.mark.parametrize("seed", range(20))
def test_columns_are_those_of_the_grid_that_the_cells_were_cut_from(seed):
    dice, free, rows = random.Random(seed), {(y, x) for y in range(6) for x in range(6)}, [""] * 6
    while free:
        y, x = min(free)
        height, width = dice.randint(1, 3), dice.randint(1, 3)
        area = {(y + down, x + right) for down in range(height) for right in range(width)}
        area, height, width = (area, height, width) if area <= free else ({(y, x)}, 1, 1)
        free -= area
        rows[y] += f"<td rowspan={height} colspan={width}>{x + 1}</td>"
    cells, tables = list(Page(f"<table><tr>{'<tr>'.join(rows)}</table>").root.iter("td")), Tables()
    assert [str(tables.column(cell)) for cell in cells] == [cell.text for cell in cells]


@pytest.mark.parametrize("text", ["Next", "Next 10 results &gt;", "Nächste Seite »", "2"])
@pytest.mark.parametrize("layout", ["list", "bare items"])
def test_the_pager_is_no_record_but_a_film_may_have_its_name(layout, text):
    def result_page(shown, pager=""):
        return page(re.sub("(?=</[ou]l>)", pager, items(layout, shown)))

    shown = records(3)
    shown[2]["title"] = "Next"
    link = f'<a href="/search?q=heron&page=2">{text}</a>'
    html = result_page(shown, f"<li><h3>{link}</h3></li>" if layout == "list" else f"<li>{link}</li>")
    assert induce([sample(layout, 1)]).apply(html) == shown
    assert induce([clicked(sample(layout, 1), "title")]).apply(html) == only(shown, "title")


@pytest.fixture(scope="module")
def without_genre():
    return induce([clicked(films(seed), "title", "url", "snippet", "year", at=range(8)) for seed in (1, 2)])


@pytest.mark.parametrize("at", [(0, 1, 2), (1, 4, 6), (5, 6, 7), (3,)])
def test_a_revision_adds_a_field_and_keeps_the_others(without_genre, at):
    clicks = clicked(films(3), "title", "url", "genre", at=at, sparse=True)
    wrapper = Wrapper.from_json(revise(without_genre, [clicks], [films(4).html]).to_json())
    other = films(5, without=[1])
    assert wrapper.read(other.html) == (other.records, None)
    assert wrapper.transducer.rules[:4] == without_genre.transducer.rules


def test_a_revision_corrects_a_field_and_drops_another():
    def misread(seed):
        return Sample(films(seed).html, [r | {"genre": r["snippet"]} for r in films(seed).records])

    wrong = induce([misread(1), misread(2)], "window")
    wrapper = revise(wrong, [clicked(films(3), "title", "genre", sparse=True)], dropped=["year"])
    assert wrapper.apply(films(4).html) == only(films(4).records, "title", "url", "snippet", "genre")


def test_a_revision_keeps_nothing_of_a_wrapper_for_pages_that_have_changed(without_genre):
    assert revise(without_genre, [clicked(sample("table", 1), "title")]).fields == ("title",)


def test_odd_records_are_in_doubt():
    shown = records(2, 12)
    shown[4]["snippet"] = "12.5"
    html = page(items("cards", shown)).replace(f'<div class="text">{shown[7]["snippet"]}</div>', "")
    wrapper = induce([sample("cards", 1)])
    found = wrapper.mark(Page(html))
    doubts = {n: doubt for n, record in enumerate(found) if (doubt := Doubts(wrapper, found).about(record))}
    assert doubts == {4: {"snippet": "is unlike the others"}, 7: {"snippet": "is missing"}}


def test_a_last_field_with_a_few_values_in_turn_does_not_join_records():
    def result_page(shown):
        rows = (
            f"<li><h3>{LINK.format(**r)}</h3><p>{r['snippet']}</p><i>{GENRES[n % 3]}</i>" for n, r in shown
        )
        return page(f"<ol>{''.join(rows)}</ol>")

    wrapper = induce_unlabelled([result_page(enumerate(records(seed, 9))) for seed in (1, 2)])
    assert only(wrapper.apply(result_page(enumerate(records(3)))), "title") == only(records(3), "title")


LINK = '<a href="{url}">{title}</a>'
WITHOUT_CLASSES = {
    "three rows": (
        "<table>{}</table>",
        f"<tr><td>{{n}}.</td><td><font>{LINK}</font></td></tr><tr><td></td><td><font>{{snippet}}</font></td></tr>"
        '<tr><td></td><td><font>Category: <a href="/in/{n}">{other}</a></font></td></tr>',
    ),
    "keys": (
        "{}",
        "<table><tr><td><b>Title:</b></td><td>{title}</td></tr><tr><td><b>Author:</b></td><td>{other}</td></tr>"
        '<tr><td><b>Abstract:</b></td><td>{snippet}</td></tr><tr><td><a href="{url}">Full record</a></table>',
    ),
    "generated classes": (
        "<div>{}</div>",
        '<div class="{x}a"><a class="{x}b" href="{url}"><div class="{x}c">{other}</div>'
        '<div class="{x}d" role="heading">{title}</div><div class="{x}e">{snippet}</div></a></div>',
    ),
}


def framed(layout, seed):
    """Inside a table, beside a menu of the same markup."""
    (frame, item), shown, dice = WITHOUT_CLASSES[layout], records(seed, 8), random.Random(seed)
    body = "".join(
        item.format(n=n, other=" ".join(dice.sample(WORDS, 2)), x=WORDS[seed][:3], **record)
        for n, record in enumerate(shown, 1)
    )
    menu = "".join(f'<tr><td><font><a href="/{word}">All {word}s</a></font></td></tr>' for word in WORDS[:10])
    html = f"<table><tr><td><table>{menu}</table></td><td>{frame.format(body)}</td></tr></table>"
    return Sample(html, only(shown, "title"))


@pytest.mark.parametrize("layout", WITHOUT_CLASSES)
def test_titles_are_found_where_classes_say_nothing(layout):
    other = framed(layout, 7)
    unlabelled = induce_unlabelled([framed(layout, seed).html for seed in (1, 2)])
    assert only(unlabelled.apply(other.html), "title") == other.records
    assert induce([clicked(framed(layout, 1), "title")]).apply(other.html) == other.records
