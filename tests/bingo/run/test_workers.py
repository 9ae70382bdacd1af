"""Several workers on one MariaDB, judged by what the servers saw."""

import contextlib
import gzip
import shutil
import signal
import subprocess
from collections import Counter
from itertools import pairwise
from pathlib import Path

import httpx
import pytest
from sqlalchemy import make_url, text

from bingo.store import Store
from tests.bingo.crawl.birds import BIRDS, article, exported
from tests.bingo.fetch.test_rendering import SHOW, shell
from tests.bingo.portals.catalogue import Catalogue, titles_by_path, truth
from tests.bingo.portals.test_search_boxes import BY_GET, MapShop
from tests.commands import BINGO, Running, bingo, environment, rows
from tests.fetching import needs_chromium
from tests.projects import configure
from tests.relay import Relay
from tests.servers import Answer, free_ports, redirect
from tests.waiting import wait_for

pytestmark = pytest.mark.parametrize("database", ["mariadb"], indirect=True)

DELAY = 0.2
RUN_SECONDS = 300  # a host that held an answer back then rests as long, up to a minute
QUICK_DEATH = {"bingo.store.crawl.workers.ABSENT_SECONDS": 6}


class Web:
    """Each host is a chain of pages, which link and redirect to the next host too.

    All pages from /6 on lie behind the first host's.
    """

    def __init__(self, serve, hosts=14, length=10):
        self.length = length
        self.sites = [serve({"/robots.txt": Answer(status=404)}) for _ in range(hosts)]
        for site, other in pairwise([*self.sites, self.sites[0]]):
            for n in range(length):
                onward = [f"/{(n + 1) % length}"] if n != 5 or site is self.sites[0] else []
                links = [*onward, other.url(f"/{n}"), "/away"]
                site.pages[f"/{n}"] = article(site.url(f"/{n}"), *links)
            site.pages |= {
                "/": site.pages.pop("/0"),
                "/0": redirect("/"),
                "/away": redirect(other.url("/landing")),
            }
            site.pages["/landing"] = article(site.url("/landing"))

    def hold_back_for_two_workers(self, database):
        """A worker that starts late would find the crawl over."""

        def when_both_are_there(_):
            self.sites[0].pages["/6"] = page  # the survivor of a kill may ask again, alone
            with contextlib.closing(Store(database, Path())) as store:

                def beats():
                    return store.retry_transaction(
                        lambda db: db.scalars(text("SELECT seen FROM workers")).all()
                    )

                wait_for(lambda: len(beats()) > 1, RUN_SECONDS)
                joined = max(beats())
                wait_for(lambda: min(beats()) > joined)  # with its next beat, the first hears of the second
            return page

        page = self.sites[0].pages["/6"]
        self.sites[0].pages["/6"] = when_both_are_there

    def configure(self, folder, database, more=(), **settings):
        examples = [self.sites[0].url(f"/{n}") for n in range(1, 6)]
        settings = {
            "max_pages": 5000,
            "max_time": f"{RUN_SECONDS}s",
            "timeout": RUN_SECONDS,
            "warc": "warc",
            "delay": DELAY,
            "start": [site.url("/") for site in more],
        } | settings
        configure(folder, [*self.sites, *more], {"Birds": examples}, top={"database": database}, **settings)

    @property
    def requests(self):
        return Counter(site.url(target) for site in self.sites for target in site.requested)

    def check(self, folder, repeats=0):
        pages = {
            site.url(path)
            for site in self.sites
            for path, page in site.pages.items()
            if isinstance(page, str)
        }
        assert pages <= {row["url"] for row in rows(folder, "export", "documents", "--all")}
        assert self.requests.total() - len(self.requests) <= repeats
        gaps = (later.at - earlier.at for site in self.sites for earlier, later in pairwise(site.hits))
        assert min(gaps) >= DELAY
        bingo(folder, "doctor")


def workers_that_fetched(folder):
    """Each writes an archive of its own."""
    return sum(
        b"WARC-Type: response" in gzip.decompress(path.read_bytes()) for path in folder.rglob("*.warc.gz")
    )


def test_two_workers_fetch_no_page_twice_and_keep_each_delay(serve, tmp_path, database):
    web, books = Web(serve), Catalogue({"birds": 30})
    web.hold_back_for_two_workers(database)
    web.configure(tmp_path, database, [serve(books.pages)], approve="get")
    (summary,) = rows(tmp_path, "crawl", "--workers", 2, "--json")
    assert summary["outcome"] == "frontier empty"
    assert summary["requests"] >= web.requests.total()
    web.check(tmp_path)
    assert workers_that_fetched(tmp_path) == 2
    assert titles_by_path(rows(tmp_path, "export", "records")) == truth(books)


def test_workers_share_the_budget_and_keep_another_crawl_out(serve, tmp_path, database):
    web = Web(serve)
    web.hold_back_for_two_workers(database)
    for folder in (tmp_path / "one", tmp_path / "other"):
        folder.mkdir()
        web.configure(folder, database, max_pages=150)
    assert "No crawl is running" in bingo(tmp_path / "other", "crawl", "--join").stderr
    with Running(tmp_path / "one", "crawl") as first:
        wait_for(lambda: web.requests.total() > 4)
        assert "Another crawl is running" in bingo(tmp_path / "other", "crawl", code=3).stderr
        with Running(tmp_path / "other", "crawl", "--join") as second:
            first.end()
            second.end()
    (run,) = rows(tmp_path / "one", "status", "--json")[0]["runs"]
    assert (run["requests"], run["outcome"], web.requests.total()) == (150, "budget spent", 150)
    assert workers_that_fetched(tmp_path) == 2


