"""The public pages of one served project, which is crawled while the server runs."""

import contextlib
import random
import re
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from types import SimpleNamespace
from urllib.parse import quote

import pytest
from lxml import etree, html
from markupsafe import escape
from playwright.sync_api import expect

from bingo import settings
from bingo.project import Project
from bingo.store.crawl import frontier
from bingo.store.search import changes
from bingo.store.site import feedback
from tests import servers, webs
from tests.bingo.portals.catalogue import Catalogue, configure
from tests.browser import client, serving
from tests.commands import Running
from tests.waiting import wait_for

SCRIPT = "<script>alert(1)</script><img src=x onerror=alert(2)>\"'"
ATOM = {"a": "http://www.w3.org/2005/Atom"}
SITE = {"title": "Owls & <b>more</b>", "imprint": f"Published by\n{SCRIPT}", "logo": "logo.svg"}


class HostileCatalogue(Catalogue):
    def _form(self, extra=""):
        form = super()._form(extra).replace("<b>Year</b>", f"<b>Year {escape(SCRIPT)}</b>")
        return form.replace("</select>", f'<option value="x">{escape(SCRIPT)}</select>')


def magazine():
    dice = random.Random(0)
    texts = {f"/owl/{n}": webs.prose(dice, "owls") + " snowy" * (n < 3) for n in range(14)}
    pages = {path: webs.html(f"Owl {path[5:]}", text, [("/owl/0", "owl")]) for path, text in texts.items()}
    pages["/"] = webs.html("Contents", "", [(path, "owl") for path in pages])
    pages["*"] = webs.html(escape(SCRIPT), f"hostile {escape(SCRIPT)} \x0b\x01 {webs.prose(dice, 'owls')}")
    return pages | {"/robots.txt": servers.Answer(status=404)}


def write_project(folder, paper, library):
    topics, start = {"Birds/Owls": "owls", "Kind/Baking": "bread"}, [paper.url("/"), library.url("/")]
    configure(folder, [paper, library], topics, start, {"hierarchies": ["Kind"]})
    with settings.edit(folder) as document:
        document["site"] = SITE | {"feedback_per_minute": 100, "publish_files": True}
        document["topic"][0]["examples"].append(paper.url(f"/{quote(SCRIPT)}"))
    (folder / "logo.svg").write_text(
        '<svg xmlns="http://www.w3.org/2000/svg"><script>alert(3)</script></svg>'
    )


def totals_around_a_crawl(folder, http):
    def total():
        return http.get("/api/search?q=owl").raise_for_status().json()["total"]

    yield total()
    with Running(folder, "crawl") as crawl:
        while crawl.process.is_alive():
            yield total()
            crawl.process.join(0.3)
        crawl.end()
    yield total()


@pytest.fixture(scope="module")
def site(tmp_path_factory, start_site):
    folder = tmp_path_factory.mktemp("site")
    catalogue = HostileCatalogue({"owls": 6, "bread": 6}, fielded=True)
    catalogue.books[1].title, catalogue.books[1].author = f"hostile {SCRIPT}", escape(SCRIPT)
    with servers.serve(magazine()) as paper, servers.serve(catalogue.pages) as library:
        write_project(folder, paper, library)
        url = start_site(folder)
        with client(url) as http:
            yield SimpleNamespace(
                folder=folder,
                url=url,
                http=http,
                paper=paper,
                library=library,
                catalogue=catalogue,
                empty=http.get("/").text,
                totals=list(totals_around_a_crawl(folder, http)),
                store=Project(folder).store,
            )


@contextlib.contextmanager
def site_settings(site, **values):
    before = (site.folder / "bingo.toml").read_text()
    with settings.edit(site.folder) as document:
        document["site"].update(values)
    try:
        yield
    finally:
        (site.folder / "bingo.toml").write_text(before)


def queued(site):
    """Empties the queue."""
    with site.store.transaction() as db:
        items = feedback.list_open(db)
        feedback.settle(db, [item.id for item in items], feedback.FeedbackState.DISMISSED)
    return [item.remark for item in items]


def hits(site, **parameters):
    return site.http.get("/api/search", params=parameters).raise_for_status().json()["hits"]


