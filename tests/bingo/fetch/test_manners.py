"""Sparing hosts, and doing as pages and settings ask."""

import base64
import gzip
import time
from itertools import pairwise

import pytest

from bingo.model.directives import directives
from tests.bingo.crawl.birds import EXAMPLES, article, articles, crawl, exported, logged, page
from tests.bingo.portals import catalogue
from tests.commands import bingo, rows
from tests.servers import Answer, redirect
from tests.waiting import wait_for


def gaps(site):
    return [later.at - earlier.at for earlier, later in pairwise(site.hits[1:])]


def test_a_failing_host_is_backed_off_then_suspended_and_a_slow_one_rests(serve, tmp_path):
    def slowly(_):
        time.sleep(1.1)
        return page()

    failing, slow = (serve({"/robots.txt": "", "*": answer}) for answer in (Answer(status=502), slowly))
    elsewhere = [*(failing.url(f"/{n}") for n in range(20)), slow.url("/a"), slow.url("/b")]
    site = serve(articles(30, *elsewhere))
    crawl(tmp_path, [site, failing, slow], EXAMPLES)
    assert len(failing.requested) == 5
    assert all(gap >= least for gap, least in zip(gaps(failing), (0.2, 0.4, 0.8, 1.6), strict=True))
    assert gaps(slow)[0] >= 2.2
    assert set(site.pages) <= set(site.requested)
    assert rows(tmp_path, "status", "--json")[0]["put_off"] == {
        failing.host: "its host failed 5 times in a row"
    }


def test_a_host_that_hangs_stalls_no_other(serve, tmp_path):
    def when_the_other_is_done(_):
        wait_for(lambda: set(site.pages) <= set(site.requested), 100)
        seen.append(set(site.requested))
        return page()

    seen, hanging = [], serve({"/": when_the_other_is_done})
    site = serve(articles(40, hanging.url("/")))
    crawl(tmp_path, [site, hanging], EXAMPLES, timeout=120)
    assert set(site.pages) <= seen[0]


def test_a_page_that_fails_for_a_passing_reason_gets_two_tries_in_each_of_three_runs(serve, tmp_path):
    site = serve(
        {
            "/": page("/flaky", "/broken", "/missing"),
            "/flaky": Answer(status=500),
            "/broken": Answer(status=500),
        }
    )
    crawl(tmp_path, [site])
    site.pages["/flaky"] = page()
    for _ in range(3):
        bingo(tmp_path, "crawl")
    assert [site.requested.count(path) for path in ("/flaky", "/broken", "/missing")] == [3, 6, 1]


def test_noindex_and_nofollow_are_honoured(serve, tmp_path):
    def marked(name, content, agent="robots"):
        return article(name, f"/behind{name}", head=f'<meta name="{agent}" content="{content}">')

    def tagged(name, tag):
        return Answer(article(name, f"/behind{name}"), headers={"X-Robots-Tag": tag})

    special = {
        "/noindex": marked("/noindex", "NoIndex, follow"),
        "/nofollow": marked("/nofollow", "nofollow", "bingo"),
        "/none": tagged("/none", "none"),
        "/others": tagged("/others", "otherbot: noindex, nofollow"),
        "/rel": article("/rel", foot='<a rel="ugc nofollow" href="/behind/rel">bird</a>'),
    }
    site = serve(articles(5, *special) | special | {"/1": marked("/1", "noindex")})
    crawl(tmp_path, [site], EXAMPLES)
    assert {path for path in site.requested if "behind" in path} == {
        "/behind/noindex",
        "/behind/others",
        "/behind/1",
    }
    assert set(exported(tmp_path, site)) == {"/0", "/2", "/3", "/4", "/nofollow", "/others", "/rel"}
    assert "it is marked noindex" in bingo(tmp_path, "why", site.url("/none")).stdout


@pytest.mark.parametrize(
    ("line", "meant"),
    [
        ("noindex nofollow", "noindex nofollow"),
        ("max-snippet: 20, noindex", "noindex"),
        ("unavailable_after: Friday, 25 Jun 2100 15:00:00 GMT, nofollow", "nofollow"),
        ("otherbot: none, Bingo: nofollow", "nofollow"),
        ("max-image-preview: none", ""),
    ],
)
def test_how_directives_are_read(line, meant):
    assert [name for name in ("noindex", "nofollow") if getattr(directives([line]), name)] == meant.split()


@pytest.mark.parametrize("template", [catalogue.listed, catalogue.jumbled])
def test_on_a_portal_they_keep_only_the_result_page_itself_out(serve, tmp_path, template):
    def marked(hit):
        answer = books.answer(hit)
        answer = answer if isinstance(answer, Answer) else Answer(answer)
        answer.headers = answer.headers | {"X-Robots-Tag": "noindex, nofollow"}
        return answer

    books = catalogue.Catalogue({"owls": 25}, template=template)
    site = serve(books.pages | {"*": marked})
    catalogue.configure(tmp_path, [site])
    catalogue.add(tmp_path, site)
    records = catalogue.harvest(tmp_path)
    if template is catalogue.listed:
        assert catalogue.titles_by_path(records) == catalogue.truth(books)
    else:
        assert rows(tmp_path, "status", "--json")[0]["urls"]["queued"] >= 10
    assert not any("/search" in hit["url"] for hit in rows(tmp_path, "search", "owl", "--json"))


def test_portal_list_says_at_once_that_robots_txt_forbids_a_portal(serve, tmp_path):
    site = serve(catalogue.Catalogue().pages | {"/robots.txt": "User-agent: *\nDisallow: /search"})
    catalogue.configure(tmp_path, [site])
    bingo(tmp_path, "portal", "add", site.url("/"))
    assert "robots.txt forbids it" in bingo(tmp_path, "portal", "list").stdout


