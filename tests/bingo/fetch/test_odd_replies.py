"""An odd reply costs its own page at most."""

import gzip

from tests.bingo.crawl.birds import crawl, exported, page
from tests.bingo.portals.catalogue import add
from tests.commands import bingo
from tests.projects import configure
from tests.servers import Answer

NO_CHARSET = '<meta charset="base64"><p>Owls'


def test_odd_headers_and_charsets_end_no_run_and_all_is_archived(serve, tmp_path):
    pages = {
        "/named": Answer(page(), headers={"Content-Disposition": "inline; größe; filename=a.html"}),
        "/untyped": Answer(NO_CHARSET, content_type=""),
        "/old": Answer(status=301, headers={"Location": "/"}),
    }
    site = serve({"/": page(*pages), **pages})
    crawl(tmp_path, [site], warc="archive")
    assert "/named" in exported(tmp_path, site, "--all")
    [archive] = (gzip.decompress(path.read_bytes()) for path in (tmp_path / "archive").iterdir())
    assert "inline; größe; filename=a.html".encode("latin-1") in archive
    assert b"HTTP/1.1 301" in archive


def test_a_result_page_with_an_odd_charset_ends_in_no_traceback(serve, tmp_path):
    form = "<form action=/s><input type=search name=q><button>Search</button></form>"
    site = serve({"/": form, "/robots.txt": "", "*": Answer(NO_CHARSET, content_type="text/html")})
    configure(tmp_path, [site], {})
    bingo(tmp_path, "portal", "approve", add(tmp_path, site))
    done = bingo(tmp_path, "portal", "harvest", code=1)
    assert "No portal answered" in done.stderr


def test_retry_after_counts_even_if_the_body_cannot_be_unpacked(serve, tmp_path):
    busy = Answer("Slow down", 429, headers={"Retry-After": "3600", "Content-Encoding": "gzip"})
    site = serve({"/": page("/1", "/2", "/3"), "/robots.txt": "", "*": busy})
    crawl(tmp_path, [site])
    assert len(site.requested) == 2


def test_a_cookie_header_joins_the_cookie_file(serve, tmp_path):
    site = serve({"/": page()})
    configure(tmp_path, [site], {"Birds": [site.url("/")]})
    (tmp_path / "cookies.txt").write_text("127.0.0.1\tFALSE\t/\tFALSE\t0\tlogin\tabc\n")
    with (tmp_path / "bingo.toml").open("a") as settings:
        settings.write(f'[[host]]\nname = "{site.url("/")}"\ncookies = "cookies.txt"\n')
        settings.write('headers = { Cookie = "consent=1" }\n')
    bingo(tmp_path, "crawl")
    assert site.hits[-1].headers["Cookie"] == "login=abc; consent=1"
