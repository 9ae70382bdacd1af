"""Search boxes that need JavaScript, tried in a real Chromium and compared with the site's own data."""

import json
from urllib.parse import parse_qsl, urlsplit

import pytest

from bingo.errors import BingoError
from bingo.portals import registry
from bingo.store.portals.portals import PortalState
from portal_wrapping.service import Kind
from tests.fetching import needs_chromium
from tests.servers import Answer

pytestmark = needs_chromium

PLACES = ["harbour", "forest", "valley", "island", "market"]
MAPS = [
    {"id": 100 + n, "name": f"Map of the {PLACES[n % 5]} in sheet {n}", "drawn": 1850 + n} for n in range(35)
]
PAGE = """<title>Maps</title><h1>Maps</h1><input id="box" placeholder="Search maps"><ul id="list"></ul>
<button id="more" hidden>Load more</button><script>
const json = async (url, body) => (await fetch(url, body && {
  method: "POST", headers: {"Content-Type": "application/json"}, body: JSON.stringify(body)})).json();
let next;
async function load() {
  const found = await %s;
  list.innerHTML += found.maps.map((map) =>
    `<li><a href="/map/${map.id}">${map.name}</a> <span class="year">${map.drawn}</span>`).join("");
  more.hidden = !(next = found.next);
}
box.onchange = () => { list.innerHTML = next = ""; load() };
more.onclick = load;
</script>"""
BY_GET = "json(`/api?q=${box.value}&after=${next}`)"
BY_POST = 'json("/api", {q: box.value, after: next})'
BY_GRAPHQL = (
    'json("/api", {query: "query($q: String, $after: String) { maps(q: $q, after: $after) { name } }", '
    "variables: {q: box.value, after: next}})"
)
IN_THE_PAGE = """json("/index.json").then((all) => {
    const found = all.filter((map) => map.name.includes(box.value)), end = list.children.length + 4;
    return {maps: found.slice(end - 4, end), next: end < found.length} })"""


class MapShop:
    def __init__(self, asking):
        self.asking, self.words, self.maps = asking, "q", list(MAPS)

    def __call__(self, hit):
        address = urlsplit(hit.target)
        if address.path == "/api":
            asked = json.loads(hit.body) if hit.body else dict(parse_qsl(address.query))
            return self.json(self.search(asked.get("variables", asked)))
        pages = {"/": PAGE % self.asking, "/index.json": self.json(self.maps)}
        return pages.get(address.path, Answer("Not found", 404))

    def search(self, asked):
        found = [each for each in self.maps if asked.get(self.words, "").lower() in each["name"].lower()]
        start = int(asked.get("after") or "0", 16)
        return {"maps": found[start : start + 10], "next": hex(start + 10) if found[start + 10 :] else None}

    def json(self, value):
        return Answer(json.dumps(value), content_type="application/json")


def stored(records):
    return {(urlsplit(each.url).path, title, each.values["drawn"]) for title, each in records.items()}


def offered(maps):
    return {(f"/map/{each['id']}", each["name"], each["drawn"]) for each in maps}


def test_an_endpoint_is_harvested_without_its_page_and_learned_again_when_it_changes(serve, jobs_for):
    site = serve({"*": (shop := MapShop(BY_GET))})
    jobs = jobs_for(site)
    jobs.add(site.url("/"))
    site.hits.clear()
    first = jobs.harvest()
    assert stored(first) == offered(MAPS) and {urlsplit(each).path for each in site.requested} == {"/api"}
    shop.words, shop.asking = "text", BY_GET.replace("?q=", "?text=")
    shop.maps.append({"id": 7, "name": "Map of the moon", "drawn": 1969})
    second = jobs.harvest(refresh=True)
    assert stored(second) == offered(shop.maps) and "text=" in site.requested[-1]
    assert all(second[title].id == first[title].id for title in first)


def test_a_search_by_post_is_sent_only_once_it_is_approved(serve, jobs_for):
    site = serve({"*": MapShop(BY_POST)})
    jobs = jobs_for(site)
    jobs.add(site.url("/"))
    assert registry.state(jobs.project, jobs.portal) is PortalState.CANDIDATE
    assert {hit.method for hit in site.hits} == {"GET"}
    registry.review(jobs.project, jobs.portal, PortalState.APPROVED)
    assert stored(jobs.harvest()) == offered(MAPS)


def test_a_graphql_query_is_paged_by_its_cursor(serve, jobs_for):
    site = serve({"*": MapShop(BY_GRAPHQL)})
    jobs = jobs_for(site, approve="search")
    jobs.add(site.url("/"))
    assert stored(jobs.harvest()) == offered(MAPS)


def test_a_search_within_the_page_is_driven_to_the_end_of_its_list(serve, jobs_for):
    site = serve({"*": MapShop(IN_THE_PAGE)})
    jobs = jobs_for(site)
    jobs.add(site.url("/"))
    found = jobs.query(query="forest")
    assert jobs.portal.service.kind is Kind.DRIVEN
    assert [each.fields["title"] for each in found] == [each["name"] for each in MAPS[1::5]]


def test_a_box_that_cannot_be_used_says_why(serve, jobs_for, monkeypatch):
    monkeypatch.setattr("bingo.portals.scripted.learning.MAX_PROBES", 1)
    site = serve({"*": MapShop("{maps: []}")})
    jobs = jobs_for(site)
    with pytest.raises(BingoError, match="its search box shows no results for 'the'"):
        jobs.add(site.url("/"))
    assert "shows no results" in jobs.portal.problem


def test_without_a_browser_a_box_says_so(serve, jobs_for):
    site = serve({"*": MapShop(BY_GET)})
    with pytest.raises(BingoError, match=r"needs a browser: crawl\.render is"):
        jobs_for(site, render="never").add(site.url("/"))
