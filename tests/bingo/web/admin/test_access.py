"""Without a login or a token, nothing changes."""

import re
import sqlite3
from contextlib import closing
from types import SimpleNamespace

import pytest
from fastapi.routing import iter_route_contexts

from bingo.administration import accounts
from bingo.model.urls import url_key
from bingo.project import Project
from bingo.web.admin.access import LOGIN_COOKIE, csrf_token
from bingo.web.admin.login import ATTEMPTS_PER_MINUTE
from bingo.web.app import create
from tests.bingo.web.admin.administrator import PASSWORD, new_login
from tests.browser import client

METHODS = ("GET", "HEAD", "POST", "PUT", "PATCH", "DELETE")
PROTECTED = ("/admin", "/api/crawl")
OPEN = ("/admin/login", "/admin/static")
READERS_FEEDBACK = ("/feedback", "/api/feedback")


@pytest.fixture(scope="module")
def project(served):
    opened = Project(served.folder)
    yield opened
    opened.store.close()


@pytest.fixture(scope="module")
def routes(project):
    """Each path of the application with each of its methods, also those that OpenAPI leaves out."""
    found = set(_walk(create(project, SimpleNamespace(reconfigure=None)).routes))
    assert {("POST", "/admin/remove"), ("POST", "/api/crawl/stop"), ("POST", "/services/{name}")} <= found
    return sorted(found)


def _walk(routes):
    for route in iter_route_contexts(routes):
        for method in route.methods or METHODS:  # a mount has none
            yield method, route.path


def state(served):
    """Every row, every file, and every request that the sites have seen."""
    with closing(sqlite3.connect(served.folder / "bingo.db")) as db:
        tables = [name for (name,) in db.execute("SELECT name FROM sqlite_master WHERE type = 'table'")]
        rows = {name: db.execute(f'SELECT * FROM "{name}"').fetchall() for name in tables}
    files = (path for path in served.folder.rglob("*") if path.is_file() and "bingo.db" not in path.name)
    hits = {site.host: len(site.hits) for site in served.sites}
    return rows | {str(path): path.read_bytes() for path in files} | hits


def call(http, served, method, path, secret=""):
    """With values that each route would act on, in the query and as a form."""
    page = url_key(served.owls[9])
    values = {
        "topic": "Birds",
        "path": "Fowl",
        "urls": served.town[0],
        "entry": served.owls[0],
        "q": "owl",
        "page": page if "topic" in path else 1,
        "right": "no",
        "group": 1,
        "item": 2,
        "command": "stop",
        "name": served.portal,
        "decision": "rejected",
        "parameter": "keywords",
        "fixed": "owl",
        "url": served.sites[1].url("/"),
        "target": served.owls[0],
        "value.keywords": "the",
        "crawl.delay": "9",
        "max_pages": "1",
        "id": page,
        "kind": "useful",
        "document": page,
    }
    address = re.sub(r"\{(\w+)(:\w+)?\}", lambda name: str(values.get(name[1], page)), path)
    form = None if method in ("GET", "HEAD") else values | {"csrf": csrf_token(secret)}
    return http.request(method, address, params=values, data=form)


def changed(before, after):
    return {key for key in before | after if before.get(key) != after.get(key)}


def test_no_route_changes_anything_without_a_login(served, project, routes):
    ended = new_login(served.folder)
    accounts.log_out(project, ended)
    token = accounts.new_token(project, "gone")
    accounts.remove(project, "gone")
    queueing = [(method, path) for method, path in routes if method == "POST" and path in READERS_FEEDBACK]
    for chosen, may_change in ((sorted(set(routes) - set(queueing)), set()), (queueing, {"feedback"})):
        before = state(served)
        for headers in ({}, {"Cookie": f"{LOGIN_COOKIE}={ended}", "Authorization": f"Bearer {token}"}):
            with client(served.url, headers=headers) as anonymous:
                for method, path in chosen:
                    answer = call(anonymous, served, method, path, ended)
                    assert answer.status_code < 500, (method, path)
                    if path.startswith(PROTECTED) and path not in OPEN:
                        assert answer.status_code == 401 or "/admin/login" in answer.headers["Location"], path
        assert changed(before, state(served)) <= may_change


def test_a_login_changes_nothing_but_by_a_form_of_its_own_pages(served, admin, routes):
    before = state(served)
    ours = [(method, path) for method, path in routes if path.startswith(PROTECTED) and path not in OPEN]
    elsewhere = {"Origin": "http://elsewhere.test"}
    with client(served.url, cookies={LOGIN_COOKIE: admin.secret}) as browser:
        for method, path in ours:
            status = call(browser, served, method, path, "another's").status_code
            assert status in (401, 403) if method == "POST" else status < 500, path
    with client(served.url, cookies={LOGIN_COOKIE: admin.secret}, headers=elsewhere) as browser:
        assert call(browser, served, "POST", "/admin/settings", admin.secret).status_code == 403
    assert changed(before, state(served)) == set()

    call(admin.http, served, "POST", "/admin/settings", admin.secret)
    call(admin.http, served, "POST", "/admin/topic/mark", admin.secret)
    assert changed(before, state(served)) >= {str(served.folder / "bingo.toml"), "examples"}


def test_a_token_opens_the_api_but_no_page(served, project):
    with client(
        served.url, headers={"Authorization": f"Bearer {accounts.new_token(project, 'cron')}"}
    ) as http:
        assert http.get("/api/crawl").json()["state"] == "idle"
        assert http.get("/admin/settings").status_code == 303
        described = http.get("/openapi.json").json()["paths"]
    assert described["/api/crawl/start"]["post"]["security"]
    assert not any(path.startswith("/admin") for path in described)


def test_logging_in_and_out_and_guessing(served):
    def log_in(password, wanted="/admin"):
        http.get("/admin/login")
        form = {"csrf": csrf_token(http.cookies[LOGIN_COOKIE]), "name": "Admin", "password": password}
        return http.post("/admin/login", params={"next": wanted}, data=form)

    with client(served.url, headers={"X-Forwarded-For": "192.0.2.1"}) as http:  # a client of its own
        wanted = http.get("/admin/topic?topic=Birds").next_request.url.params["next"]
        assert log_in(PASSWORD + "x").status_code == 401
        planted = http.cookies[LOGIN_COOKIE]
        answer = log_in(PASSWORD, wanted)
        assert answer.headers["Location"] == "/admin/topic?topic=Birds"
        assert {"HttpOnly", "SameSite=lax", "Path=/admin"} <= set(answer.headers["Set-Cookie"].split("; "))
        assert http.cookies[LOGIN_COOKIE] != planted
        assert log_in(PASSWORD, "//elsewhere.test/admin").headers["Location"] == "/admin"

        secret = http.cookies[LOGIN_COOKIE]
        http.post("/admin/logout", data={"csrf": csrf_token(secret)})
        assert http.get("/admin", headers={"Cookie": f"{LOGIN_COOKIE}={secret}"}).status_code == 303
        statuses = [log_in("guess").status_code for _ in range(ATTEMPTS_PER_MINUTE - 3)]
        assert set(statuses) == {401}
        assert log_in(PASSWORD).status_code == 429
