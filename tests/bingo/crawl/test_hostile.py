"""Traps, copies, and pages that would cost more than themselves."""

import gzip
import itertools
import time
import zlib

import pytest

from bingo.demo.pdf import write_pdf
from bingo.extract import UnreadableError, read
from bingo.extract.readers import capped, pdf
from bingo.model.urls import path_refusal
from tests.bingo.crawl.birds import BIRDS, EXAMPLES, article, articles, crawl, exported, logged, page
from tests.commands import bingo, rows
from tests.servers import Answer, redirect
from tests.traps import Thicket


def crawl_thicket(folder, thicket, sites):
    examples = [path for path in thicket.real[:10] if path[-1] not in "37"]
    crawl(folder, sites, examples, max_pages=2 * len(thicket.real))
    return {target.partition("?")[0] for site in sites for target in site.requested} & set(thicket.real)


def test_traps_do_not_eat_the_budget(serve, tmp_path):
    thicket = Thicket(200)
    seen = crawl_thicket(tmp_path, thicket, [serve(thicket.pages)])
    assert len(seen) >= 0.95 * len(thicket.real)


def test_a_mirror_beside_the_traps_gets_no_page_filed_twice(serve, tmp_path):
    thicket = Thicket(200)
    site, mirror = serve(thicket.pages), serve(thicket.pages)
    thicket.mirror = mirror.url("")
    crawl_thicket(tmp_path, thicket, [site, mirror])
    titles = [row["title"] for row in rows(tmp_path, "export", "documents") if "Article" in row["title"]]
    assert mirror.requested
    assert len(titles) == len(set(titles)) > 100


def test_a_crawl_comes_to_an_end_in_an_endless_calendar(serve, tmp_path):
    site = serve(articles(5, "/calendar/2030/1") | Thicket(0).pages)
    done = crawl(tmp_path, [site], EXAMPLES, max_pages=2000)
    assert "it seems to lie in a trap" in done.stderr
    assert len(site.requested) < 100


def test_pages_that_differ_only_in_numbers_are_fetched_where_a_real_page_lists_them(serve, tmp_path):
    tables = {f"/count/{n}": page().replace("<p>", f"<p>{n} {n * n} ") for n in range(80)}
    site = serve(articles(5, *tables) | tables)
    crawl(tmp_path, [site], EXAMPLES)
    assert set(tables) <= set(site.requested)


def test_a_long_list_of_numbered_items_is_no_trap_and_an_id_is_no_session(serve, tmp_path):
    def listing(number):
        items = "".join(
            f'<li><a href="/item?id={10**8 + 2 * number + n}">Item {number}{n}</a>' for n in (0, 1)
        )
        onward = f'<a href="/list?page={number + 1}">Next</a>'
        return f"<title>List</title><p>{BIRDS} {BIRDS}</p><ul>{items}</ul>{onward}"

    items = {f"/item?id={10**8 + n}": article(str(max(n, 3))) for n in range(120)}
    site = serve(articles(5, "/list?page=0") | items | {f"/list?page={n}": listing(n) for n in range(60)})
    crawl(tmp_path, [site], EXAMPLES)
    assert set(items) <= set(site.requested)


@pytest.mark.parametrize(
    ("path", "is_refused"),
    [
        ("/a/b/a/b/a/b/a/b", True),
        ("/" + "/".join(map(str, range(21))), True),
        ("/1/1/1/1/x?a/a/a/a/a", False),
    ],
)
def test_growing_paths_are_refused(path, is_refused):
    assert bool(path_refusal(f"http://example.org{path}")) == is_refused


def test_each_page_is_filed_once(serve, tmp_path, database):
    def canonical(path):
        return f'<link rel="canonical" href="{path}">'

    manual = " ".join([BIRDS] * 3) + " " + article("manual").split("<p>", 1)[1]
    special = {
        "/exact": article("/5").replace("<title>/5", "<title>Another title"),
        "/print": article("/6", foot="<p>Printed on 3 March for a bird lover</p>"),
        "/variant": article("hidden", head=canonical("/hidden")),
        "/header": Answer(article("named"), headers={"Link": '</named>; rel="canonical"'}),
        "/wrong": article("/wrong", head=canonical("/0")),
        "/item/1": f"<title>Nest box 1</title><p>{manual}",
        "/item/2": f"<title>Nest box 2</title><p>Large. {manual}",
        "/member/1": f"<title>Members</title><h1>Finch Feeds, Mill Lane</h1><p>{manual}",
        "/member/2": f"<title>Members</title><h1>Heron Houses, Kiln Road</h1><p>{manual}",
        "/7;jsessionid=A1?utm_source=x&PHPSESSID=1": article("/7"),
        "/soft": f"<title>Birds</title><p>Sorry, the page you asked for does not exist. {BIRDS}</p>",
    }
    hidden = {"/hidden": article("hidden"), "/named": article("named")}
    site = serve(articles(8, *special) | special | hidden)
    crawl(tmp_path, [site], [*EXAMPLES, "/5", "/6"], top={"database": database})
    assert set(exported(tmp_path, site)) == {
        *articles(8),
        *hidden,
        "/wrong",
        "/item/1",
        "/item/2",
        "/member/1",
        "/member/2",
    }
    assert f"it is a copy of {site.url('/6')}" in bingo(tmp_path, "why", site.url("/print")).stdout
    assert not any("sess" in target for target in site.requested)


