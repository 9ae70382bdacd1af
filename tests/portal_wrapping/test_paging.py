import pytest

from portal_wrapping.paging import pagers
from portal_wrapping.results import claimed_total
from portal_wrapping.submission import Submission
from tests.portal_wrapping.pages import forms, tree

SITE = "http://portal.test"
ASKED = Submission("GET", f"{SITE}/s", (("q", "next"),))


def following(html, asked=ASKED, number=1):
    found = pagers(tree(html), asked.url, lambda: forms(html, asked.url), asked, "next", number)
    return found[0].submission if found else None


@pytest.mark.parametrize(
    ("html", "target"),
    [
        ('<a href="?q=next&p=9">»</a><a href="?q=next&p=2">Next page &gt;</a>', "/s?q=next&p=2"),
        ('<a href="?q=next&w=20">[2]</a><a href="?q=next&w=40">[3]</a>', "/s?q=next&w=20"),
        ('<link rel="next" href="/s?q=next&after=x">', "/s?q=next&after=x"),
        ('<a href="/s/page/2/?q=next"><img alt="weiter"></a>', "/s/page/2/?q=next"),
        ('<a href="/s/1/2?q=next">Next</a>', "/s/1/2?q=next"),
        ('<aside><a href="?q=next&n=2">Next</a></aside><a href="?q=next&p=2">2</a>', "/s?q=next&p=2"),
        ('<a href="?start=10">Nächste Seite</a>', "/s?start=10"),
        ('<li class="pager-next"><a href="/more.php?q=next&o=10">…</a>', "/more.php?q=next&o=10"),
        (
            '<form action="/s"><input name=q><input type=submit value=Search><button name=p value=2>Next',
            "/s?q=next&p=2",
        ),
        ('<form action="/s"><input type=hidden name=o value=10><input type=submit value="More">', "/s?o=10"),
    ],
)
def test_styles_of_paging(html, target):
    assert following(html).url == SITE + target


@pytest.mark.parametrize(
    "html",
    [
        '<a href="/wiki/next">next</a>',
        '<a href="/s?q=next&action=edit">next</a>',
        '<a href="/item/2">2</a>',
        '<form action="/s"><select name=q><option>next</select><button>&gt;</button></form>',
        '<a href="/s?q=other">More</a>',
        '<a href="http://elsewhere.test/s?q=next&p=2">Next</a>',
        '<a href="?q=next&p=1">1</a><a href="?q=next&p=3">3</a>',
        '<form action="/s" method="post"><button name=p value=2>Next</button></form>',
        '<form action="/order"><button name=p value=2>Next</button></form>',
        '<form action="/s"><input type=password name=w><button name=p value=2>Next</button></form>',
        '<form action="/s"><input name=q><input type=submit value=Search><button name=p disabled>Next',
    ],
)
def test_what_does_not_turn_the_page(html):
    assert following(html) is None


def test_a_post_is_paged_by_its_button_with_the_pages_own_token():
    asked = Submission("POST", f"{SITE}/s", (("t", "old"), ("q", "next")))
    html = """<form method=post action=/s><input type=hidden name=t value=new><input name=q>
        <button>Find</button><input type=submit name=p value=2><input type=submit name=p value=3></form>"""
    assert following(html, asked, number=2).body == b"t=new&q=next&p=3"


@pytest.mark.parametrize(
    ("text", "total"),
    [
        ("Results <b>1</b> - <b>10</b> of about <b>1,740</b>", 1740),
        ("Treffer 11 bis 20 von insgesamt 2.345", 2345),
        ("923 films found; only the first 100 are shown", 923),
        ("20 results per page. Total 126 documents", 126),
        ("Nothing here since 1999", None),
    ],
)
def test_claimed_totals(text, total):
    assert claimed_total(f"<p>Index of 5000 items<p>{text}", "Index of 5000 items", 10) == total
