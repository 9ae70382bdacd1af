"""A portal that fails is named as failing: not as empty, and not as off-topic."""

import asyncio
import contextlib
import random
import sys
import threading

import httpx
import pytest

from bingo.portals import registry
from bingo.portals.html.teaching import Teaching
from bingo.project import Project
from tests.bingo.portals.catalogue import Catalogue, add, configure, harvest, harvested, titles_by_path, truth
from tests.bingo.portals.commands import bingo, rows
from tests.bingo.web.admin.administrator import Administrator, set_password
from tests.browser import chromium, client
from tests.commands import Running
from tests.servers import Answer, free_ports
from tests.waiting import wait_for
from tests.webs import prose

OUTAGES = {
    "answers 404 to every query": Answer("<h1>Not Found</h1>", 404),
    "gives the same page for every query": Answer("<title>Catalogue</title><p>Back soon."),
}


ALIKE = "gives the same page for every query"


def with_teasers(hit):
    """A notice that keeps the query in its form, and lists other news each time."""
    dice, subjects = random.Random(hit.target), ["town", "football", "stars", "bread", "courses"]
    news = (
        f'<li><a href="/news/{dice.random()}">{prose(dice, dice.choice(subjects), length=9)}</a>'
        for _ in range(4)
    )
    return f"{with_query(hit)}<ul>{''.join(news)}"


def with_query(hit):
    return f'<form action="/search"><input name="q" value="{hit.target.partition("q=")[2]}"></form>Back soon.'


def state(folder):
    (portal,) = rows(folder, "portal", "list", "--json")
    return portal["state"], portal["note"]


def samples(folder, name):
    project = Project(folder)
    found = Teaching(project, registry.named(project, name)).pages
    project.store.close()
    return found


@pytest.mark.parametrize(("cause", "answer"), [*OUTAGES.items(), (ALIKE, with_teasers)])
def test_an_outage_is_a_failure_and_keeps_the_samples(serve, tmp_path, cause, answer):
    books = Catalogue({"owls": 40})
    site = serve(books.pages)
    configure(tmp_path, [site], {"Owls": "owls"})
    name = add(tmp_path, site)
    harvest(tmp_path, "--max-pages", 6)
    before = samples(tmp_path, name)
    assert "found nothing" in bingo(tmp_path, "portal", "query", name, "keywords=zebra").stderr

    site.pages["*"] = answer
    assert f"{name} failed: it {cause}" in bingo(tmp_path, "search", "--live", "vole").stderr
    assert state(tmp_path) == ("approved", f"failed: it {cause}")
    assert rows(tmp_path, "crawl", "--json")[0]["warnings"] == [f"The portal {name} failed: it {cause}."]
    assert samples(tmp_path, name) == before != {}

    site.pages = books.pages
    bingo(tmp_path, "portal", "query", name, "keywords=vole")
    assert state(tmp_path) == ("approved", None)
    assert titles_by_path(harvest(tmp_path)) == truth(books)


@pytest.mark.parametrize(("cause", "answer"), [*OUTAGES.items(), (ALIKE, with_query)])
def test_a_new_portal_that_is_down_is_not_off_topic(serve, tmp_path, cause, answer):
    books = Catalogue({"owls": 15})
    site = serve(books.pages)
    configure(tmp_path, [site], {"Owls": "owls"})
    name = add(tmp_path, site)
    site.pages["*"] = answer
    assert cause in bingo(tmp_path, "portal", "query", name, "keywords=vole", code=1).stderr
    assert cause in bingo(tmp_path, "portal", "harvest", code=1).stderr
    assert state(tmp_path) == ("approved", f"failed: it {cause}")
    site.pages = books.pages
    assert titles_by_path(harvest(tmp_path)) == truth(books)
    assert state(tmp_path) == ("approved", None)


@pytest.mark.parametrize(("subject", "expected"), [("owls", "approved"), ("bread", "off-topic")])
def test_a_portal_may_say_404_where_it_finds_nothing(serve, tmp_path, subject, expected):
    def answer(hit):
        page = books.answer(hit)
        return Answer("Sorry", 404) if b"<p>0 books" in page.body else page

    books = Catalogue({subject: 15})
    site = serve(books.pages | {"*": answer})
    configure(tmp_path, [site], {"Owls": "owls"})
    name = add(tmp_path, site)
    harvest(tmp_path)
    assert "found nothing" in bingo(tmp_path, "portal", "query", name, "keywords=zebra").stderr
    assert state(tmp_path) == (expected, None)


