"""What the forms do, and how they answer a mistake. Each test keeps to its own part of one project."""

import random
import re
import tomllib

import pytest

from bingo.files import MAX_BYTES
from bingo.model.urls import url_key
from bingo.portals import registry
from bingo.project import Project
from bingo.store.content import directory, topics
from bingo.store.site import feedback
from tests import webs
from tests.bingo.web.admin.administrator import problem
from tests.browser import client
from tests.waiting import wait_for

NOTE = webs.prose(random.Random(0), "bread").encode()


@pytest.fixture
def settings(served):
    return lambda: tomllib.loads((served.folder / "bingo.toml").read_text())


@pytest.fixture
def project(served):
    opened = Project(served.folder)
    yield opened
    opened.store.close()


def topic(settings, path):
    return next((each for each in settings()["topic"] if each["path"] == path), None)


@pytest.mark.parametrize(
    ("path", "query", "fields", "cause"),
    [
        ("/topics/add", {}, {"path": "A//B", "urls": ""}, 'names with "/" between them'),
        (
            "/topics/add",
            {},
            {"path": "A", "urls": "http://127.0.0.1:1/\n/etc/passwd"},
            'Line 2: "/etc/passwd"',
        ),
        ("/topic/examples/add", {"topic": "Birds"}, {"urls": "file:bingo.toml"}, "To use a file, upload it"),
        ("/topic/describe", {"topic": "Birds"}, {"query": "owl", "threshold": "7"}, "less than 1"),
        ("/topic/move", {"topic": "Birds"}, {"path": "Birds/Below"}, "below itself"),
        ("/settings", {}, {"crawl.delay": "2", "crawl.max_pages": "1.000"}, "crawl.max_pages is 1.0"),
        ("/settings", {}, {"crawl.allowed_hosts": "no host"}, "write a host such as"),
        ("/crawl/start", {}, {"max_pages": "5", "max_time": "soon"}, "a duration with its unit"),
        ("/crawl/start", {}, {"max_pages": "-5"}, "a whole number above 0"),
        ("/portals/add", {}, {"url": "http://127.0.0.1:1/"}, "not in crawl.allowed_hosts"),
        (
            "/portal/edit",
            {"name": "catalogue", "parameter": "keywords"},
            {"name": "A B"},
            "no name for a parameter",
        ),
        ("/portal/label", {"name": "catalogue"}, {"labels": "{"}, "could not be read"),
    ],
)
def test_a_mistake_is_named_in_its_form_which_keeps_what_was_typed(
    admin, served, settings, path, query, fields, cause
):
    before = settings()
    answer = admin.post(f"/admin{path}", fields, status=502 if path == "/portals/add" else 400, **query)
    assert cause in problem(answer)
    assert str(served.folder) not in answer.text
    (form,) = answer.page.xpath("//form[.//*[@role='alert']]")
    assert {name: form.fields[name] or "" for name in fields} == fields
    assert settings() == before


def test_settings_keep_what_was_changed_elsewhere_and_never_show_a_secret(admin, served, settings):
    stale = dict(admin.get("/admin/settings").page.xpath("//main//form")[0].fields)
    admin.post("/admin/settings", {"crawl.exclude": "*.zip\r\n*.pdf", "crawl.timeout": "12.5"})
    admin.post("/admin/settings", stale | {"crawl.max_tunnel": "3", "database": "sqlite:///other.db"})
    crawl = settings()["crawl"]
    assert (crawl["exclude"], crawl["timeout"], crawl["max_tunnel"]) == (["*.zip", "*.pdf"], 12.5, 3)
    assert "database" not in settings()
    admin.post("/admin/settings", {"crawl.exclude": "*.pdf", "crawl.max_tunnel": ""})
    assert settings()["crawl"]["exclude"] == ["*.pdf"] and "max_tunnel" not in settings()["crawl"]

    file = served.folder / "bingo.toml"
    good = file.read_text()
    file.write_text(f"database = mysql://me:hunter2@host/name\n{good}")
    answer = admin.post("/admin/settings", {"crawl.delay": "1"}, status=400)
    file.write_text(good)
    assert "bingo.toml has a mistake" in problem(answer) and "hunter2" not in answer.text


