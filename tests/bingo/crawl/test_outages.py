"""One night proves nothing: what is stored survives a host that answers alike, or mostly fails."""

import random
import time
from email.utils import formatdate, parsedate_to_datetime

import pytest

from bingo.crawl.outages.evidence import evidence
from bingo.crawl.outages.host_tally import HostTally
from bingo.crawl.visits import Visit
from bingo.model.document import ParsedDocument, StoredDocument
from bingo.model.frontier_entry import FrontierEntry, Source, UrlState
from bingo.model.http import Reply
from tests.bingo.crawl.birds import EXAMPLES, article, articles, crawl, exported, logged
from tests.commands import bingo, rows
from tests.servers import Answer, redirect
from tests.stored import connected, in_directory, stored_texts
from tests.webs import prose

AT_ONCE = {"revisit_after": "0.001s", "revisit_share": 1.0}
PAGES = 14
BUILT = time.time() - 86400
AFTER_WEEKS = {"bingo.store.crawl.outages.LONGEST_FAILURE": 0}
LONG_NOTICE = prose(random.Random(0), "town", length=200)


def dated(body, modified):
    def answer(hit):
        since = hit.headers.get("If-Modified-Since")
        if since and int(modified) <= parsedate_to_datetime(since).timestamp():
            return Answer(status=304)
        return Answer(body, headers={"Last-Modified": formatdate(modified, usegmt=True)})

    return answer


def healthy(**changed):
    pages = {path: dated(body, BUILT) for path, body in articles(PAGES).items()}
    return pages | {f"/{name}": dated(body, BUILT + 10) for name, body in changed.items()}


def night(folder, **options):
    return rows(folder, "crawl", "--json", **options)[0]["warnings"]


BAD_NIGHTS = {
    "a notice with a date": {"*": dated("<title>Pause</title><p>Wir sind bald wieder da.", time.time())},
    "a long notice that names the URL": {"*": lambda hit: f"<p>{hit.target} at {time.time()} {LONG_NOTICE}"},
    "notices in turn": {"*": lambda hit: f"<p>{prose(random.Random(hit.target), 'town', length=9)}"},
    "a long notice with changing teasers": {
        "*": lambda hit: f"<p>{LONG_NOTICE[:300]}<p>{prose(random.Random(hit.target), 'football', length=50)}"
    },
    "a notice on some pages": healthy() | {f"/{n}": f"<p>{LONG_NOTICE}" for n in (1, 3, 8, 9)},
    "404": {},
    "403": {"*": Answer(status=403)},
    "a move to one page": {"*": Answer(status=301, headers={"Location": "/x"}), "/x": f"<p>{LONG_NOTICE}"},
    "a detour": {"*": redirect("/x"), "/x": f"<p>{LONG_NOTICE}"},
    "robots.txt of a test site": {"/robots.txt": "User-agent: *\nDisallow: /"},
    "all but three missing": {path: page for path, page in healthy().items() if path in ("/2", "/7", "/11")},
}


@pytest.mark.parametrize("kind", BAD_NIGHTS)
def test_a_bad_night_changes_nothing_is_reported_and_heals(serve, tmp_path, kind):
    site = serve(healthy())
    crawl(tmp_path, [site], EXAMPLES, **AT_ONCE)
    listed, texts = in_directory(tmp_path), stored_texts(tmp_path)
    assert len(listed) == PAGES

    site.pages = {"/robots.txt": ""} | BAD_NIGHTS[kind]
    assert any(f"{site.host} has been out of order" in warning for warning in night(tmp_path))
    assert in_directory(tmp_path) == listed and stored_texts(tmp_path).items() >= texts.items()

    site.pages = healthy(**{"3": article("/3").replace("</p>", " A condor.</p>", 1)})
    assert night(tmp_path) == []
    assert "condor" in in_directory(tmp_path)[site.url("/3")]
    assert logged(tmp_path, site)["/4"]["status"] == 304, "the validators have stayed"


def test_a_host_that_stays_down_is_reported_each_night_and_then_leaves(serve, tmp_path, database):
    site = serve(healthy())
    crawl(tmp_path, [site], EXAMPLES, top={"database": database}, **AT_ONCE)
    site.pages = BAD_NIGHTS["a notice with a date"]
    assert night(tmp_path)

    site.hits.clear()
    settings = tmp_path / "bingo.toml"
    settings.write_text(settings.read_text().replace("0.001s", "20h"))
    assert f"({PAGES}) stay" in night(tmp_path)[0], "also on a night when none of its pages is due"
    assert (len(site.requested), len(in_directory(tmp_path))) == (3, PAGES)

    assert "have left the directory" in night(tmp_path, patched=AFTER_WEEKS)[0]
    assert in_directory(tmp_path) == {}
    settings.write_text(settings.read_text().replace("20h", "0.001s"))
    assert night(tmp_path) == []
    assert not any("bald" in text for text in stored_texts(tmp_path).values())

    site.pages = healthy()
    assert night(tmp_path) == []
    assert len(in_directory(tmp_path)) == PAGES


