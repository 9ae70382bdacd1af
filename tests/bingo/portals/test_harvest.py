import contextlib
import json
from collections import Counter

import pytest
from sqlalchemy import make_url

from bingo.run.progress import EndReason
from tests import projects
from tests.bingo.portals.catalogue import Catalogue, add, configure, harvest, harvested, titles_by_path, truth
from tests.bingo.portals.commands import bingo, rows
from tests.relay import Relay
from tests.servers import Answer


def test_a_post_portal_is_surfaced_over_two_runs_and_no_other_form_is_touched(tmp_path, serve, database):
    catalogue = Catalogue({"owls": 60, "bread": 60}, "post", fielded=True, charset="iso-8859-1")
    site = serve(catalogue.pages)
    configure(tmp_path, [site], top={"database": database}, approve="search")
    add(tmp_path, site)
    assert 0 < len(harvest(tmp_path, "--max-pages", 16)) < 120
    assert len(site.requested) == 1 + 16
    assert titles_by_path(harvest(tmp_path)) == truth(catalogue)
    assert set(site.requested) == {"/", "/search"}

    queries = [json.dumps(query, sort_keys=True) for query in catalogue.asked]
    assert len(queries) - len(set(queries)) == 1, "only the check of the wrapper repeats a query"
    [hit] = rows(tmp_path, "search", catalogue.books[77].title, "--match", "all", "--json")
    assert {row["id"]: row["url"] for row in rows(tmp_path, "export", "records")}[hit["id"]] == hit["url"]
    assert hit["url"] == site.url("/book/77")


@pytest.mark.parametrize("database", ["mariadb"], indirect=True)
def test_a_harvest_outlives_connections_that_drop_in_its_writes(tmp_path, serve, database):
    def cut_at_the_first(data):
        for table in tables:
            seen[table] += f"INSERT INTO {table} ".encode() in data
            if seen[table] == 1 and table not in cut:
                cut.add(table)
                relay.cut()

    tables, seen, cut = {"log", "records", "portal_queries", "portal_samples", "wrappers"}, Counter(), set()
    catalogue = Catalogue({"owls": 25})
    site = serve(catalogue.pages)
    with contextlib.closing(Relay(make_url(database).port)) as relay:
        configure(tmp_path, [site], top={"database": str(make_url(database).set(port=relay.port))})
        add(tmp_path, site)
        relay.see = cut_at_the_first
        assert titles_by_path(harvest(tmp_path)) == truth(catalogue)
    assert cut == tables


def test_old_queries_are_refreshed_when_they_are_due(jobs_for, serve):
    catalogue = Catalogue({"owls": 8})
    site = serve(catalogue.pages)
    jobs = jobs_for(site, portals={"refresh_after": "0s"})
    jobs.add(site.url("/"))
    jobs.harvest()
    catalogue.books[0].title = "A second edition"
    assert titles_by_path(harvested(jobs)) == truth(catalogue)


def test_robots_txt_binds_portals(tmp_path, serve):
    site = serve(
        Catalogue().pages | {"/robots.txt": Answer("User-agent: *\nDisallow: /search", 200, "text/plain")}
    )
    configure(tmp_path, [site])
    add(tmp_path, site)
    assert "robots.txt" in bingo(tmp_path, "portal", "harvest", code=1).stderr
    assert "robots.txt" in rows(tmp_path, "portal", "list", "--json")[0]["note"]
    assert site.requested == ["/"]


def test_a_failing_portal_fails_the_run_while_others_go_on_and_is_tried_in_the_next(
    jobs_for, serve, tmp_path
):
    owls, bread = Catalogue({"owls": 12}), Catalogue({"bread": 5})
    failing, working = serve(owls.pages), serve(bread.pages)
    jobs = jobs_for(failing, working)
    [portal], _ = jobs.add(failing.url("/")), jobs.add(working.url("/"))
    failing.pages["*"] = Answer("Down", 500)
    message = bingo(tmp_path, "portal", "harvest", code=1).stderr
    assert f"The portal {portal.name} failed" in message and "500" in message
    assert len(failing.requested) < 15
    assert titles_by_path(rows(tmp_path, "export", "records")) == truth(bread)
    failing.pages["*"] = owls.answer
    assert jobs.harvest().keys() == {book.title for book in owls.books + bread.books}
    assert [row["note"] for row in rows(tmp_path, "portal", "list", "--json")] == [None, None]


def test_a_form_that_has_come_to_write_is_no_longer_submitted(tmp_path, serve):
    site = serve(Catalogue(method="post").pages)
    configure(tmp_path, [site], approve="search")
    add(tmp_path, site)
    site.pages["/"] = (
        '<form action="/search" method="post"><input name="q"><button>Save alert</button></form>'
    )
    assert "no longer" in bingo(tmp_path, "portal", "harvest", code=1).stderr
    assert set(site.requested) == {"/"}


def test_two_forms_of_one_database_store_each_record_once(jobs_for, serve):
    catalogue = Catalogue({"owls": 15})
    site = serve(catalogue.pages)
    jobs = jobs_for(site)
    first = jobs.add(site.url("/"))
    site.pages["/"] = '<form action="/search"><input name="q"><input name="a"><button>Search</button></form>'
    assert jobs.add(site.url("/")) != first
    assert titles_by_path(harvested(jobs)) == truth(catalogue)


def test_a_harvest_ends_when_its_time_is_up(tmp_path, serve):
    site = serve(Catalogue({"owls": 60, "bread": 60}).pages)
    projects.configure(tmp_path, [site], {}, approve="get", delay=0.5, max_time="2s")
    add(tmp_path, site)
    assert len(harvest(tmp_path)) < 120
    assert rows(tmp_path, "status", "--json")[0]["runs"][0]["outcome"] == EndReason.TIME