def test_search_answers_before_and_during_a_crawl_and_beside_a_writer(site):
    assert "The directory is still empty" in site.empty
    assert site.totals[0] == 0 < site.totals[-1]
    with site.store.transaction() as db:
        changes.note(db, [1])
        assert len(hits(site, q="snowy")) == 3


def test_a_reader_browses_searches_refines_and_gives_feedback(site, page):
    titles = page.locator("#hits h3")
    page.goto(site.url)
    count = page.locator("li.counted span").first.inner_text()
    page.get_by_role("link", name="Owls", exact=True).click()
    expect(page.get_by_role("heading", name=f"{count} results")).to_be_visible()
    first = titles.all_inner_texts()
    page.get_by_role("link", name="Next").click()
    expect(page.get_by_text("Page 2 of")).to_be_visible()
    assert not set(first) & set(titles.all_inner_texts())

    page.get_by_label("Search words").fill("snowy")
    page.keyboard.press("Enter")
    expect(titles).to_have_count(3)
    expect(page.locator("mark")).to_have_text(["snowy"] * 3)
    page.get_by_label("Search within these results").fill('-"Owl 1"')
    page.get_by_role("button", name="Refine").click()
    expect(titles).to_have_count(2)
    page.get_by_label("Search within these results").fill("-2")
    page.keyboard.press("Enter")
    expect(titles).to_have_text(["Owl 0"])

    page.get_by_text("Related and feedback").click()
    page.get_by_role("button", name="Not useful").click()
    expect(page.get_by_role("status")).to_contain_text("Thank you")
    expect(titles).to_have_text(["Owl 0"])
    page.get_by_text("Related and feedback").click()
    page.get_by_role("link", name="report a wrong topic").click()
    page.get_by_label("It belongs in").select_option("Kind/Baking")
    page.get_by_role("button", name="Report").click()
    expect(page.get_by_role("status")).to_be_visible()
    page.get_by_role("link", name="Pages that link here").click()
    expect(page.get_by_role("link", name="Linking to: Owl 0")).to_be_visible()
    expect(titles).to_have_count(10)
    assert "Owl 0" not in titles.all_inner_texts()

    page.get_by_role("link", name="Deutsch").click()
    page.get_by_role("link", name="Vorschlag").click()
    page.get_by_label("Adresse").fill("ftp://example.org/")
    page.get_by_role("button", name="Quelle vorschlagen").click()
    expect(page.get_by_role("alert")).to_contain_text("Geben Sie eine ganze Adresse an")
    page.get_by_label("Adresse").fill(site.paper.url("/suggested"))
    page.get_by_role("button", name="Quelle vorschlagen").click()
    expect(page.get_by_role("status")).to_contain_text("Vielen Dank")
    owl = site.paper.url("/owl/0")
    assert [(each.kind, each.url, each.topic, each.better_topic) for each in queued(site)] == [
        ("useless", owl, None, None),
        ("wrong-topic", owl, "Birds/Owls", "Kind/Baking"),
        ("source", site.paper.url("/suggested"), None, None),
    ]


def test_the_form_with_fields_asks_the_portals_only_with_the_switch(site, page):
    site.catalogue.add("owls")
    book, asked = site.catalogue.books[-1], len(site.catalogue.asked)
    with site_settings(site, live_search=True):
        page.goto(f"{site.url}/advanced")
        page.get_by_label("Author", exact=True).fill(book.author)
        page.get_by_label("Order").select_option("mix")
        page.get_by_role("button", name="Search").click()
        expect(page.locator(".chip")).to_contain_text(book.author)
        assert len(site.catalogue.asked) == asked
        page.get_by_role("link", name="Edit this search").click()
        page.get_by_label("Ask the portals too").check()
        page.get_by_role("button", name="Search").click()
        expect(page.locator("#live h3").last).to_have_text(book.title)
        expect(page.locator("#live")).to_contain_text("From the portal catalogue")
    assert site.catalogue.asked[asked]["a"] == book.author