@pytest.mark.parametrize("victim", [0, 1], ids=["the leader", "the other"])
def test_a_killed_worker_loses_nothing(serve, tmp_path, database, victim):
    web = Web(serve)
    web.hold_back_for_two_workers(database)
    web.configure(tmp_path, database)
    with Running(tmp_path, "crawl", patched=QUICK_DEATH) as first:
        wait_for(lambda: web.requests.total() > 4)
        with Running(tmp_path, "crawl", "--join", patched=QUICK_DEATH) as second:
            wait_for(lambda: web.requests.total() > 135, RUN_SECONDS)
            (first, second)[victim].signal(signal.SIGKILL)
            (second, first)[victim].end()
    assert rows(tmp_path, "status", "--json")[0]["runs"][0]["outcome"] == "frontier empty"
    web.check(tmp_path, repeats=30)


def test_a_dropped_connection_is_tried_again(serve, tmp_path, database):
    def cut_now_and_then(data):
        for statement in statements:
            seen[statement] += statement in data
            if statement in data and seen[statement] in (3, 9):
                relay.cut()

    web, seen = Web(serve, hosts=4, length=10), Counter()
    statements = (b"INTO citations VALUES", b"INSERT INTO log", b"UPDATE workers", b"UPDATE tallies SET pool")
    with contextlib.closing(Relay(make_url(database).port)) as relay:
        web.configure(tmp_path, str(make_url(database).set(port=relay.port)))
        relay.see = cut_now_and_then
        bingo(tmp_path, "crawl")
        assert min(seen.values()) > 3
        web.check(tmp_path)


def test_a_project_moves_to_mysql_whole_and_goes_on_there(serve, tmp_path, database):
    def everything():
        commands = (
            ["export", "documents", "--all"],
            ["export", "records"],
            ["log", "--json"],
            ["status", "--json"],
        )
        return [rows(tmp_path, *words) for words in commands], len(rows(tmp_path, "search", "nest", "--json"))

    web = Web(serve, hosts=4, length=10)
    web.configure(tmp_path, "sqlite:///bingo.db", [serve(Catalogue({"birds": 12}).pages)], approve="get")
    assert "through MySQL" in bingo(tmp_path, "crawl", "--join", code=2).stderr
    bingo(tmp_path, "crawl", "--max-pages", 40)
    before = everything()
    bingo(tmp_path, "move", database)
    for file in tmp_path.glob("bingo.db*"):
        file.rename(tmp_path / file.name.replace("bingo", "old"))
    assert everything() == before
    assert "is not empty" in bingo(tmp_path, "move", "sqlite:///old.db", code=2).stderr
    bingo(tmp_path, "crawl")
    web.check(tmp_path)


def state(client):
    """Of a Scrapyd daemon, or None before it listens."""
    with contextlib.suppress(httpx.ConnectError):
        return client.get("/daemonstatus.json").json()


@contextlib.contextmanager
def scrapyd(folder, database):
    (port,) = free_ports(1)
    folder.mkdir()
    settings = shutil.copy(Path(__file__).parents[3] / "examples/scrapyd/scrapy.cfg", folder)
    Path(settings).write_text(Path(settings).read_text().replace("6800", str(port)))
    variables = environment(BINGO_DATABASE=database, PYTHONWARNINGS="")
    with (
        subprocess.Popen(
            [BINGO.with_name("scrapyd")], cwd=folder, env=variables, stdout=subprocess.DEVNULL
        ) as daemon,
        httpx.Client(base_url=f"http://127.0.0.1:{port}", trust_env=False, timeout=100) as client,
    ):
        try:
            wait_for(lambda: daemon.poll() is not None or state(client))
            assert daemon.returncode is None
            yield client
        finally:
            daemon.terminate()


@needs_chromium
def test_two_scrapyd_daemons_run_a_crawl_with_only_the_database(serve, tmp_path, database):
    web, shop = Web(serve), MapShop(BY_GET)
    shop.maps = [one | {"name": f"Sheet {one['id']}: the {BIRDS}"} for one in shop.maps[:12]]
    scripted, searched = serve({"/": shell(SHOW)}), serve({"*": shop})
    web.sites[1].pages["/landing"] = article("apps", scripted.url("/"), searched.url("/"))
    web.configure(tmp_path, database, [scripted, searched], start=[], render="auto", approve="get")
    with scrapyd(tmp_path / "a", database) as one, scrapyd(tmp_path / "b", database) as other:
        bingo(tmp_path, "crawl", "--max-pages", 5)
        assert scripted.requested == searched.requested == []
        web.hold_back_for_two_workers(database)
        for client in (one, other):
            assert (
                client.post("/schedule.json", data={"project": "bingo", "spider": "worker"}).json()["status"]
                == "ok"
            )
        wait_for(lambda: state(one)["finished"] and state(other)["finished"], RUN_SECONDS + 60)
    logs = [path.read_text() for path in tmp_path.glob("*/logs/bingo/worker/*.log")]
    assert not any("Traceback" in log for log in logs)
    assert len(logs) == workers_that_fetched(tmp_path) - 1 == 2
    assert [run["outcome"] for run in rows(tmp_path, "status", "--json")[0]["runs"]] == [
        "frontier empty",
        "budget spent",
    ]
    assert exported(tmp_path, scripted, "--all")["/"]["title"] == "Owls"
    records = rows(tmp_path, "export", "records")
    assert {one["fields"]["title"] for one in records} == {one["name"] for one in shop.maps}
    web.check(tmp_path)
