"""Later runs: revisits, changes, gone pages, sitemaps and feeds."""

import gzip
import time
from dataclasses import replace
from email.utils import formatdate

import pytest

from bingo.crawl.revisits.changes import is_news
from bingo.model.document import StoredDocument
from bingo.model.frontier_entry import Source
from tests.bingo.crawl.birds import EXAMPLES, article, articles, crawl, exported, logged
from tests.commands import bingo, rows
from tests.servers import Answer, redirect

AT_ONCE = {"revisit_after": "0.001s", "revisit_share": 1.0}


def conditional(body, name, header, value):
    def answer(hit):
        return Answer(status=304) if hit.headers.get(header) == value else Answer(body, headers={name: value})

    return answer


def test_a_later_run_finds_what_is_changed_new_and_gone(serve, tmp_path, database):
    def footed(path, footer, *links):
        return Answer(
            article(path, *links, foot=f"<div>{footer}</div>"),
            headers={"Last-Modified": formatdate(usegmt=True)},
        )

    paths = [f"/{number}" for number in range(16)]
    site = serve({path: footed(path, "Brought to you by the county club", *paths) for path in paths})
    site.pages["/5"] = conditional(site.pages["/5"].body, "ETag", "If-None-Match", '"five"')
    site.pages["/6"] = conditional(
        site.pages["/6"].body, "Last-Modified", "If-Modified-Since", formatdate(usegmt=True)
    )
    crawl(tmp_path, [site], EXAMPLES, top={"database": database}, **AT_ONCE)
    before, between = (
        exported(tmp_path, site),
        time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(time.time() + 1)),
    )
    time.sleep(1)

    site.pages |= {
        path: footed(path, "A new sponsor pays for these pages", *paths)
        for path in paths
        if path not in ("/5", "/6")
    }
    site.pages["/7"].body = site.pages["/7"].body.replace("</p>", " A condor has hatched.</p>", 1)
    site.pages["/8"].body += '<a href="/new">bird nest</a>'
    site.pages |= {
        "/new": article("/new"),
        "/9": Answer(status=410),
        "/10": "<title>Page not found</title>",
        "/11": Answer(status=301, headers={"Location": "/moved"}),
        "/15": redirect("/login"),
        "/login": "<title>Log in</title><input type=password>",
        "/moved": site.pages["/11"],
        "/12": Answer(status=500),
        "/13": "<title>Just a moment...</title><p>Verifying you are human.</p>",
        "/14": Answer(site.pages["/14"].body, headers={"X-Robots-Tag": "noindex"}),
    }
    bingo(tmp_path, "crawl")
    lines, after = logged(tmp_path, site), exported(tmp_path, site)
    assert [(lines[path]["status"], lines[path]["result"]) for path in ("/5", "/6")] == [
        (304, "unchanged")
    ] * 2
    assert set(after) == set(before) - {"/9", "/10", "/11", "/14"} | {"/new", "/moved"}
    news = exported(tmp_path, site, "--all", "--since", between)
    assert {path for path in news if news[path]["gone_at"]} == {"/9", "/10", "/11"}
    assert {"/7", "/new", "/moved", "/14"} <= set(news) - {"/5", "/6"} == set(news)
    assert {path for path in after if after[path]["changed_at"] >= between} == {"/7", "/new"}
    assert after["/7"]["first_seen_at"] == before["/7"]["first_seen_at"] < after["/7"]["changed_at"]
    assert [hit["url"] for hit in rows(tmp_path, "search", "condor", "--json")] == [site.url("/7")]

    site.pages["/9"] = footed("/9", "A new sponsor pays for these pages", *paths)
    bingo(tmp_path, "crawl")
    assert exported(tmp_path, site, "--since", between)["/9"]["gone_at"] is None
    bingo(tmp_path, "doctor")


def test_revisits_keep_to_their_share_and_favour_pages_that_change(serve, tmp_path):
    site = serve(articles(8) | {"/7": lambda _: article(f"news {time.time()}")})
    crawl(tmp_path, [site], EXAMPLES)
    site.hits.clear()
    bingo(tmp_path, "crawl")
    assert site.requested == [], "nothing is due on the same day"
    for _ in range(3):
        crawl(tmp_path, [site], EXAMPLES, **AT_ONCE)
    site.hits.clear()
    crawl(tmp_path, [site], EXAMPLES, revisit_after="0.001s", revisit_share=0.1, max_pages=20)
    assert (len(site.requested), site.requested[0]) == (2, "/7")


def test_a_copy_takes_the_place_of_an_original_that_is_gone(serve, tmp_path):
    site = serve(articles(6) | {"/5": article("/5", "/copy"), "/copy": article("/5", "/copy")})
    crawl(tmp_path, [site], EXAMPLES, **AT_ONCE)
    assert "/copy" not in exported(tmp_path, site)
    del site.pages["/5"]
    for _ in range(2):
        bingo(tmp_path, "crawl")
    assert set(exported(tmp_path, site)) == {*EXAMPLES, "/copy"}


