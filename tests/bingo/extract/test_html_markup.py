"""Broken and wasteful markup."""

import tracemalloc

import pytest

from bingo.extract import UnreadableError, read
from bingo.extract.html.claims import Claims
from bingo.extract.html.published import _PUBLISHING
from bingo.extract.html.tree import build_tree

PROSE = "The barn owl hunts voles over rough grass at dusk, and hears them under the snow. " * 2
BODY = f"<p>{PROSE}</p>" * 2


def page(markup, content_type="text/html"):
    return read("http://example.org/owl", markup.encode(), content_type)


@pytest.mark.parametrize("block", ["<p>x", "<ul><li>x</ul>"])
def test_a_long_link_that_is_repeated_endlessly_is_refused(block):
    with pytest.raises(UnreadableError, match="repeats a long link"):
        page(f"<p><a href=/{'a' * 80_000}></p>{block * 5000}")


@pytest.mark.parametrize("start", ["a href", "a href=/x title", "a href=/x rel", "b title", "font class"])
def test_a_repeated_element_is_not_kept_in_copies(start):
    tracemalloc.start()
    try:
        page(f"<p><{start}=/{'a' * 20_000}>{'<p>x' * 1000}")
        assert tracemalloc.get_traced_memory()[1] < 5_000_000
    finally:
        tracemalloc.stop()


def test_open_styles_do_not_multiply_a_large_page():
    styles = "".join(f"<b id={n}>" for n in range(20))
    assert sum(1 for _ in build_tree(f"<p>{styles}{'<p>x' * 60_000}").iter_elements()) < 61_000


def test_a_repeated_element_with_endless_attributes_is_refused():
    with pytest.raises(UnreadableError, match="attributes"):
        page(f"<p><b {' '.join(f'a{n}' for n in range(2000))}>{'<p>owls' * 30_000}")


def test_the_name_of_a_date_is_short():
    claims = Claims(build_tree(""), {"publication_time": ["x"], f"publi{'x' * 100}date": ["x"]})
    assert claims.names(_PUBLISHING) == ["publication_time"]


@pytest.mark.parametrize("tag", ['<script src="a.js"/>', "<title/>", "<textarea />", "<div hidden=''/>"])
@pytest.mark.parametrize(
    ("start", "content_type"), [("", "application/xhtml+xml"), ('<?xml version="1.0"?>', "text/html")]
)
def test_any_tag_may_close_itself_in_xhtml(tag, start, content_type):
    document = page(f"{start}<html><body><p>Owls</p>{tag}<p>hunt<br/>voles</p></body></html>", content_type)
    assert document.text == "Owls\nhunt\nvoles"


@pytest.mark.parametrize(
    "tag", ["video src=x /", "audio", "canvas", "aside", "nav", "button", "select", "FOOTER"]
)
def test_an_unclosed_element_hides_no_text(tag):
    text = page(f"<aside>Advice</aside>{BODY}<{tag}>{BODY}").text
    assert text.splitlines() == [PROSE.strip()] * 4


@pytest.mark.parametrize("tag", ["video", "audio", "canvas"])
def test_a_fallback_gives_links_but_no_text(tag):
    document = page(f"{BODY}<{tag}>Your browser cannot show <a href=/v>the flight</a></{tag}>")
    assert [link.anchor for link in document.links] == ["the flight"]
    assert "browser" not in document.text


def test_a_menu_of_sections_gives_the_best_link_to_their_page():
    links = ["href=/a#1></a", "href=/a#2 rel=nofollow>Two</a", "href=/a#3>Three</a", "href=/a#4>Four</a"]
    (link,) = page(f"<ul>{''.join(f'<li><a {one}>' for one in links)}</ul>").links
    assert (link.anchor, link.nofollow) == ("Three", False)