def test_uploads_stay_in_their_folder_and_within_limits(admin, served, settings):
    names = ["../../bingo.toml.txt", "C:\\notes\\Brot für alle.txt", ".txt"]
    admin.post("/admin/topics/add", {"path": "Bread"}, [(name, NOTE) for name in names])
    entries = topic(settings, "Bread")["examples"]
    assert [each.split("/")[::2] for each in entries] == [
        ["uploads", name] for name in ("bingo-toml.txt", "Brot-für-alle.txt", "txt")
    ]
    assert {(served.folder / each).read_bytes() for each in entries} == {NOTE}

    files = [("good.txt", NOTE + b" more"), ("photo.png", b"\x89PNG")]
    answer = admin.post("/admin/topic/examples/add", {}, files, 400, topic="Bread")
    assert "photo.png is of the type image/png" in problem(answer)
    admin.post("/admin/topic/examples/add", {}, [("big.txt", b"a" * (MAX_BYTES + 2**22))], 413, topic="Bread")
    assert topic(settings, "Bread")["examples"] == entries

    for entry in (entries[0], "bingo.toml", "uploads/../bingo.toml"):
        admin.post("/admin/topic/examples/drop", {"entry": entry}, topic="Bread")
    assert topic(settings, "Bread")["examples"] == entries[1:]
    assert set(served.folder.glob("uploads/*/*")) == {served.folder / e for e in entries[1:]}


def test_a_topic_is_described_moved_and_removed(admin, settings):
    admin.post("/admin/topics/add", {"path": "Trades/Baker"})
    admin.post(
        "/admin/topic/describe", {"query": "craft", "threshold": "0.7", "hierarchy": "on"}, topic="Trades"
    )
    assert topic(settings, "Trades") == {"path": "Trades", "query": "craft", "threshold": 0.7}
    admin.post("/admin/topic/move", {"path": "Crafts"}, topic="Trades")
    assert settings()["hierarchies"] == ["Crafts"] and topic(settings, "Crafts/Baker")
    admin.post("/admin/topic/describe", topic="Crafts")
    assert (topic(settings, "Crafts"), settings()["hierarchies"]) == ({"path": "Crafts"}, [])
    admin.post("/admin/topic/remove", topic="Crafts")
    admin.get("/admin/topic", 404, topic="Crafts/Baker")


def test_a_message_names_no_command(admin):
    said = problem(admin.post("/admin/feedback/accept", {"topic": "Xylophones"}, status=400, item=2))
    assert said == 'There is no topic "Xylophones".'


def test_the_tree_shows_how_well_each_topic_is_learned(admin):
    (row,) = admin.get("/admin/topics").page.xpath("//tr[td/a='Birds']")
    for cell in row[-2:]:
        value, low, high = map(int, re.findall(r"(\d+)%", cell.text_content()))
        assert 80 <= value <= high and low < value


def test_a_cluster_becomes_a_topic(admin, served, settings):
    page = admin.get("/admin/topic/clusters", topic="Birds", count=2).page
    cards = page.xpath("//section[.//input[@name='words']]")
    (form,) = (card.find("form") for card in cards if set(card.xpath(".//a/@href")) <= set(served.owls))
    assert admin.http.post(form.action, data=dict(form.fields) | {"words": "other words"}).status_code == 400
    admin.http.post(form.action, data=dict(form.fields) | {"name": "Owls"})
    assert len(set(topic(settings, "Birds/Owls")["examples"]) & set(served.owls)) == 10


