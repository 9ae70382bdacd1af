"""What a search box must not send, publish or lose."""

import json
from dataclasses import replace
from urllib.parse import parse_qsl, urlsplit

import pytest
from lxml import etree

from bingo.errors import BingoError
from bingo.fetch.errors import FetchError
from bingo.portals import registry, reports
from bingo.portals.offers import FormOffer
from bingo.portals.scripted.session import session_for
from portal_wrapping.endpoints.calls import Call
from portal_wrapping.endpoints.endpoint import Endpoint, word_slots
from portal_wrapping.endpoints.layout import AnswerLayout
from portal_wrapping.endpoints.services import box_service, endpoint_service
from portal_wrapping.endpoints.turning import Style, Turning
from portal_wrapping.forms import FormVerdict, Purpose
from portal_wrapping.service import Kind
from portal_wrapping.submission import Submission
from tests.fetching import needs_chromium
from tests.servers import Answer

KEY, TOKEN, OWN = "k3y" * 8, "t0ken" * 60, "0wn" * 8


@pytest.fixture(autouse=True)
def pages_react_at_once(monkeypatch):
    monkeypatch.setattr("bingo.fetch.browser.tab._PATIENCE_FOR_A_CHANGE", 0)


def data(value):
    return Answer(json.dumps(value), content_type="application/json")


def register(jobs, service):
    registry.register(jobs.project, [FormOffer(service, FormVerdict(Purpose.SEARCH, ""), service.page)])


def keyed_search(hit):
    asked = dict(parse_qsl(urlsplit(hit.target).query))
    if asked.get("api_key") != KEY:
        return Answer(status=401)
    page = int(asked.get("page", 1))
    record = {"name": f"Map {page}", "id": page, "scan": f"/scan?t={TOKEN}", "edit_token": OWN}
    return data({"hits": [record], "next": page == 1 and f"?q=map&api_key={KEY}&page=2"})


@pytest.fixture
def learned(serve, jobs_for):
    def learn(**changes):
        site = serve({"*": keyed_search, "/robots.txt": ""})
        call = Call("GET", site.url(f"/api?q=qz&api_key={KEY}"), "", (("Authorization", f"Bearer {TOKEN}"),))
        layout = AnswerLayout(("hits",), ("name",), ("/map/", ("path", ("id",)), f"?api_key={KEY}"))
        turning = Turning(Style.LINK, source=("next",))
        endpoint = Endpoint(call, word_slots(call, "qz"), layout, site.url("/"), "map", turning, **changes)
        service = endpoint_service(box_service("box", site.url("/")), endpoint, etree.Element("html"))
        register(jobs := jobs_for(site), service)
        return jobs

    return learn


def test_keys_go_to_the_endpoint_and_into_no_record(learned):
    (jobs := learned()).query(pages=2, query="map")
    records = list(reports.all_records(jobs.project))
    assert sorted(each.url.split("/", 3)[3] for each in records) == ["map/1", "map/2"]
    published = repr((records, reports.web_service(jobs.portal)))
    assert not any(secret in published for secret in (KEY, TOKEN, OWN, "/api"))


def test_an_endpoint_that_was_learned_with_a_login_gives_private_records(learned):
    assert (jobs := learned(scope="members.test")).query(query="map")
    assert not list(reports.all_records(jobs.project))


BOX = """<title>Maps</title><nav><input id="box" placeholder="Search"><p id="list"></p></nav><script>
box.oninput = async () => {
  fetch("/api/last", {method: "POST", body: JSON.stringify({q: box.value})}).catch(() => {});
  const found = await (await fetch(`/api?q=${box.value}`)).json();
  list.innerHTML = found.map((map) => `<a href="/map/${map.id}">${map.name}</a>`).join(" ");
}</script>"""


def plain_search(hit):
    return data([{"id": n, "name": f"Map of the coast {n}"} for n in range(10) if "q=the" in hit.target])


@needs_chromium
def test_an_approved_search_that_works_by_get_sends_no_post(serve, jobs_for):
    site = serve({"/": BOX, "/robots.txt": "", "*": plain_search})
    [portal] = jobs_for(site, approve="search").add(site.url("/"))
    assert portal.service.kind is Kind.JSON and {hit.method for hit in site.hits} == {"GET"}


@needs_chromium
def test_a_box_whose_request_is_refused_names_it(serve, jobs_for, monkeypatch):
    monkeypatch.setattr("bingo.portals.scripted.learning.MAX_PROBES", 0)
    site = serve({"/": BOX.replace("last", "log"), "/robots.txt": "User-agent: *\nDisallow: /api"})
    with pytest.raises(BingoError, match=r"asks for .*/api, and robots\.txt"):
        jobs_for(site).add(site.url("/"))


def driven(site):
    protocol = json.dumps({"enter": False, "targets": []})
    return replace(box_service("box", site.url("/")), kind=Kind.DRIVEN, protocol=protocol)


PAGED = """<nav><input id="box" placeholder="Search"><p id="list"></p></nav>
<button id="on">Next</button><script>let page = 0;
box.oninput = on.onclick = async () => { list.innerHTML = await (await fetch(`/${++page}`)).text() }
</script>"""


@needs_chromium
def test_a_driven_list_is_read_ahead_and_a_failed_page_is_no_empty_one(serve, jobs_for, monkeypatch):
    monkeypatch.setattr("bingo.portals.scripted.session.MAX_EXPANSIONS", 0)
    site = serve({"/": PAGED, "/1": "One", "/2": "Two", "/3": "Three", "/4": Answer("Down", 501)})
    register(jobs := jobs_for(site), driven(site))

    async def read(fetcher):
        session = session_for(jobs.project, fetcher, jobs.portal)
        for number, text in (("2", "Two"), ("3", "Three")):
            page = await session.ask((("query", "map"),), Submission("GET", "", position=number))
            assert text in page.html and "<nav" not in page.html
        assert site.requested.count("/") == 1
        with pytest.raises(FetchError, match="needs /4, and the server answered 501"):
            await session.ask((("query", "map"),), Submission("GET", "", position="4"))

    jobs.run(read)


SCROLLED = """<input id="box" placeholder="Search"><div id="list"></div><script>
box.oninput = () => { list.innerHTML = '<a href="#/one">One</a>' };
list.onscroll = () => { list.innerHTML = '<a href="#/one">One</a> <a href="#/two">Two</a>' }</script>"""


@needs_chromium
def test_a_list_without_its_style_sheet_is_scrolled_and_its_routes_are_links(serve, jobs_for):
    site = serve({"/": SCROLLED})
    register(jobs := jobs_for(site), driven(site))
    page = jobs.run(lambda fetcher: session_for(jobs.project, fetcher, jobs.portal).ask((("query", "map"),)))
    assert page.tree.xpath("//a/@href") == [site.url("/#/one"), site.url("/#/two")]
