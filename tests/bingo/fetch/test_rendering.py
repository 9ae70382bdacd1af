"""Pages in a real Chromium, judged by what they show and by what the servers saw."""

import asyncio
import json
import os
import select
import signal
import socket
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bingo.extract.barriers import NEEDS_SCRIPTS
from bingo.extract.readers.html import read_html
from bingo.extract.shells import may_be_shell
from bingo.fetch.errors import BudgetSpentError, FetchError
from bingo.model.frontier_entry import UrlState
from tests.bingo.crawl.birds import article, crawl, exported
from tests.commands import Running, bingo, rows
from tests.fetching import needs_chromium
from tests.projects import configure
from tests.servers import Answer, redirect
from tests.waiting import wait_for

pytestmark = needs_chromium

TEXT = "The owl hunts at night, with silent feathers, and nests in the old forest. " * 4
SHOW = f'app.innerHTML = "<h1>Owls</h1><p>{TEXT}</p>";'
ROUTER = f"""const route = location.hash.slice(2) || "home";
app.innerHTML = `<h1 id="top">Owl ${{route}}</h1><p>${{`{TEXT} ${{route}} `.repeat(route.length)}}</p>
  <p><a href="#/nests">Owl nests</a>, <a href="#!/night">owl night</a>,
  <a href="${{location.hash || "#/"}}?id=top">top</a>`"""


def shell(script):
    return f'<!doctype html><title>Wait</title><div id="app"></div><script type="module">{script}</script>'


def data(value, **headers):
    return Answer(json.dumps(value), content_type="application/json", headers=headers)


def test_a_crawl_follows_routes_and_shares_their_script_and_data(serve, tmp_path):
    home = Answer('<div id="app"></div><script src="/app.js"></script>', headers={"ETag": '"same"'})
    site = serve({"/": home, "/app.js": Answer(f'{ROUTER}; fetch("/menu")', content_type="text/javascript")})
    bingo(configure(tmp_path, [site], {"Owls": [site.url("/")]}, render="auto"), "crawl")
    found = {row["url"]: row["title"] for row in rows(tmp_path, "export", "documents", "--all")}
    pages = {"/": "Owl home", "/#/nests": "Owl nests", "/#!/night": "Owl /night"}
    assert found == {site.url(path): title for path, title in pages.items()}
    assert site.requested.count("/app.js") == site.requested.count("/menu") == 1


def test_a_page_has_no_other_way_out_and_cannot_write(serve, jobs_for):
    with socket.create_server(("127.0.0.1", 0)) as tcp, socket.socket(type=socket.SOCK_DGRAM) as udp:
        udp.bind(("127.0.0.1", 0))
        outside, stun = (f"127.0.0.1:{each.getsockname()[1]}" for each in (tcp, udp))
        post = 'fetch("/graphql", {method: "POST", headers: {"Content-Type": "application/json"}, body: %r})'
        attempts = [
            f'fetch("http://{outside}/")',
            'fetch("/away")',
            f'new WebSocket("ws://{outside}/")',
            f'new WebTransport("https://{stun}/").ready',
            f'new EventSource("http://{outside}/")',
            f'open("http://{outside}/")',
            f"""new SharedWorker(URL.createObjectURL(new Blob(['fetch("http://{outside}/")'])))""",
            f'(peer = new RTCPeerConnection({{iceServers: [{{urls: "stun:{stun}"}}, '
            f'{{urls: "turn:{outside}?transport=tcp", username: "a", credential: "b"}}]}}), '
            'peer.createDataChannel(""), peer.setLocalDescription())',
            f"""document.head.innerHTML += '<link rel="preconnect" href="http://{outside}">'""",
            """document.head.innerHTML += '<link rel="stylesheet" href="/a.css"><iframe src="/frame">'""",
            'navigator.serviceWorker.register("/worker.js")',
            'navigator.sendBeacon("/seen")',
            'fetch("/private")',
            'fetch("/note", {method: "DELETE"})',
            'fetch("/note", {method: "POST", body: "{}"})',
            'fetch("/note", {headers: {"X-HTTP-Method-Override": "DELETE"}})',
            'fetch("/graphql?query=mutation{drop}")',
            post % '{"query": "mutation { drop }"}',
            post % '{"query": "{ owls }"}',
        ]
        tries = "".join(f"try {{ Promise.resolve({one}).catch(() => {{}}) }} catch {{}};" for one in attempts)
        pages = {"/robots.txt": "User-agent: *\nDisallow: /private", "/away": redirect(f"http://{outside}/")}
        site = serve(pages | {"/": shell(f"let peer; {tries} setTimeout(() => {{ {SHOW} }}, 700)")})
        assert jobs_for(site).read(site.url("/")).title == "Owls"
        assert select.select([tcp, udp], [], [], 0)[0] == []
    asked = {(hit.method, hit.target, hit.body) for hit in site.hits}
    reads = {("GET", path, b"") for path in ("/robots.txt", "/", "/away", "/note")}
    assert asked == reads | {("POST", "/graphql", b'{"query": "{ owls }"}')}
    assert not any("Override" in str(hit.headers) for hit in site.hits)
    assert all("mailto:tests@example.org" in hit.headers["User-Agent"] for hit in site.hits)


