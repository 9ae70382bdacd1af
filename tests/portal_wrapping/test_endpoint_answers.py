"""Answers of less usual forms, and POSTs that only look like a search."""

import json

import pytest
from lxml import html

from portal_wrapping.boxes import more_buttons, search_buttons
from portal_wrapping.endpoints.calls import Call
from portal_wrapping.endpoints.endpoint import WORDS, Endpoint, word_slots
from portal_wrapping.endpoints.layout import AnswerLayout
from portal_wrapping.endpoints.purpose import is_search, target
from portal_wrapping.endpoints.recognition import ShownPage, recognise
from portal_wrapping.endpoints.services import box_service, endpoint_service
from portal_wrapping.endpoints.turning import turnings

BASE = "http://maps.test/"
LINKS = [f'<a href="/map?no={n}&amp;v=1">{name}</a>' for n, name in enumerate(["Old forest", "Long harbour"])]
TABLE = "<table><thead><tr><th>Map<th>Drawn</thead>" + "".join(f"<tr><td>{link}<td>1850" for link in LINKS)
PAGE = ShownPage(html.fromstring(TABLE), BASE, "map")
ROWS = {"rows": [[link, 1850] for link in LINKS], "recordsTotal": 400, "recordsFiltered": 30}


def test_a_row_of_cells_is_a_record_with_the_link_in_its_cell():
    fields = recognise(ROWS, PAGE).layout.read(ROWS, BASE)[1].fields
    assert fields == {"title": "Long harbour", "url": f"{BASE}map?no=1&v=1", "drawn": "1850"}


@pytest.mark.parametrize(
    ("title", "shown"),
    [
        ("Annual report of the harbour commissioners to the town, {}", 99),
        ("{} " + "on the harbour " * 9, 60),
    ],
    ids=["alike but for their ends", "cut short"],
)
def test_long_titles_are_told_apart(title, shown):
    data = [{"id": year * 7, "title": title.format(year)} for year in range(1850, 1854)]
    links = "".join(f'<p><a href="/r/{one["id"]}">{one["title"][:shown]}</a>' for one in data)
    found = recognise(data, ShownPage(html.fromstring(links), BASE, "harbour")).layout.read(data, BASE)
    assert [(one.fields["title"], one.fields["url"]) for one in found] == [
        (one["title"].strip(), f"{BASE}r/{one['id']}") for one in data
    ]


def test_the_size_of_the_database_is_not_the_number_of_hits():
    empty = ROWS | {"rows": [], "recordsFiltered": 0}
    assert recognise(ROWS, PAGE, empty).layout.claimed_total(ROWS) == 30


def test_a_record_without_a_title_is_kept():
    found = AnswerLayout((), ("name",), key=("id",)).read([{"name": "Map", "id": 1}, {"id": 2}], BASE)
    assert [each.fields["title"] for each in found] == ["Map", "2"]


@pytest.mark.parametrize(
    ("path", "body", "searches"),
    [
        ("api/maps", {"q": "title:a*"}, True),
        ("index/_msearch", {}, True),
        ("api/likes", {"item": "map"}, False),
        ("api/research", {}, False),
        ("api/saved-search", {"q": "a"}, False),
        ("api/recent_searches", {"q": "a"}, False),
        ("graphql", {"operationName": "UpdateSearch", "variables": {"q": "a"}}, False),
    ],
)
def test_a_short_word_does_not_make_each_post_a_search(path, body, searches):
    assert is_search(Call("POST", BASE + path, json.dumps(body)), "a") is searches


def test_a_target_is_the_same_for_any_words():
    one, other = (target(Call("POST", f"{BASE}api/{word}?q={word}"), word) for word in ("a", "owl"))
    assert one == other


@pytest.mark.parametrize(
    ("window", "is_observed"), [("_start={}&_end={}", False), ("range=%5B{}%2C{}%5D", True)]
)
def test_the_end_of_a_page_moves_with_its_start(window, is_observed):
    first, second = (Call("GET", f"{BASE}api?q=qz&{window.format(at, at + 2)}") for at in (0, 2))
    slots, layout = word_slots(first, "qz"), AnswerLayout(("rows",), ("name",))
    turning = turnings(first, second if is_observed else None, ROWS, layout, slots[0][0])[0]
    assert Endpoint(first, slots, layout, BASE, "map", turning).request({WORDS: "qz"}, 2) == second


def test_a_menu_of_page_sizes_is_no_filter():
    call = Call("GET", f"{BASE}api?q=qz&length=10&kind=10")
    endpoint = Endpoint(call, word_slots(call, "qz"), AnswerLayout((), ("name",)), BASE, "map")
    page = html.fromstring("".join(f'<select name="{one}"><option>10</select>' for one in ("length", "kind")))
    service = endpoint_service(box_service("box", BASE), endpoint, page)
    assert [each.name for each in service.inputs] == ["query", "kind"]


def test_a_menu_called_more_does_not_lengthen_the_list():
    page = html.fromstring('<p><button>Load more</button><button aria-expanded="false">More</button></p>')
    assert [each.text for each in more_buttons(page)] == ["Load more"]


def test_a_button_that_clears_the_search_does_not_run_it():
    page = html.fromstring("<p><button>Clear search</button><button>Search</button></p>")
    assert [each.text for each in search_buttons(page)] == ["Search"]