def test_a_page_past_a_limit_costs_only_itself(serve, tmp_path):
    laughs = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(12))
    failing = {
        "/huge": ("x" * 2**23, "max_megabytes"),
        "/endless": (lambda _: Answer(itertools.repeat(b"bird " * 10_000)), "max_megabytes"),
        "/bomb": (Answer(gzip.compress(b"x" * 2**25), headers={"Content-Encoding": "gzip"}), "max_megabytes"),
        "/loop": (redirect("/loop"), "redirects in a loop"),
        "/torn.pdf": (Answer(b"%PDF-1.7 torn", content_type="application/pdf"), "cannot be opened"),
        "/gone": (Answer(status=404), "404"),
    }
    surviving = {
        "/deep": "<div>" * 100_000 + BIRDS,
        "/laughs": Answer(
            f'<!DOCTYPE a [<!ENTITY e0 "ha">{laughs}]><a>bird &e12;</a>', content_type="text/xml"
        ),
        "/links": "".join(f'<a href="/{n}.jpg">x</a>' for n in range(100_000)),
        "/codec": Answer("a-" + "b" * 2_000_000, content_type="text/plain; charset=punycode"),
        "/fine.pdf": Answer(write_pdf([BIRDS])),
    }
    site = serve(
        {"/": page(*failing, *surviving), **surviving} | {path: pair[0] for path, pair in failing.items()}
    )
    crawl(tmp_path, [site], max_megabytes=4)
    assert set(exported(tmp_path, site, "--all")) == {"/", *surviving}
    lines = logged(tmp_path, site)
    assert all(cause in lines[path]["detail"] for path, (_, cause) in failing.items())
    assert sum(path.endswith(".jpg") for path in lines) == 5000
    assert site.requested.count("/loop") == 2


def test_an_answer_that_drips_without_end_is_given_up(serve, tmp_path):
    def dripping():
        while True:
            time.sleep(0.1)
            yield b"bird "

    site = serve({"/": page("/drip"), "/drip": lambda _: Answer(dripping())})
    crawl(tmp_path, [site], max_pages=1)  # so that the short timeout binds no other page
    crawl(tmp_path, [site], timeout=3)
    assert "timeout" in logged(tmp_path, site)["/drip"]["detail"]


def swollen_pdf(megabytes):
    packer = zlib.compressobj(1)
    stream = (
        b"".join(packer.compress(b"0 0 m 9 9 l S " * (2**20 // 14)) for _ in range(megabytes))
        + packer.flush()
    )
    return (
        b"%PDF-1.4\n1 0 obj<</Type/Catalog/Pages 2 0 R>>endobj\n"
        b"2 0 obj<</Type/Pages/Kids[3 0 R]/Count 1>>endobj\n"
        b"3 0 obj<</Type/Page/Parent 2 0 R/MediaBox[0 0 9 9]/Contents 4 0 R>>endobj\n"
        + b"4 0 obj<</Length %d/Filter/FlateDecode>>stream\n" % len(stream)
        + stream
        + b"\nendstream endobj\ntrailer<</Root 1 0 R>>"
    )


def test_a_pdf_that_swells_past_the_memory_limit_is_given_up(monkeypatch):
    swollen = swollen_pdf(15)
    assert read("http://example.org/", swollen).media_type == "application/pdf"
    monkeypatch.setattr(capped, "MAX_MEMORY", 2**28)
    with pytest.raises(UnreadableError, match="cannot be opened"):
        read("http://example.org/", swollen)


def test_a_pdf_whose_reader_hangs_is_given_up(monkeypatch, tmp_path):
    (reader := tmp_path / "reader.py").write_text("import time; time.sleep(120)")
    monkeypatch.setattr(pdf, "_SCRIPT", reader)
    monkeypatch.setattr(capped, "MAX_SECONDS", 1)
    with pytest.raises(UnreadableError, match="takes more than 1 second"):
        read("http://example.org/", write_pdf([BIRDS]))