def test_a_page_gets_neither_the_credentials_nor_the_data_of_another_host(serve, jobs_for):
    other = serve({"/open": data("shared", **{"Access-Control-Allow-Origin": "*"}), "*": data("secret")})
    urls = json.dumps([other.url("/open"), other.url("/closed"), "/hop"])
    script = f"""const read = (url) => fetch(url).then((reply) => reply.json(), () => "refused");
        {SHOW} document.querySelector("h1").textContent = await Promise.all({urls}.map(read))"""
    home = Answer(shell(script), headers={"Set-Cookie": "visit=1"})
    site = serve({"/": home, "/hop": redirect(other.url("/closed"))})
    logins = [{"name": f"http://{each.host}", "user": "owl", "password": "hoot"} for each in (site, other)]
    page = jobs_for(site, other, top={"host": logins}).read(site.url("/"))
    assert (page.title, page.private_scope) == ("shared,refused,refused", site.host)
    sent = [{"Authorization", "Cookie"} & each.hits[-1].headers.keys() for each in (site, other)]
    assert sent == [{"Authorization", "Cookie"}, set()]


def test_components_and_a_change_of_address_are_followed(serve, jobs_for):
    component = f"""app.innerHTML = "<b>Owls</b>";
        app.attachShadow({{mode: "open"}}).innerHTML = "<h1><slot></slot></h1><p>{TEXT}</p>" """
    site = serve({"/": shell('location = "/old"'), "/old": redirect("/new"), "/new": shell(component)})
    page = jobs_for(site).read(site.url("/"))
    assert (page.url, page.title) == (site.url("/new"), "Owls") and TEXT.strip() in page.text


def test_a_worker_gets_the_scripts_that_it_imports(serve, jobs_for):
    code = {"/worker.js": 'importScripts("/part.js")', "/part.js": "postMessage(1)"}
    pages = {path: Answer(text, content_type="text/javascript") for path, text in code.items()}
    site = serve(pages | {"/": shell(f'new Worker("/worker.js").onmessage = () => {{ {SHOW} }}')})
    assert jobs_for(site).read(site.url("/")).title == "Owls"


def test_a_page_that_computes_for_long_is_still_waited_for(serve, jobs_for, monkeypatch):
    monkeypatch.setattr("bingo.fetch.browser.tab._PATIENCE", {"waiting": 1.0})
    work = f"for (const end = Date.now() + 1200; Date.now() < end;); setTimeout(() => {{ {SHOW} }}, 300)"
    site = serve({"/": shell(f"setTimeout(() => {{ {work} }}, 200)")})
    assert jobs_for(site).read(site.url("/")).title == "Owls"


def test_a_page_that_lacks_its_data_says_why(serve, jobs_for):
    pages = {name: shell(f'(await fetch("{name}.json")).json().then(() => {{ {SHOW} }})') for name in "ab"}
    site = serve({"/a": pages["a"], "/b": pages["b"], "/b.json": Answer(status=500)})
    jobs = jobs_for(site, exclude=["*/a.json"])
    with pytest.raises(FetchError, match=r"empty without .*/a\.json, and crawl\.exclude has"):
        jobs.read(site.url("/a"))
    with pytest.raises(BudgetSpentError):
        jobs.read(site.url("/b"), requests=1)


@pytest.mark.parametrize(
    ("script", "limit", "cause"),
    [
        ("for (;;);", ("clock.MAX_SECONDS", 1), "ran for more than 1 seconds"),
        ("a = new Uint8Array(4e8).fill(1); for (;;);", ("chromium.MAX_MEGABYTES", 300), "crash"),
        ("for (let n = 0; n < 9; n++) await fetch(`/${n}`)", ("relay.MAX_REQUESTS", 3), "only 3 requests"),
    ],
)
def test_a_page_past_a_limit_costs_only_itself(serve, jobs_for, monkeypatch, script, limit, cause):
    site = serve({"/bad": shell(f"let a; {script}"), "/": shell(SHOW)})
    with monkeypatch.context() as patch, pytest.raises(FetchError, match=cause):
        patch.setattr(f"bingo.fetch.browser.{limit[0]}", limit[1])
        (jobs := jobs_for(site)).read(site.url("/bad"))
    assert jobs.read(site.url("/")).title == "Owls" and len(site.requested) <= 5


