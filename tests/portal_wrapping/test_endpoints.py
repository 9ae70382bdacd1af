"""Learning a JSON endpoint from what a page asked and showed."""

import json
from html import escape
from urllib.parse import quote, urlencode

import pytest
from hypothesis import given
from hypothesis import strategies as st
from lxml import html

from portal_wrapping.endpoints.calls import Call
from portal_wrapping.endpoints.endpoint import WORDS, Endpoint, word_slots
from portal_wrapping.endpoints.layout import AnswerLayout
from portal_wrapping.endpoints.purpose import is_search
from portal_wrapping.endpoints.recognition import ShownPage, recognise
from portal_wrapping.endpoints.turning import Style, turnings
from portal_wrapping.service import ServiceError

BASE = "http://maps.test/"
LAYOUT = AnswerLayout(("hits",), ("name",))
KEYS = st.text("abcxyz", min_size=1, max_size=4)
TYPED = st.text(st.characters(codec="utf-8", exclude_categories=["C"], exclude_characters="{[="), max_size=12)


def endpoint_of(call, turning=None):
    return Endpoint(call, word_slots(call, "qzqz"), LAYOUT, BASE, "map", turning)


def in_query(words):
    return Call("GET", f"{BASE}api?{urlencode({'sort': 'a b', 'q': words}, quote_via=quote)}")


def in_body(words):
    return Call("POST", BASE, json.dumps({"size": 5, "where": [{"text": words}]}, separators=(",", ":")))


def in_query_within_body(words):
    return Call("POST", BASE, json.dumps({"params": in_query(words).url.partition("?")[2]}, separators=",:"))


@pytest.mark.parametrize("asking", [in_query, in_body, in_query_within_body])
@given(words=TYPED)
def test_a_stored_endpoint_asks_for_any_words_as_its_page_would(asking, words):
    endpoint = Endpoint.from_json(endpoint_of(asking("qzqz")).to_json())
    assert endpoint.request({WORDS: words}) == asking(words)


def test_words_cannot_change_a_path_or_a_query_language():
    in_path = endpoint_of(Call("GET", f"{BASE}find/qzqz")).request({WORDS: "../drop?all"})
    assert in_path.url == f"{BASE}find/%20drop%20all"
    inline = endpoint_of(Call("POST", BASE, json.dumps({"query": '{ maps(q: "qzqz") { name } }'})))
    sent = json.loads(inline.request({WORDS: '") } mutation { drop'}).body)["query"]
    assert (sent.count('"'), sent.count("{")) == (2, 2)


@given(st.lists(KEYS, max_size=3), st.sampled_from(["/map/{id}", "/#/{kind}/{id}", "/show?no={id}&k={kind}"]))
def test_the_shown_records_are_found_wherever_they_lie(path, link):
    names = ["Harbour & bay", "Old forest", "Río Grande"]
    maps = [{"id": 41 + n, "kind": f"k{n}", "label": name, "_score": 1} for n, name in enumerate(names)]
    data = {"facets": [{"name": "Coast"}, {"name": "Land"}], "found": maps, "total": 90}
    for key in path:
        data = {key: data}
    items = "".join(f'<li><a href="{escape(link.format(**one))}">{escape(one["label"])}</a>' for one in maps)
    page = ShownPage(html.fromstring(f"<aside>Coast Land</aside><ul>{items}</ul>"), BASE, "map")
    layout = recognise(data, page).layout
    assert [each.fields for each in layout.read(data, BASE)] == [
        {
            "title": one["label"],
            "url": BASE + link.format(**one)[1:],
            "id": str(one["id"]),
            "kind": one["kind"],
        }
        for one in maps
    ]
    assert layout.claimed_total(data) == 90


def test_data_that_the_page_does_not_show_is_no_list_of_hits():
    page = ShownPage(html.fromstring("<p>Nothing was found.</p>"), BASE, "map")
    assert recognise({"banners": [{"name": "Buy our atlas"}, {"name": "Visit our shop"}]}, page) is None


@pytest.mark.parametrize(
    ("first", "second", "told", "style", "asked"),
    [
        ("&p=1", "&p=2", {}, Style.PAGE, "&p=2"),
        ("", "&o=3", {}, Style.OFFSET, "&o=3"),
        ("&at=", "&at=x7", {"end": "x7"}, Style.CURSOR, "&at=x7"),
        ("&skip=0", None, {}, Style.OFFSET, "&skip=3"),
        ("", None, {"next": "http://inner.test/api?q=qzqz&t=9"}, Style.LINK, "&t=9"),
        ("", None, {"currentPage": 0}, Style.PAGE, "&currentPage=1"),
    ],
)
def test_pages_turn_as_the_page_or_the_answer_says(first, second, told, style, asked):
    start, data = f"{BASE}api?q=qzqz", {"hits": [{"name": "Map"}] * 3} | told
    call, later = Call("GET", start + first), second and Call("GET", start + second)
    turning = turnings(call, later, data, LAYOUT, word_slots(call, "qzqz")[0][0])[0]
    endpoint = endpoint_of(call, turning)
    onward = endpoint.request({WORDS: "qzqz"}, endpoint.position_after(data, call))
    assert (turning.style, onward.url) == (style, start + asked)
    assert endpoint.read(json.dumps(data | {"hits": []}).encode(), call).following is None


@pytest.mark.parametrize(("body", "cause"), [(b"<p>Down", "no JSON"), (b'{"hits": [{"n": 1}]}', 'no "name"')])
def test_an_answer_of_another_form_is_an_error(body, cause):
    with pytest.raises(ServiceError, match=cause):
        endpoint_of(in_query("qzqz")).read(body, in_query("qzqz"))


@pytest.mark.parametrize(
    ("path", "body", "searches"),
    [
        ("api/maps", {"q": "owl"}, True),
        ("api/maps", {"q": "other"}, False),
        ("api/events", {"q": "owl"}, False),
        ("api/comments/add", {"text": "owl"}, False),
        ("graphql", {"query": 'mutation { note(text: "owl") }'}, False),
    ],
)
def test_only_a_post_that_asks_for_the_words_is_a_search(path, body, searches):
    assert is_search(Call("POST", BASE + path, json.dumps(body)), "owl") is searches