def test_a_host_that_mostly_fails_is_reported_also_when_only_its_good_pages_are_due(serve, tmp_path):
    site = serve(articles(36))
    crawl(tmp_path, [site], EXAMPLES, **AT_ONCE)
    site.pages = {path: page for path, page in site.pages.items() if int(path[1:]) < 15}
    assert "out of order" in night(tmp_path)[0]
    with connected(tmp_path) as db:
        db.exec_driver_sql("UPDATE watches SET checked = checked + 1000 WHERE failing_since IS NOT NULL")
    assert "out of order" in night(tmp_path)[0] and len(in_directory(tmp_path)) == 36


def test_single_pages_leave_at_once_and_return(serve, tmp_path):
    site = serve(healthy())
    crawl(tmp_path, [site], EXAMPLES, **AT_ONCE)
    site.pages |= {f"/{8 + n}": Answer(status=status) for n, status in enumerate((401, 403, 404, 451))}
    site.pages["/robots.txt"] = "User-agent: *\nDisallow: /12"
    assert not any("out of order" in warning for warning in night(tmp_path))
    assert set(exported(tmp_path, site)) == {f"/{n}" for n in (*range(8), 13)}
    site.pages = healthy()
    night(tmp_path)
    assert len(in_directory(tmp_path)) == PAGES


@pytest.mark.parametrize(
    ("others", "left"), [(healthy(), PAGES - 1), ({}, PAGES)], ids=["work", "are missing"]
)
def test_where_one_page_is_due_the_others_are_asked(serve, tmp_path, others, left):
    site = serve(healthy() | {"/9": article("/9")})  # without a date, it is due long before the others
    site.pages |= {path: dated(body, 1e9) for path, body in articles(PAGES).items() if path != "/9"}
    crawl(tmp_path, [site], EXAMPLES)
    site.pages = {path: page for path, page in others.items() if path != "/9"}
    site.hits.clear()
    crawl(tmp_path, [site], EXAMPLES, revisit_after="0.001s", revisit_share=0.003)
    assert site.requested[0] == "/9" and 2 <= len(site.requested) <= 4
    assert len(in_directory(tmp_path)) == left


def test_a_notice_is_found_above_a_long_text_that_all_pages_share(serve, tmp_path):
    shared = f"<p>{prose(random.Random(1), 'birds', length=900)}</p>"
    site = serve({path: page.replace("<div>", f"{shared}<div>") for path, page in articles(8).items()})
    crawl(tmp_path, [site], EXAMPLES, **AT_ONCE)
    texts = stored_texts(tmp_path)
    site.pages = {"*": f"<p>Back soon.</p>{shared}", "/robots.txt": ""}
    assert "out of order" in night(tmp_path)[0] and stored_texts(tmp_path) == texts


def test_an_outage_that_ends_during_the_run_removes_nothing(serve, tmp_path):
    site = serve(articles(PAGES))
    crawl(tmp_path, [site], EXAMPLES, **AT_ONCE)
    site.hits.clear()
    site.pages = {
        "*": lambda hit: articles(PAGES).get(hit.target, "") if len(site.hits) > 6 else Answer(status=404)
    }
    night(tmp_path)
    assert len(in_directory(tmp_path)) == PAGES


def test_one_last_request_does_not_prove_a_new_text(serve, tmp_path):
    site = serve(healthy())
    crawl(tmp_path, [site], EXAMPLES, **AT_ONCE)
    texts, site.pages = stored_texts(tmp_path), {"*": f"<p>{LONG_NOTICE}", "/robots.txt": ""}
    bingo(tmp_path, "crawl", "--max-pages", 1)
    assert stored_texts(tmp_path) == texts


def test_examples_that_first_came_as_a_notice_are_fetched_again(serve, tmp_path):
    site = serve({"*": dated(f"<p>{LONG_NOTICE}", time.time()), "/robots.txt": ""})
    assert "have the same text" in crawl(tmp_path, [site], EXAMPLES, code=1).stderr
    site.pages = healthy()
    night(tmp_path)
    assert len(in_directory(tmp_path)) == PAGES and "council" not in str(in_directory(tmp_path))


def test_a_relaunch_is_no_outage(serve, tmp_path):
    site = serve(articles(8))
    crawl(tmp_path, [site], EXAMPLES, **AT_ONCE)
    site.pages = {path: article(f"new {path}") for path in site.pages}
    assert night(tmp_path) == []
    assert {row["title"] for row in exported(tmp_path, site).values()} == {
        f"new {path}" for path in site.pages
    }