def test_a_reader_types_slips_and_narrows_by_facets(site, page):
    box, titles = page.get_by_role("combobox", name="Search words"), page.locator("#hits h3")
    page.goto(f"{site.url}/search?topic=Birds")
    page.get_by_label("Order", exact=True).select_option("modified")
    page.get_by_role("button", name="Apply").click()
    page.wait_for_url("**rank=modified*")
    page.go_back()
    expect(page.get_by_label("Order", exact=True)).to_have_value("")
    page.go_forward()
    box.fill("sno")
    expect(page.get_by_role("listbox").get_by_role("option")).to_have_text(["snowy"])
    box.press("ArrowDown")
    box.press("Enter")
    expect(titles).to_have_count(3)
    expect(page.get_by_label("Order", exact=True)).to_have_value("modified")

    page.goto(f"{site.url}/search?q=snwoy+hostile")
    expect(page.locator(".corrected")).to_contain_text("Showing results for snowy hostile")
    expect(page.locator(".missing").first).to_contain_text("Without:")
    page.get_by_role("navigation", name="Host").get_by_role("link", name=site.paper.host).click()
    expect(page.get_by_role("link", name=f"Remove: {site.paper.host}")).to_be_visible()
    page.get_by_role("link", name="snwoy hostile").click()
    expect(page.locator(".missing s").first).to_have_text("snwoy")

    page.get_by_text("Type, source, host and date").click()
    page.get_by_label("Modified since").fill("2020-01-01")
    page.get_by_label("Modified until").fill("2019-01-01")
    page.get_by_role("button", name="Apply").click()
    expect(page.get_by_role("alert")).to_have_text("The period ends before it begins.")
    page.get_by_label("Modified until").fill("2999-01-01")
    page.get_by_role("button", name="Apply").click()
    expect(page.locator(".chip")).to_have_count(3)
    expect(page.locator("#hits time").first).to_contain_text("Modified")


def test_live_hits_outlast_filters_and_ratings_and_another_site_only_offers_them(site, page, serve):
    page.set_extra_http_headers({"X-Forwarded-For": "192.0.2.9"})
    for _ in range(20):
        site.catalogue.add("owls")
    theirs = serve({"*": f'<a href="{site.url}/search?q=owl&live=1">Owls</a>'})
    asked, live = len(site.catalogue.asked), page.locator("#live h3")
    with site_settings(site, live_search=True):
        page.goto(theirs.url("/"))
        page.get_by_role("link").click()
        expect(page.locator("#hits h3")).to_have_count(10)
        assert len(site.catalogue.asked) == asked
        page.get_by_role("button", name="Ask the portals").click()
        expect(page.locator("#live")).to_contain_text("The portal catalogue has")
        page.get_by_role("link", name="Ask the portals for more").click()
        page.wait_for_url("**live_pages=2*")
        asked = len(site.catalogue.asked)
        page.get_by_role("link", name="Next").click()
        page.get_by_text("Related and feedback").first.click()
        page.get_by_role("button", name="Useful", exact=True).first.dblclick()
        expect(page.get_by_role("status")).to_contain_text("Thank you")
        expect(live.first).to_be_visible()
        page.get_by_role("navigation", name="Host").get_by_role("link", name=site.paper.host).click()
        expect(page.locator("#live")).to_contain_text("of their hits do not fit your filters")
        assert (live.count(), len(site.catalogue.asked), len(queued(site))) == (0, asked, 1)


def test_counts_of_only_the_first_results_say_so(site):
    few = {"bingo.search.engine.DEPTH": 5, "bingo.search.engine._COUNTED_OF_MANY": 3}
    with serving(site.folder, patched=few) as url, client(url) as http:
        shown = html.fromstring(http.get("/search?q=owl").text)
        assert http.get("/api/search?q=owl").json()["facets"]["counted"] == 3
    assert "The counts are of the first 3 results." in shown.text_content()
    topics = [" ".join(each.text_content().split()) for each in shown.xpath("//nav[h2='Topics']//li")]
    assert topics == ["Birds 3+", "Owls 3+", "Kind", "Baking"]