def test_a_browser_that_has_ended_is_started_again(serve, jobs_for, shared_browser):
    def end_it(_):
        loop = shared_browser.runner.get_loop()
        asyncio.run_coroutine_threadsafe(shared_browser.chromium._process.close(), loop).result()
        return ""

    site = serve({"/bad": shell('await fetch("/end")'), "/end": end_it, "/": shell(SHOW)})
    with pytest.raises(FetchError) as failure:
        (jobs := jobs_for(site)).read(site.url("/bad"))
    assert failure.value.state is UrlState.POSTPONED and jobs.read(site.url("/")).title == "Owls"


def test_a_browser_killed_between_two_pages_costs_neither(serve, jobs_for, shared_browser):
    async def process_id():
        session = await shared_browser.chromium._process.new_browser_cdp_session()
        found = (await session.send("SystemInfo.getProcessInfo"))["processInfo"]
        return next(each["id"] for each in found if each["type"] == "browser")

    site = serve({"/": shell(SHOW)})
    assert (jobs := jobs_for(site)).read(site.url("/")).title == "Owls"
    os.kill(shared_browser.runner.run(process_id()), signal.SIGKILL)
    assert shared_browser.runner.run(shared_browser.chromium.new_context("owl")).pages == []
    assert jobs.read(site.url("/")).title == "Owls"


def descendants(pid):
    lists = Path(f"/proc/{pid}/task").glob("*/children")
    return [
        each for one in lists for child in one.read_text().split() for each in (child, *descendants(child))
    ]


def is_running(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2][0] != "Z"
    except OSError:
        return False


def test_a_killed_command_leaves_no_browser(serve, tmp_path):
    site = serve({"/": shell('await fetch("/running"); for (;;);')})
    with Running(configure(tmp_path, [site], {}, render="auto"), "read", site.url("/")) as running:
        wait_for(lambda: "/running" in site.requested)
        started = descendants(running.process.pid)
    assert len(started) > 2
    wait_for(lambda: not any(map(is_running, started)))


def test_without_a_browser_the_host_and_the_cure_are_named(serve, tmp_path):
    site = serve({"/": shell(SHOW)})
    configure(tmp_path, [site], {"Owls": [site.url("/")]}, render="auto")
    absent = {"patched": {"bingo.fetch.browser.find_spec": {}.get}}
    assert (
        f"{site.host} need a browser: Playwright is"
        in bingo(tmp_path, "read", site.url("/"), **absent).stderr
    )
    [check] = (row for row in rows(tmp_path, "doctor", "--json", **absent) if row["check"] == "browser")
    assert check["level"] == "warning" and "bingo-crawler[browser]" in check["message"]


def test_a_page_that_was_fetched_without_a_browser_is_rendered_the_next_night(serve, tmp_path):
    app = Answer(shell(SHOW), headers={"Last-Modified": "Mon, 01 Jan 2001 00:00:00 GMT"})
    site = serve({"/": article("/", "/app"), "/app": app})
    crawl(tmp_path, [site], render="never")
    with closing(sqlite3.connect(tmp_path / "bingo.db")) as db, db:
        db.execute("UPDATE watches SET checked = checked - 86400")
    crawl(tmp_path, [site], render="auto")
    assert exported(tmp_path, site, "--all")["/app"]["title"] == "Owls"


def test_playwright_is_imported_only_with_the_first_browser():
    code = "import sys, bingo.fetch.rendering, bingo.portals.kinds; sys.exit('playwright' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


PIECES = ["<script>a < b; c d</script>", '<div id="root"></div>', "<noscript>Enable it</noscript>", "<p>"]
PIECES += ["<!-- a > b -->", "<style>a b c</style>", "<p>Loading...</p>", "<nav>" + "word " * 20 + "</nav>"]


@given(st.lists(st.sampled_from(PIECES), max_size=14).map("".join))
def test_the_quick_look_misses_no_page_that_needs_scripts(markup):
    needs = read_html("http://x.test/", markup, "utf-8").barrier == NEEDS_SCRIPTS
    assert may_be_shell(markup.encode()) >= needs


def test_doctor_starts_the_browser_and_says_whether_its_sandbox_runs(tmp_path):
    configure(tmp_path, [], {"Owls": {"query": "owl"}}, render="auto")
    said = bingo(tmp_path, "doctor").stdout
    assert "browser   Chromium 1" in said and ("sandbox cannot run" in said or os.geteuid() != 0)


def test_fetching_a_browser_names_the_one_that_is_installed(tmp_path):
    path = bingo(tmp_path, "browser", "fetch").stdout.removeprefix("Chromium is at ").strip().rstrip(".")
    assert Path(path).is_file() and "chrom" in Path(path).name
