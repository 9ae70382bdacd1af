"""Replies that break the rules of HTTP, but that a browser shows."""

import gzip
from itertools import count

from tests.bingo.crawl.birds import article, crawl, exported, logged
from tests.commands import bingo
from tests.servers import serve_raw


def reply(body, *headers, length=None, status=b"200 OK"):
    framing = [] if length is False else [b"Content-Length: %d" % (length or len(body))]
    lines = [b"HTTP/1.1 " + status, b"Content-Type: text/html", b"Connection: close", *headers, *framing]
    return b"\r\n".join([*lines, b"", body])


def text(name):
    return article(name).encode().removesuffix(b"</body></html>")


def chunked(body, after_size=b"", end=b"0\r\n\r\n"):
    return reply(
        b"%x%b\r\n%b\r\n%b" % (len(body), after_size, body, end), b"Transfer-Encoding: chunked", length=False
    )


def crawl_all(folder, replies, **settings):
    with serve_raw({"/": reply(article("/", *replies).encode()), **replies}) as site:
        crawl(folder, [site], **settings)
    return site


def test_sloppy_replies_give_their_pages(tmp_path):
    packed, whole = gzip.compress(text("packed")), article("whole").encode()
    replies = {
        "/long": reply(text("long"), b"X-Long: " + b"a " * 70_000),
        "/names": reply(text("names"), "\u2018x\u2019: 1".encode(), b"no colon", b"a b: 1", b": 1"),
        "/blank": b"\r\n" + reply(text("blank")).replace(b"\r\n", b"\n", 5),
        "/indented": reply(text("indented")).replace(b"OK\r\n", b"OK\r\n X: 1\r\n"),
        "/length": reply(text("length"), b"Content-Length: -1", b"Transfer-Encoding: binary", length=False),
        "/padded": chunked(text("padded"), b"  "),
        "/unfinished": chunked(text("unfinished"), end=b""),
        "/unmeasured": chunked(text("unmeasured"), end=b"").replace(b"OK", b"OK\r\nContent-Length: x", 1),
        "/short": reply(text("short"), length=len(text("short")) + 100),
        "/whole": reply(whole, length=10 * len(whole)),
        "/packed": reply(packed, b"Content-Encoding: gzip", length=len(text("packed"))),
        "/a//b": reply(text("slashes")),
        "/.//first": b"",
    }
    others = {
        "/moved": reply(b"x", b"Location: /t\xf6", length=200, status=b"301 Moved"),
        "/refresh": reply(text("refresh"), b"Refresh: 0;url=/next"),
    }
    site = crawl_all(tmp_path, replies | others)
    assert set(replies) - {"/.//first"} <= set(exported(tmp_path, site, "--all"))
    assert {"/t%F6", "/next", "//first"} <= set(site.requested)
    assert site.requested.count("/whole") == site.requested.count("/packed") == 1


def test_a_reply_that_really_breaks_off_or_has_no_end_to_its_head_is_not_stored(tmp_path):
    body, tries = text("cut"), count(1)
    replies = {
        "/stump": reply(body[:200], length=len(body)),
        "/shaky": lambda: reply(body[: -10 * next(tries)], length=len(body)),
        "/head": reply(body, *[b"X: " + b"a" * 1000] * 300),
    }
    site = crawl_all(tmp_path, replies)
    assert set(exported(tmp_path, site, "--all")) == {"/"}
    assert logged(tmp_path, site)["/shaky"]["detail"] == "its answer broke off"


def test_a_packed_body_that_breaks_off_is_noticed_however_it_is_framed(tmp_path):
    packed, kind, tries = gzip.compress(text("cut")), b"Content-Encoding: gzip", count(1)
    replies = {
        "/stump": reply(packed[: len(packed) * 2 // 5], kind, length=len(packed)),
        "/closed": lambda: reply(packed[: -30 * next(tries)], kind, length=False),
        "/relayed": lambda: reply(packed[: -30 * next(tries)], kind),
        "/empty": reply(packed[:12], kind),
    }
    site = crawl_all(tmp_path, replies)
    lines = logged(tmp_path, site)
    assert {path: lines[path]["detail"] for path in replies} == dict.fromkeys(replies, "its answer broke off")


def test_a_body_that_breaks_off_never_shortens_a_stored_page(tmp_path):
    replies = {f"/{n}": reply(text(str(n))) for n in range(6)}
    replies["/"] = reply(article("/", *replies).encode())
    with serve_raw(replies) as site:
        crawl(tmp_path, [site], revisit_after="0.001s", revisit_share=1.0)
        before = exported(tmp_path, site, "--all", "--text")["/3"]["text"]
        replies["/3"] = chunked(text("3")[:-400], end=b"")
        for _ in range(2):
            bingo(tmp_path, "crawl")
    assert site.requested.count("/3") > 2
    assert exported(tmp_path, site, "--all", "--text")["/3"]["text"] == before


def test_cookies_go_back_byte_for_byte_whatever_their_dates(tmp_path):
    cookies = [
        b"a=1; Expires=Thu, 01 Jan 99999999999 00:00:00 GMT",
        b"b=\xe4\xc3\xa0",
        b'c="x y"; Expires=soon',
    ]
    cookies += [b"d=1; Expires=Fri, 31 Foo 2090 25:61:00 GMT", b"e=1; Max-Age=never"]
    replies = {"/": reply(article("/", "/next").encode(), *(b"Set-Cookie: " + one for one in cookies))}
    with serve_raw(replies) as site:
        crawl(tmp_path, [site])
    assert sorted(site.hits[-1].headers[b"Cookie"].split(b"; ")) == [one.split(b";")[0] for one in cookies]


def test_a_404_for_robots_txt_allows_all_whatever_its_body(tmp_path):
    missing = reply(b"Disallow: /", b"Content-Encoding: gzip", length=999, status=b"404 Not Found")
    with serve_raw({"/robots.txt": missing, "/": reply(text("/"))}) as site:
        crawl(tmp_path, [site])
    assert site.requested == ["/"]