def test_sitemaps_and_feeds_bring_new_pages_and_tell_of_changes(serve, tmp_path):
    def xml(text):
        return Answer(text, content_type="application/xml")

    def sitemap(**dates):
        entries = "".join(
            f"<url><loc>{site.url('/' + n)}</loc><lastmod>{d}</lastmod></url>" for n, d in dates.items()
        )
        foreign = f"<url><loc>{other.url('/')}</loc></url>"
        return Answer(gzip.compress(f'<urlset xmlns="urn:s">{entries}{foreign}</urlset>'.encode()))

    other, site = (
        serve({}),
        serve(articles(5) | {f"/{name}": article(name) for name in ("a", "b", "c", "post", "entry")}),
    )
    site.pages |= {
        "/robots.txt": f"Sitemap: {site.url('/index.xml')}",
        "/index.xml": xml(
            f"<sitemapindex><sitemap><loc>{site.url('/map.xml.gz')}</loc></sitemap></sitemapindex>"
        ),
        "/map.xml.gz": sitemap(a="2020-01-01", b="2020-01-01"),
        "/1": article("/1", head='<link rel="alternate" type="application/rss+xml" href="/rss">'),
        "/2": article("/2", head='<link rel="alternate" type="application/atom+xml" href="/atom">'),
        "/rss": xml("<rss><channel><item><title>Bird</title><link>/post</link></item></channel></rss>"),
        "/atom": xml(
            '<feed xmlns="urn:a"><entry><link rel="edit" href="/edit"/><link href="/entry"/></entry></feed>'
        ),
    }
    for name in "ab":  # old pages, which would not be due for long
        site.pages[f"/{name}"] = Answer(
            article(name), headers={"Last-Modified": formatdate(1e9, usegmt=True)}
        )
    crawl(tmp_path, [site, other], EXAMPLES, revisit_after="1s")
    assert set(exported(tmp_path, site)) == {*EXAMPLES, "/a", "/b", "/post", "/entry"}
    time.sleep(1)
    site.hits.clear()
    site.pages["/map.xml.gz"] = sitemap(
        a="2020-01-01", b=time.strftime("%Y-%m-%dT%H:%M:%S+00:00", time.gmtime()), c=""
    )
    bingo(tmp_path, "crawl")
    assert {"/a", "/b", "/c"}.intersection(site.requested) == {"/b", "/c"}
    assert other.hits == []


def nights(folder, count, **options):
    for _ in range(count):
        bingo(folder, "crawl", **options)


def test_a_dead_host_keeps_no_other_from_being_revisited_and_leaves_in_the_end(serve, tmp_path):
    dying = serve({f"/{n}": article(f"dying {n}") for n in range(12)})
    site = serve(articles(6, *map(dying.url, dying.pages)))
    crawl(tmp_path, [site, dying], EXAMPLES)
    dying.pages["/robots.txt"] = Answer(status=503)
    crawl(tmp_path, [site, dying], EXAMPLES, revisit_after="0.001s", max_pages=40)
    site.hits.clear()
    nights(tmp_path, 3)
    assert len(site.requested) >= 6
    assert len(exported(tmp_path, site)) == 18
    nights(tmp_path, 3, patched={"bingo.store.crawl.outages.LONGEST_FAILURE": 0})
    assert set(exported(tmp_path, site)) == set(articles(6))


def test_what_stood_in_the_way_once_does_not_for_ever(serve, tmp_path):
    def moved(path):
        return Answer(status=301, headers={"Location": path})

    hindered = {
        "/detour": redirect("/1"),
        "/denied": Answer(status=403),
        "/closed": "",
        "/swap": moved("/swap/"),
    }
    soft = conditional(article("/soft"), "ETag", "If-None-Match", '"same"')
    others = {"/swap/": article("/swap"), "/soft": soft, "/robots.txt": "User-agent: *\nDisallow: /closed"}
    site = serve(articles(5, *hindered, "/soft") | hindered | others)
    crawl(tmp_path, [site], EXAMPLES, **AT_ONCE)
    site.pages |= {path: article(path) for path in hindered}
    site.pages |= {"/swap/": moved("/swap"), "/robots.txt": "", "/soft": "<title>404</title>"}
    bingo(tmp_path, "crawl")
    assert set(exported(tmp_path, site)) == {*EXAMPLES, *hindered}
    site.pages["/soft"] = soft
    bingo(tmp_path, "crawl")
    assert "/soft" in exported(tmp_path, site)


BODY = "Owls hunt at dusk.\nThey nest in barns.\nVoles are their prey.\nTickets cost 5 pounds."


@pytest.mark.parametrize(
    ("old", "new", "sibling", "expected"),
    [
        ("\nGenerated 12:00:01", "\nGenerated 13:15:09", "", False),
        ("", "\n© 2027 The club", "", False),
        ("\nOur motto", "\nA better motto", "Gulls.\nOur motto", False),
        ("\nOur motto", "\nA better motto", "Gulls.\nA better motto", False),
        ("\nOur motto", "\nThe barn fell down.\nOur motto", "Gulls.\nOur motto", True),
        ("\nOpen on Mondays", "\nClosed on Mondays", "Gulls.", True),
        ("\nViews: 12\na\nb\nc\nd", "\nViews: 13\na\nb\nc\nd", "", False),
        ("\nUpdated 3 May\na\nb\nc\nd", "\nUpdated 1 June\na\nb\nc\nd", "", False),
        ("\nExam on 2027-01-05", "\nNo exam on 2027-01-05", "", True),
        ("\nAdults pay 6", "\nAdults pay 7", "Gulls.", True),
        ("\nGenerated 12:00:01", "\nThe barn fell down.\nGenerated 13:15:09", "", True),
    ],
)
def test_what_counts_as_a_change(old, new, sibling, expected):
    page = StoredDocument(1, "http://example.org/", "Owls", BODY, Source.LINK)
    versions = (replace(page, text=BODY + ending) for ending in (old, new))
    assert is_news(*versions, [replace(page, text=sibling)]) == expected
