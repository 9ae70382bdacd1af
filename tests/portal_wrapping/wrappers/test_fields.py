"""The further fields of records that nobody has labelled."""

import pytest

from portal_wrapping.wrappers import induce_unlabelled
from tests.portal_wrapping.wrappers.sites import page, records

PEOPLE = ["Ada Lo", "Bo van Dam", "Cy Ek", "Dora Müller", "Ed Fu"]


def read(rest):
    def result_page(seed):
        items = (
            f'<li><h3><a href="/m/{seed}{n}">{record["title"]}</a></h3>'
            + rest(n, PEOPLE[(n + seed) % 5], 10 + n + seed)
            + "</li>"
            for n, record in enumerate(records(seed))
        )
        return page(f"<ul>{''.join(items)}</ul>")

    found = induce_unlabelled([result_page(1), result_page(2)]).apply(result_page(5))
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


def test_all_authors_are_kept():
    def links(number, who, _):
        return "<p class=author>" + " <span>&amp;</span> ".join(
            f'<a href="/author/{name}">{name}</a>' for name in [who, *PEOPLE[2:]][: 1 + number % 3]
        )

    assert [one["author"] for one in read(links)[:2]] == [["Ada Lo"], ["Bo van Dam", "Cy Ek"]]