def test_without_live_search_the_form_offers_only_fields_that_documents_have(site):
    def offered():
        return set(html.fromstring(site.http.get("/advanced").text).xpath("//@name[starts-with(., 'f.')]"))

    with site_settings(site, live_search=True):
        assert {"f.author", "f.subject"} <= offered()
    assert {"f.author", "f.subject"} & offered() == {"f.author"}
    shown = site.http.get("/search?q=author%3DNobody&field=-author%3DAusten").text
    assert "No document fits these filters" in shown and "author ≠ Austen" in shown


def test_a_refused_form_comes_back_translated_and_filled(site):
    [hit, *_], german = hits(site, q="snowy"), {"Accept": "text/html", "Accept-Language": "fr, de-AT;q=0.8"}
    for sent in ({"kind": "wrong-topic", "document": hit["id"]}, {"kind": "topic", "topic": "Terns"}):
        refused = site.http.post("/feedback", data=sent | {"comment": "ä" * 2001}, headers=german)
        assert "Der Text hat 2001 Zeichen" in refused.text and "ä" * 2001 in refused.text
        assert site.http.post("/feedback", data=sent | {"comment": "a\r\n" * 1000}).status_code == 303
    assert len(queued(site)) == 2
    assert site.http.get(f"/documents/{hit['id']}).").headers["Location"] == f"/documents/{hit['id']}"
    assert site.http.get("/feedback").headers["Location"] == "/suggest"
    assert "nicht im Verzeichnis" in site.http.get("/documents/owl", headers=german).text
    [record, *_] = hits(site, source="example")
    assert "No page of the directory links" in site.http.get(f"/search?linking_to={record['id']}").text


def test_script_in_crawled_and_typed_text_stays_text(site, page):
    """The policy would stop a script that slipped through, so the markup is checked as well."""
    found = hits(site, q="hostile") + hits(site, q="hostile", type="record")
    assert {each["kind"] for each in found} == {"page", "record"}
    typed = quote(SCRIPT)
    paths = [f"/documents/{each['id']}" for each in found] + ["/imprint", "/advanced", f"/advanced?q={typed}"]
    paths += [f"/search?{name}={typed}" for name in ("q", "within", "topic", "rank", "since", "host", "f.a")]
    for path in [*paths, "/search?q=hostile", "/search?type=record&q=hostile"]:
        with site_settings(site, live_search=True) if path == "/advanced" else contextlib.nullcontext():
            response = page.goto(site.url + path)
        assert "default-src 'none'" in response.headers["content-security-policy"]
        assert "alert(1)" in page.content(), path
        assert (
            page.locator(
                "script:not([src^='/static/']), [onerror], b, a[href^=javascript], a[href^=file]"
            ).count()
            == 0
        ), path
    page.goto(f"{site.url}/logo")


def test_an_example_file_leads_to_its_own_page(site):
    shown = html.fromstring(site.http.get("/search?source=example").text)
    links = shown.xpath("//li/h3/a/@href")
    assert {link.rpartition("/")[0] for link in links if not link.startswith("http:")} == {"/documents"}


def test_the_feed_and_the_description_lead_to_the_same_hits(site):
    description = etree.fromstring(site.http.get("/opensearch.xml").content)
    template = description.find("{*}Url[@type='application/atom+xml']").get("template")
    feed = etree.fromstring(site.http.get(template.format(searchTerms="hostile")).content)
    newest = hits(site, q="hostile", rank="new")
    assert feed.xpath("a:entry/a:title/text()", namespaces=ATOM) == [each["title"] for each in newest] != []
    assert feed.xpath("a:entry/a:link/@href", namespaces=ATOM) == [each["url"] for each in newest]
    baking = etree.fromstring(site.http.get("/feed?topic=Kind/Baking").content)
    assert set(baking.xpath("a:entry/a:category/@term", namespaces=ATOM)) == {"Kind/Baking"}
    assert site.http.head("/feed?q=owl%00%01").status_code == 200