def test_the_only_page_of_a_host_is_compared_with_its_home_page_or_seen_twice(serve, tmp_path):
    parked, homeless = serve({"/a": article("a")}), serve({"/b": article("b")})
    site = serve(articles(5, parked.url("/a"), homeless.url("/b")))
    crawl(tmp_path, [site, parked, homeless], EXAMPLES, **AT_ONCE)
    listed = in_directory(tmp_path)
    parked.pages, homeless.pages = {"*": f"<p>{LONG_NOTICE}", "/robots.txt": ""}, {}
    night(tmp_path)
    assert in_directory(tmp_path) == listed and len(listed) == 7
    night(tmp_path)
    assert listed.keys() - in_directory(tmp_path).keys() == {homeless.url("/b")}


@pytest.mark.parametrize("settings", [AT_ONCE, {}], ids=["pages are due", "none is"])
def test_new_pages_that_were_met_in_an_outage_are_fetched_again(serve, tmp_path, settings):
    site = serve(articles(PAGES))
    crawl(tmp_path, [site], EXAMPLES, max_pages=8)
    site.pages = {}
    assert "out of order" in crawl(tmp_path, [site], EXAMPLES, **settings).stderr
    site.pages = articles(PAGES)
    night(tmp_path)
    assert len(in_directory(tmp_path)) == PAGES


@pytest.mark.parametrize("seed", range(40))
def test_in_any_order_a_minority_is_believed_and_a_majority_is_not(seed):
    dice, tally = random.Random(seed), HostTally()
    lost = dice.choice([*range(1, 9), *range(11, 21)])
    for number in [*dice.sample(range(20), 20), *([20] if lost < 10 else [])]:
        url, text = f"http://a.test/{number}", prose(random.Random(number), "birds")
        page = None if number < lost else ParsedDocument(url, "text/html", "", text)
        entry = FrontierEntry(
            url, state=UrlState.FETCHED if page else UrlState.FAILED, outcome=None if page else "404"
        )
        visit = Visit(entry, page, Reply(entry.url, 200 if page else 404), is_revisit=True)
        tally.suspects += filter(
            None, [tally.add(visit, evidence(visit, StoredDocument(entry.id, url, "", text, Source.LINK)))]
        )
    assert [tally.doubt(suspect) is None for suspect in tally.suspects] == [lost < 10] * lost


def test_passing_failures_are_tried_again_within_the_run(serve, tmp_path):
    def after(*failures, then):
        answers = iter(failures)
        return lambda _: next(answers, then)

    busy, cut_off = (
        Answer(status=429, headers={"Retry-After": "1"}),
        Answer("<p>", headers={"Content-Length": 99, "Connection": "close"}),
    )
    site = serve(
        {
            "/robots.txt": after(Answer(status=503), then=""),
            "/0": after(busy, busy, then=article("/0", "/1", "/2", "/broken")),
            "/1": after(Answer(status=502), then=article("/1")),
            "/2": after(cut_off, then=article("/2")),
            "/broken": Answer(status=500),
        }
    )
    crawl(tmp_path, [site], ["/0"])
    assert set(exported(tmp_path, site, "--all")) == {"/0", "/1", "/2"}
    asked = [hit.at for hit in site.hits if hit.target == "/0"]
    assert len(asked) == 3 and asked[1] - asked[0] >= 1
    assert site.requested.count("/broken") == 2


def test_a_part_of_a_page_is_not_stored(serve, tmp_path):
    def partial(body, total):
        return Answer(body, 206, headers={"Content-Range": f"bytes 0-{len(body) - 1}/{total}"})

    site = serve(articles(6, "/part", "/whole"))
    site.pages |= {
        "/part": partial(article("part"), 10**6),
        "/whole": partial(whole := article("whole"), len(whole)),
    }
    crawl(tmp_path, [site], EXAMPLES, **AT_ONCE)
    assert exported(tmp_path, site, "--all").keys() - articles(6).keys() == {"/whole"}
    assert logged(tmp_path, site)["/part"]["result"] == "postponed"
    texts = stored_texts(tmp_path)
    site.pages["/5"] = partial(article("/5")[:400], 10**6)
    night(tmp_path)
    assert stored_texts(tmp_path) == texts


def test_a_proxy_that_wants_a_login_says_nothing_of_pages_or_robots(serve, tmp_path):
    site = serve({})
    proxy = serve({"*": Answer(status=407)})
    top = {"host": [{"name": "*", "proxy": proxy.url("")}]}
    assert "the proxy answered 407" in crawl(tmp_path, [site], EXAMPLES, code=1, top=top).stderr
    assert {hit.target for hit in proxy.hits} == {site.url("/robots.txt")}
    proxy.pages[site.url("/robots.txt")] = ""
    assert "the proxy asks for a login" in bingo(tmp_path, "crawl", code=1).stderr
    proxy.pages = {site.url(path): page for path, page in articles(6).items()}
    bingo(tmp_path, "crawl")
    assert len(in_directory(tmp_path)) == 6
