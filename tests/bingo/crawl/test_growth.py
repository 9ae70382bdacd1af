"""What keeps the cost of a page the same in a crawl of any size."""

import sqlite3
import subprocess
from itertools import pairwise

from tests.bingo.crawl.birds import BIRDS, EXAMPLES, article, articles, crawl, exported, page
from tests.commands import BINGO, bingo, environment
from tests.waiting import wait_for
from tests.webs import html

CROWDED = {
    "patched": {"bingo.crawl.frontier.window.WINDOW": 12, "bingo.crawl.frontier.window._SCORED_A_RUN": 0}
}


def test_idle_connections_are_closed_beyond_a_limit(serve, tmp_path):
    def last_page(_):
        wait_for(lambda: sum(bool(site.connections) for site in sites) <= 5, 20)  # a server notices late
        open_at_the_end.extend(site for site in sites if site.connections)
        return page()

    sites, open_at_the_end = [serve({}) for _ in range(12)], []
    for site, following in pairwise(sites):
        site.pages["/"] = page(following.url("/"))
    sites[-1].pages["/"] = last_page
    crawl(tmp_path, sites, variables={"patched": {"bingo.fetch.client.MAX_IDLE": 3}})
    assert 3 <= len(open_at_the_end) <= 5


def hub_with_few_good_links(serve):
    dull = [(f"/a{number}", f"item {number}") for number in range(60)]
    good = [(f"/b{number}", "feathers and wings") for number in range(4)]
    pages = {path: article(path, "/hub") for path in EXAMPLES} | {"/hub": html("Birds", BIRDS, dull + good)}
    pages |= {path: article(path, subject="town") for path, _ in dull}
    return serve(pages | {path: article(path) for path, _ in good}), {path for path, _ in good}


def test_a_crowded_window_takes_the_links_that_look_best(serve, tmp_path):
    site, good = hub_with_few_good_links(serve)
    crawl(tmp_path, [site], EXAMPLES, variables=CROWDED, max_pages=150)
    after_the_hub = site.requested[site.requested.index("/hub") + 1 :]
    assert good <= set(after_the_hub[:8])
    assert set(site.pages) <= set(site.requested)  # the others have waited for a later window


def trainings(folder):
    with sqlite3.connect(folder / "bingo.db") as db:
        return db.execute("SELECT count(*) FROM models").fetchone()[0]


def test_there_is_no_retraining_while_all_that_waits_will_be_fetched_anyway(serve, tmp_path):
    site, counts = serve(articles(400)), []
    for name, tunnel in (("free", {}), ("limited", {"max_tunnel": 9})):  # where the model decides the reach
        (tmp_path / name).mkdir()
        crawl(tmp_path / name, [site], EXAMPLES, max_pages=420, **tunnel)
        counts.append(trainings(tmp_path / name))
    assert counts[0] < counts[1]


def test_a_few_new_pages_are_learned_only_when_they_have_added_up(serve, tmp_path):
    site, counts = serve(articles(80)), []
    for requests in (60, 2, 2):
        crawl(tmp_path, [site], EXAMPLES, max_pages=requests)
        counts.append(trainings(tmp_path))
    assert counts[0] == counts[1] < counts[2]
    assert len(exported(tmp_path, site)) == len(site.requested) - site.requested.count("/robots.txt")


def test_after_a_crawl_the_one_file_holds_the_whole_database(serve, tmp_path):
    crawl(tmp_path, [serve(articles(8))], EXAMPLES, max_pages=6)
    subprocess.run([BINGO, "crawl"], cwd=tmp_path, env=environment(), check=True, capture_output=True)
    assert [file.name for file in tmp_path.glob("bingo.db*")] == ["bingo.db"]
    assert "/7" in bingo(tmp_path, "export", "documents", "--all").stdout


def test_places_that_came_after_the_last_ranking_are_not_left_behind(serve, tmp_path):
    """Each host is full after one page, and that page alone tells of another host."""
    firsts, seconds = ([serve({}) for _ in range(6)] for _ in range(2))
    for number, (first, second) in enumerate(zip(firsts, seconds, strict=True)):
        first.pages["*"] = article(f"first {number}", second.url("/"))
        second.pages["*"] = article(f"second {number}")
    hub = serve({"/": page(*(site.url(path) for site in firsts for path in ("/a", "/b", "/c")))})
    racing = {
        "bingo.crawl.frontier.window.LARGEST_BATCH": 1,
        "bingo.crawl.frontier.window._CELLS_A_PAGE": 0.001,
    }
    crawl(tmp_path, [hub, *firsts, *seconds], variables={"patched": racing}, max_host_pages=1)
    assert all(site.requested for site in seconds)