def test_what_is_set_for_a_host_reaches_no_other_and_is_kept_nowhere(serve, tmp_path):
    other = serve({"*": page("/more")})
    renewing = Answer(
        page("/away", "/inner/1", other.url("/linked")), headers={"Set-Cookie": "visit=renewed"}
    )
    site = serve({"/": renewing, "/away": redirect(other.url("/sent")), "*": page()})
    cookies = [
        "#HttpOnly_127.0.0.1\tFALSE\t/\tFALSE\t0\tlogin\tSECRET-cookie",
        "127.0.0.1\tFALSE\t/\tFALSE\t4102444800\tvisit\tSECRET-old",
        "127.0.0.1\tFALSE\t/inner\tFALSE\t0\tinner\t",
        "127.0.0.1\tFALSE\t/\tTRUE\t0\tsecure\tSECRET-tls",
        "127.0.0.1\tFALSE\t/\tFALSE\t1\texpired\tSECRET-expired",
        ".example.org\tTRUE\t/\tFALSE\t0\tforeign\tSECRET-foreign",
    ]
    (tmp_path / "cookies.txt").write_text("\r\n".join(cookies), encoding="utf-8-sig")
    table = {
        "headers": {"X-Key": "SECRET-key"},
        "user": "bäcker",
        "password": "SECRET-word",
        "cookies": "cookies.txt",
    }
    hosts = [{"name": site.url(""), **table}, {"name": other.host, **table}]  # the second is for https only
    crawl(tmp_path, [site, other], top={"host": hosts}, warc="warc")

    login = base64.b64encode("bäcker:SECRET-word".encode()).decode()
    assert {(hit.headers["X-Key"], hit.headers["Authorization"]) for hit in site.hits} == {
        ("SECRET-key", f"Basic {login}")
    }
    sent = {hit.target: hit.headers["Cookie"] for hit in site.hits}
    assert sent["/"] == "login=SECRET-cookie; visit=SECRET-old"
    assert sent["/inner/1"] == "inner=; login=SECRET-cookie; visit=renewed"  # the longer path first
    assert {"/sent", "/linked"} <= set(other.requested)
    assert not any("SECRET" in str(hit.headers) or "Authorization" in hit.headers for hit in other.hits)
    said = [
        bingo(tmp_path, *words).stdout
        for words in (["log"], ["status", "--json"], ["export", "documents", "--all"])
    ]
    assert "SECRET" not in "".join(said)
    assert b"SECRET" not in b"".join(path.read_bytes() for path in tmp_path.glob("bingo.db*"))
    (archive,) = (gzip.decompress(path.read_bytes()) for path in (tmp_path / "warc").iterdir())
    assert b"SECRET" not in archive and login.encode() not in archive


def test_a_proxy_serves_its_host_alone(serve, tmp_path):
    behind, other = serve({}), serve({"*": page()})
    proxy = serve({behind.url("/"): page("/away"), behind.url("/away"): redirect(other.url("/"))})
    host = {"name": behind.host, "proxy": f"http://me:p%40ss@{proxy.host}"}
    crawl(tmp_path, [behind, other], top={"host": [host]})
    assert [hit.target for hit in proxy.hits] == [behind.url(path) for path in ("/robots.txt", "/", "/away")]
    assert {hit.headers["Proxy-Authorization"] for hit in proxy.hits} == {
        f"Basic {base64.b64encode(b'me:p@ss').decode()}"
    }
    assert (behind.hits, other.requested) == ([], ["/"])
    assert not any("Proxy-Authorization" in hit.headers for hit in other.hits)


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        ('name = "*"\npassword = "SECRET"', "may only have a proxy"),
        ('name = "example.org"\npassword = SECRET', "Line 5 cannot be read"),
        ('name = "example.org"\nheaders = { X = "SECRET\\r\\nY: 1" }', "on one line"),
        ('name = "example.org"\nproxy = "me:SECRET@proxy"', "write a URL"),
    ],
)
def test_a_mistake_in_a_host_table_is_named_without_its_secret(tmp_path, table, cause):
    (tmp_path / "bingo.toml").write_text(f'[crawl]\ncontact = "a@example.org"\n[[host]]\n{table}')
    message = bingo(tmp_path, "status", code=2).stderr
    assert cause in message
    assert "SECRET" not in message


def test_patterns_and_limits_hold_until_they_are_lifted(serve, tmp_path):
    large = serve({"*": page()})
    pages = {
        "/": page(
            "/in/1",
            "/in/bär/x",
            "/in/skip.txt",
            "/out",
            "/in/hop",
            *(large.url(f"/in/{n}") for n in range(9)),
        )
    }
    site = serve(
        pages | {"/in/1": page("/in/2"), "/in/2": page("/in/3"), "/in/hop": redirect("/outer"), "*": page()}
    )
    patterns = {"include": [site.url(""), "*/in/*"], "exclude": ["*.txt", site.url("/in/bär/*")]}
    crawl(tmp_path, [site, large], max_depth=2, max_host_pages=6, **patterns)
    assert sorted(site.requested) == ["/", "/in/1", "/in/2", "/in/hop"]
    assert logged(tmp_path, site)["/in/skip.txt"]["detail"] == 'crawl.exclude has "*.txt"'
    bingo(tmp_path, "crawl")
    assert len(large.requested) == 6
    crawl(tmp_path, [site, large])
    assert {"/in/3", "/in/b%C3%A4r/x", "/in/skip.txt", "/out", "/outer"} <= set(site.requested)
    assert len(large.requested) == 9