def test_an_outage_in_mid_harvest_loses_no_query(serve, jobs_for):
    books = Catalogue({"owls": 60})
    site = serve(books.pages | {"*": lambda hit: books.answer(hit) if len(books.asked) < 6 else "Back soon."})
    jobs = jobs_for(site)
    jobs.add(site.url("/"))
    jobs.harvest()
    assert jobs.summary.note.startswith("failed: ") and len(site.hits) < 30
    site.pages = books.pages
    assert titles_by_path(harvested(jobs)) == truth(books)


def test_a_page_that_the_wrapper_cannot_read_is_no_empty_one(serve, tmp_path):
    books = Catalogue({"owls": 25})
    site = serve(books.pages)
    configure(tmp_path, [site])
    name = add(tmp_path, site)
    harvest(tmp_path)
    site.pages["/search?q=special"] = f"<article>{books.books[0].text}</article>"
    assert "cannot be read" in bingo(tmp_path, "portal", "query", name, "keywords=special", code=1).stderr
    site.pages["/search?q=owk"] = "Did you mean <a href='?q=owl'>owl</a> or <a href='?q=oak'>oak</a>?"
    assert "found nothing" in bingo(tmp_path, "portal", "query", name, "keywords=owk").stderr


def test_a_rejection_holds_from_the_next_request(serve, tmp_path):
    def answer(hit):
        if len(books.asked) == 4 and hit.method == "POST":
            project = Project(tmp_path)
            registry.review(project, registry.named(project, name), "rejected")
            project.store.close()
        return books.answer(hit)

    books = Catalogue({"owls": 200}, method="post")
    site = serve(books.pages | {"*": answer})
    configure(tmp_path, [site])
    name = add(tmp_path, site)
    bingo(tmp_path, "portal", "approve", name)
    harvest(tmp_path)
    assert len(books.asked) == 5 and state(tmp_path) == ("rejected", None)


def connect_off_the_loop(store):
    is_serving = "uvicorn.protocols.http.auto" in sys.modules
    assert not (is_serving and asyncio._get_running_loop()), "SQL on the event loop"
    return store._engine.connect()


def test_the_server_asks_a_portal_again_after_a_timeout_and_keeps_sql_off_its_loop(serve, tmp_path):
    books, over = Catalogue({"owls": 25}), threading.Event()
    site = serve(books.pages)
    configure(tmp_path, [site], top={"site": {"live_search": True, "live_per_minute": 100}})
    name = add(tmp_path, site)
    harvest(tmp_path, "--max-pages", 6)
    project, (port,) = Project(tmp_path), free_ports(1)
    set_password(project)
    project.store.close()
    patched = {
        "bingo.web.searching._LIVE_TIMEOUT": 4,
        "bingo.web.searching._SECONDS_KEPT_AFTER_A_FAILURE": 0,
        "bingo.store.sql.database.Store._connect": connect_off_the_loop,
    }
    with (
        Running(tmp_path, "serve", "--port", port, patched=patched) as server,
        client(f"http://127.0.0.1:{port}") as reader,
    ):

        def failures():
            return reader.get("/api/search?q=vole&live=true").json()["failed_portals"]

        def is_up():
            with contextlib.suppress(httpx.TransportError):
                return not failures()

        wait_for(is_up)
        before = samples(tmp_path, name)
        site.pages["*"] = lambda _: str(over.wait(600))
        try:
            with chromium() as browser:
                tab, search = browser.new_page(), f"{reader.base_url}/search?q=vole&live=1"
                tab.goto(search)
                assert (
                    f"{name} gave no answer" in tab.inner_text("main")
                    and "did not answer" in state(tmp_path)[1]
                )
                site.pages = books.pages
                tab.goto(search)
                assert "gave no answer" not in tab.inner_text("main") and state(tmp_path) == (
                    "approved",
                    None,
                )
        finally:
            over.set()

        site.pages["*"], admin = "Back soon.", Administrator(str(reader.base_url), tmp_path)
        for action in ("query", "sample"):
            answer = admin.post(f"/admin/portal/{action}", {"value.keywords": "vole"}, status=502, name=name)
            assert "gives the same page" in answer.text
        admin.http.close()
        assert samples(tmp_path, name) == before

        site.pages["*"] = Answer(status=503, headers={"Retry-After": "3600"})
        assert "503" in failures()[name]
        assert site.host in rows(tmp_path, "status", "--json")[0]["put_off"]
        server.signal(15)
        server.end(143)
