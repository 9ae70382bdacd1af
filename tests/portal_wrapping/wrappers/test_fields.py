"""The further fields of records that nobody has labelled."""

import pytest

from portal_wrapping.wrappers import induce_unlabelled
from tests.portal_wrapping.wrappers.sites import page, records

PEOPLE = ["Ada Lo", "Bo van Dam", "Cy Ek", "Dora Müller", "Ed Fu"]


def result_page(item, seed):
    items = (
        item(n, f'<a href="/m/{seed}{n}">{record["title"]}</a>', PEOPLE[(n + seed) % 5], 10 + n + seed)
        for n, record in enumerate(records(seed))
    )
    return page(f"<div>{''.join(items)}</div>")


def read_items(item):
    return induce_unlabelled([result_page(item, 1), result_page(item, 2)]).apply(result_page(item, 5))


def read(rest):
    found = read_items(lambda n, link, *others: f"<li><h3>{link}</h3>{rest(n, *others)}</li>")
    return [{name: value for name, value in one.items() if name not in ("title", "url")} for one in found]


@pytest.mark.parametrize(
    ("byline", "day"),
    [
        ("<p>by {who} on {day} May 2019</p>", "10 May 2019"),
        ("<p>- by {who} @ 2019-05-{day} 10:00 UTC [5%]</p>", "2019-05-10 10:00 UTC"),
        ("<p>{who}, {day}.05.2019</p>", "10.05.2019"),
        ("<p>Am {day}.05.2019 von {who}</p>", "10.05.2019"),
        ("<p>By <i>{who}</i> &mdash; <span>May {day}, 2019</span></p>", "May 10, 2019"),
        ("<div>From: {who}</div><div>Date: 2019-05-{day}</div>", "2019-05-10"),
        ('<div>by {who}</div><div title="Friday, {day} May 2019">{day} years</div>', "Friday, 10 May 2019"),
    ],
)
def test_a_messages_author_and_date(byline, day):
    first = read(lambda _, who, day: byline.format(who=who, day=day))[0]
    assert first == {"author": "Ada Lo", "date": day.replace("10", "15", 1)}


@pytest.mark.parametrize(
    ("author", "line"),
    [
        ("<span>{}</span> · ", "<p>{}<span>{}</span></p>"),
        ("<span class=meta>{}</span>", "{}<span class=meta>{}</span>"),
        ("<i>{}</i>, ", "<p>{}<i>{}</i></p>"),
        ("by {} ", "<p>Posted {}on {}</p>"),
        ("<div>Author: {}</div>", "{}<div>Date: {}</div>"),
        ("<b>Author:</b> {}<br>", "<p>{}<b>Date:</b> {}</p>"),
        ("<dt>Author<dd>{}", "<dl>{}<dt>Date<dd>{}</dl>"),
    ],
)
def test_nothing_takes_the_place_of_a_missing_author(author, line):
    found = read(lambda n, who, day: line.format(author.format(who) * (n != 1), f"Mon, {day} May 2019"))
    assert found[1] == {"date": "Mon, 16 May 2019"}
    assert [found[0].pop("date"), *found[0].values()] == ["Mon, 15 May 2019", "Ada Lo"]


def test_the_facts_of_a_line_are_fields():
    found = read(lambda n, _, day: f"<p>{f'{day}.05.2019 | ' * (n != 1)}{day}0 pages | Shelf: K{n}</p>")
    assert found[:2] == [
        {"date": "15.05.2019", "pages": "150 pages", "shelf": "K0"},
        {"pages": "160 pages", "shelf": "K1"},
    ]


@pytest.mark.parametrize(
    "item",
    [
        "<li><i>{rank}</i><h3>{title}</h3><p>by {who}</p></li>",
        "<li><h3>{rank}. {title}</h3><p>by {who}</p></li>",
        "<li><div>{rank}. <b>{title}</b> ({day}%)</div><p>by {who}</p></li>",
        "<li><h3>{title}</h3><p>by {who}</p><a href=/people/{who[0]}>More</a></li>",
    ],
)
def test_neither_a_rank_nor_an_authors_link_belongs_to_a_record(item):
    def without_link(n, link, who, day):
        return item.format(rank=n + 1, title=link.partition(">")[2].removesuffix("</a>"), who=who, day=day)

    assert read_items(without_link)[0] == {"title": records(5)[0]["title"], "author": "Ada Lo"}


def test_all_authors_are_kept():
    def links(number, who, _):
        return "<p class=author>" + " <span>&amp;</span> ".join(
            f'<a href="/author/{name}">{name}</a>' for name in [who, *PEOPLE[2:]][: 1 + number % 3]
        )

    assert read(links)[:2] == [{"author": ["Ada Lo"]}, {"author": ["Bo van Dam", "Cy Ek"]}]