def test_feedback_takes_effect_only_as_the_administrator_decides(admin, served, project, settings):
    assert "is not a URL" in problem(
        admin.post("/admin/feedback/accept", {"topic": "Birds"}, status=400, item=5)
    )
    for item, chosen in {1: "", 2: served.topic, 3: "", 4: "Birds/Parrots"}.items():
        admin.post("/admin/feedback/accept", {"topic": chosen}, item=item)
    assert "The queue is empty" in admin.post("/admin/feedback/dismiss", item=[1, 5]).text
    with project.store.transaction() as db:
        assert [feedback.load(db, id_).state for id_ in range(1, 6)] == ["accepted"] * 4 + ["dismissed"]
        assert directory.listings(db, [url_key(served.owls[9])])[0].topic == served.topic
    assert settings()["crawl"]["start"][0].startswith(served.sites[0].url("/new?"))
    admin.post("/admin/topic/remove", topic="Birds/Parrots")

    admin.post("/admin/topic/withdraw", topic=served.topic, page=url_key(served.owls[9]))
    with project.store.transaction() as db:
        assert [one.topic for one in topics.labels(db, [topics.Origin.CORRECTION])] == ["Birds"]


def test_an_edited_parameter_is_what_queries_and_the_wsdl_use(admin, served, project):
    portal = {"name": served.portal}
    admin.post("/admin/portal/edit", {"name": "plot", "concept": "story"}, parameter="keywords", **portal)
    assert 'name="plot"' in admin.get("/admin/portal/wsdl", **portal).page.findtext(".//pre")
    assert admin.post("/admin/portal/query", {"value.plot": "feather"}, **portal).page.xpath(
        "//*[@id='records']/li"
    )
    assert "q=feather" in served.sites[1].hits[-1].target
    admin.post("/admin/portal/edit", {"reset": "yes"}, parameter="plot", **portal)
    assert registry.named(project, served.portal).service.inputs[0].name == "keywords"

    admin.post("/admin/portal/review", decision="rejected", **portal)
    asked = len(served.sites[1].hits)
    for action in ("query", "sample", "harvest"):
        assert "is not approved" in admin.post(f"/admin/portal/{action}", status=400, **portal).text
    assert len(served.sites[1].hits) == asked

    assert (
        "no name for a portal"
        in admin.post("/admin/portal/rename", {"new_name": "A/B"}, status=400, **portal).text
    )
    assert "Remove its" in admin.post("/admin/portal/rename", {"new_name": "owls"}, **portal).text
    assert "Remove its" not in admin.post("/admin/portal/records/remove", name="owls").text
    admin.post("/admin/portal/rename", {"new_name": served.portal}, name="owls")


def test_a_dry_run_that_is_out_of_date_cannot_be_accepted(admin, served):
    admin.post("/admin/retrain/try")
    wait_for(lambda: "data-busy" not in admin.get("/admin/retrain").text)
    assert "Accept and refile" in admin.get("/admin/retrain").text
    admin.post("/admin/topic/mark", topic="Birds", page=url_key(served.town[0]), right="no")
    assert "changed since this dry run" in admin.post("/admin/retrain/accept", status=400).text


def test_a_removal_is_shown_before_it_is_done(admin, served, project):
    page = admin.get("/admin/remove", target=served.town[1]).page
    assert "This removes 1 page" in page.text_content()
    (form,) = page.xpath("//main//form[@method='post']")
    admin.http.post(form.action, data=dict(form.fields))
    with project.store.transaction() as db:
        assert [
            each.url for each in directory.listings(db, list(map(url_key, served.town[:2])))
        ] == served.town[:1]


def test_a_title_is_corrected_and_a_form_after_logout_leads_to_the_login(admin, served):
    def titles():
        return [hit["title"] for hit in admin.http.get("/api/search?q=nightbirds").json()["hits"]]

    sent = {"url": served.owls[1], "title": "Nightbirds"}
    assert "Take back" in admin.post("/admin/titles", sent).text
    assert "not among the stored" in problem(admin.post("/admin/titles", {"url": "nowhere"}, status=400))
    with client(served.url, follow_redirects=True) as stranger:
        headers = {"Accept": "text/html", "Referer": f"{served.url}/admin/titles"}
        login = stranger.post("/admin/titles", data=sent | {"title": ""}, headers=headers)
    assert (login.url.path, login.url.params["next"]) == ("/admin/login", "/admin/titles")
    assert "Nothing was changed" in login.text and titles() == ["Nightbirds"]
    admin.post("/admin/titles", {"url": sent["url"]})
    assert titles() == []