def test_the_api_reads_what_its_description_promises(site):
    http, [hit, *_] = site.http, hits(site, q="snowy")
    described = http.get("/openapi.json").json()
    assert hit.keys() == described["components"]["schemas"]["HitRow"]["properties"].keys()
    errors = [
        answer
        for path in described["paths"].values()
        for call in path.values()
        for code, answer in call["responses"].items()
        if code >= "400"
    ]
    assert all(re.search("ErrorResponse|text/xml", str(answer)) for answer in errors)
    assert set(described["paths"]["/api/search"]["get"]["responses"]) == set(
        "200 400 403 422 429 503".split()
    )
    assert http.get("/api/search?q=snowy").json()["facets"]["type"] == {"html": 3}
    assert "kind" in str(described["paths"]["/api/feedback"]["post"]["requestBody"])
    assert "snowy" in http.get(f"/api/documents/{hit['id']}").json()["text"]
    assert hit["id"] in {each["document_id"] for each in http.get("/api/changes").json()}
    counts = {each["path"]: each["documents"] for each in http.get("/api/topics").json()}
    assert counts["Birds"] == http.get("/api/search?topic=Birds").json()["total"]
    assert "Owls" in http.get("/api/fields").json()["subject"]


def test_the_documented_page_reads_the_api_from_a_named_origin_only(site, page, serve):
    manual = (Path(__file__).parents[3] / "docs" / "api.md").read_text("utf-8")
    [example] = re.findall(r"```html\n(.*?)```", manual, re.DOTALL)
    theirs = serve({"*": example.replace("http://127.0.0.1:8000", site.url)})
    rate = """url => fetch(url, {method: "POST", headers: {"Content-Type": "application/json"},
        body: '{"kind": "topic", "topic": "Gulls"}'}).then(answer => answer.status, () => "blocked")"""
    with site_settings(site, origins=[theirs.url("/")]):
        page.goto(theirs.url("/?q=snowy"))
        expect(page.get_by_role("link")).to_have_text([each["title"] for each in hits(site, q="snowy")])
        assert page.evaluate(rate, f"{site.url}/api/feedback") == 201
        for path, origin in [("/api/topics", "http://other.test"), ("/admin/login", theirs.url(""))]:
            assert (
                "Access-Control-Allow-Origin" not in site.http.get(path, headers={"Origin": origin}).headers
            )
    assert page.evaluate(rate, f"{site.url}/api/feedback") == "blocked"
    assert [each.topic for each in queued(site)] == ["Gulls"]


@pytest.mark.parametrize(
    ("target", "status", "cause"),
    [
        ("/api/search?q=the", 400, "nothing to search for"),
        ("/api/search?q=owl&limit=101", 422, "limit"),
        ("/api/search?query=owl", 422, "query"),
        ("/api/search?field=author", 422, "genre=horror"),
        ("/api/search?q=owl&live=true", 403, "site.live_search is off"),
        ("/api/documents/99999999999999999999", 404, "not in the directory"),
        ("/search?q=owl&page=0", 400, "is no value for"),
        ("/search?q=owl&page=9", 200, "The results end before this page"),
        ("/search?q=owl&live=1", 403, "site.live_search is off"),
        ("/search?topic=Cats&lang=de", 400, "Das Thema „Cats“ gibt es nicht"),
        ("/search?similar_to=0", 400, "not in the directory"),
    ],
)
def test_a_wrong_request_is_told_the_cause(site, target, status, cause):
    with client(site.url) as http:
        answer = http.get(target)
    assert (answer.status_code, cause in answer.text) == (status, True)


def test_feedback_only_joins_the_queue_and_has_its_limits(site):
    def post(sent, **headers):
        return site.http.post("/api/feedback", json=sent, headers=headers).status_code

    def crawl_state():
        with site.store.transaction() as db:
            return frontier.count_by_state(db), changes.latest(db)

    before, source = crawl_state(), {"kind": "source", "url": site.paper.url("/suggested")}
    assert post(source, Origin="http://other.test") == post(source, **{"Sec-Fetch-Site": "same-site"}) == 403
    assert post(source | {"url": "javascript:alert(1)"}) == post({"kind": "useful"}) == 400
    assert post({"kind": "useful", "document": "1"}) == 404
    assert (post(source | {"comment": "x" * 2001}), post(source | {"comment": "x" * 50_000})) == (422, 413)
    with site_settings(site, feedback_per_minute=3):
        assert [post(source, **{"X-Forwarded-For": "192.0.2.1"}) for _ in range(4)] == [201, 201, 201, 429]
        assert post({"kind": "topic", "topic": "Birds / Gulls"}, **{"X-Forwarded-For": "192.0.2.2"}) == 201
    assert [each.topic for each in queued(site)] == [None, "Birds/Gulls"]
    assert crawl_state() == before
    assert "/suggested" not in site.paper.requested


def test_portals_are_asked_only_as_the_settings_allow(site):
    def search(**headers):
        return site.http.get("/api/search?q=yeast&live=1", headers={"X-Forwarded-For": "192.0.2.3"} | headers)

    def call():
        headers = {"Content-Type": "text/xml", "X-Forwarded-For": "192.0.2.3"}
        return site.http.post("/services/catalogue", content="<x/>", headers=headers).status_code

    requests, queries = len(site.library.hits), len(site.catalogue.asked)
    assert search().status_code == call() == 403
    with site_settings(site, live_search=True, live_per_minute=2):
        assert search(**{"Sec-Fetch-Site": "cross-site"}).status_code == 403
        with settings.edit(site.folder) as document:
            document["portals"]["approve"] = "none"
        assert search().json()["asked_portals"] == []
        assert len(site.library.hits) == requests
    with site_settings(site, live_search=True, live_per_minute=2):
        assert search().json()["asked_portals"] == ["catalogue"]
        assert search().status_code == call() == 429
    assert len(site.catalogue.asked) == queries + 1


def test_a_live_search_has_the_present_settings_and_holds_up_no_reader(site):
    def search():
        with client(site.url) as http:
            return http.get("/api/search?q=flour&live=1", headers={"X-Forwarded-For": "192.0.2.4"}).json()

    with site_settings(site, live_search=True), ThreadPoolExecutor() as pool:
        with settings.edit(site.folder) as document:
            document["host"] = [
                {"name": site.library.url(""), "headers": {"X-Team": "owls"}, "publish": True}
            ]
        assert hits(site, q="snowy")  # publishing the host takes a write
        with site.store.transaction() as writer:  # for which the live search must wait
            changes.note(writer, [1])
            asked, live = len(site.catalogue.asked), pool.submit(search)
            wait_for(lambda: len(site.catalogue.asked) > asked or live.done())
            assert [len(hits(site, q="snowy")) for _ in range(5)] == [3] * 5
            assert not live.done()
        assert live.result()["failed_portals"] == {}
    assert site.library.hits[-1].headers["X-Team"] == "owls"


def test_under_a_prefix_every_address_keeps_it(site):
    public, [hit, *_] = {"Host": "example.org"}, hits(site, q="snowy")
    assert site.http.get("/", headers=public).status_code == 400
    with site_settings(site, url="https://example.org/owls/", language="german"):
        for path in ("", "/", "/search?q=owl", "/advanced", "/suggest", f"/documents/{hit['id']}"):
            passed_on, stripped = (site.http.get(p, headers=public) for p in (f"/owls{path}", path or "/"))
            assert (passed_on.status_code, passed_on.text) == (200, stripped.text)
            shown = html.fromstring(passed_on.text)
            own = [link for link in shown.xpath("//@href | //@src | //@action") if link.startswith("/")]
            assert ({link.split("/")[1] for link in own}, shown.get("lang")) == ({"owls"}, "de")
        assert site.http.get("/owls/static/site.css").status_code == 200
        for path in ("/feed", "/opensearch.xml", "/services", "/services/catalogue"):
            text = site.http.get(f"/owls{path}").text
            assert "https://example.org/owls/" in text
            assert site.url not in text
        sent = {"kind": "useful", "document": hit["id"], "search": "q=owl\r\nX: y"}
        back = site.http.post("/owls/feedback", data=sent, headers={"Origin": "https://example.org"})
        assert back.headers["Location"].startswith("/owls/search?q=owl%0AX")
    assert len(queued(site)) == 1


def test_a_mistake_in_the_settings_keeps_the_site_running(site):
    with site_settings(site, title="Renamed"):
        assert "Renamed" in site.http.get("/").text
        (site.folder / "bingo.toml").write_text("[site")
        assert "Renamed" in site.http.get("/").text
