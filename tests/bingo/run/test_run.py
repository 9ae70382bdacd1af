"""Whole runs of the crawler."""

import csv
import io
import random
import subprocess
from pathlib import Path

import pytest

from bingo.demo.pdf import write_pdf
from tests import webs
from tests.commands import BINGO, bingo, environment, rows
from tests.projects import configure
from tests.servers import Answer
from tests.webs import html, prose

WEB = webs.encyclopedia({"birds": 40, "stars": 40, "town": 100, "football": 100})


def examples(site, subject, web=WEB, count=5):
    return [site.url(path) for path in web.about(subject)[:count]]


def filed(folder, site):
    return {
        row["url"].removeprefix(site.url("")): row["topics"] for row in rows(folder, "export", "documents")
    }


def test_two_runs_fill_a_searchable_directory_and_fetch_nothing_twice(serve, tmp_path, database):
    site = serve(WEB.pages)
    topics = {"Science/Birds": examples(site, "birds"), "Science/Stars": examples(site, "stars")}
    configure(tmp_path, [site], topics, top={"database": database})
    (first,) = rows(tmp_path, "crawl", "--max-pages", 50, "--json")
    assert (first["requests"], first["outcome"], len(site.requested)) == (50, "budget spent", 50)
    second = bingo(tmp_path, "crawl", "--max-pages", 70)
    assert "Science/Birds" in second.stdout
    assert "\x1b" not in second.stdout + second.stderr
    assert len(set(site.requested)) == len(site.requested) == 120

    expected = {
        path: [f"Science/{subject.title()}"] for subject in ("birds", "stars") for path in WEB.about(subject)
    }
    assert filed(tmp_path, site) == expected
    documents = rows(tmp_path, "export", "documents", "--all")
    assert len(documents) == 120
    assert sum(row["source"] == "example" for row in documents) == 10
    assert max(row["authority"] or 0 for row in documents) == 1

    hits = rows(tmp_path, "search", "feathers", "nesting", "--topic", "Science", "--json")
    assert [hit["topic"] for hit in hits] == ["Science/Birds"] * 10
    assert [hit["score"] for hit in hits] == sorted((hit["score"] for hit in hits), reverse=True)
    assert all("feather" in hit["snippet"] or "nest" in hit["snippet"] for hit in hits)
    assert rows(tmp_path, "search", "feathers", "--topic", "Science/Stars", "--json") == []

    (status,) = rows(tmp_path, "status", "--json")
    assert [(run["requests"], run["phase"]) for run in status["runs"]] == [
        (70, "harvesting"),
        (50, "harvesting"),
    ]
    birds = next(topic for topic in status["topics"] if topic["topic"] == "Science/Birds")
    assert sum(birds["harvest_rate"]) * 7 == pytest.approx(birds["new_pages"], abs=0.1)
    assert birds["new_pages"] > 0


def test_scrapy_crawl_runs_the_same_spider(serve, tmp_path):
    site = serve(WEB.pages)
    configure(tmp_path, [site], {"Birds": examples(site, "birds")})
    command = [BINGO.with_name("scrapy"), "crawl", "bingo", "-a", f"project={tmp_path}", "-a", "max_pages=20"]
    done = subprocess.run(
        command, cwd=Path(__file__).parents[3], env=environment(), capture_output=True, timeout=120
    )
    assert done.returncode == 0, done.stderr
    assert b"Traceback" not in done.stderr
    assert b"Deprecat" not in done.stderr
    assert len(site.requested) == 20
    assert len(filed(tmp_path, site)) > 10


@pytest.mark.parametrize(("stream", "code"), [("stderr", 0), ("stdout", 1)])
def test_a_command_ends_when_nobody_reads_its_output(serve, tmp_path, stream, code):
    site = serve(WEB.pages)
    configure(tmp_path, [site], {"Birds": examples(site, "birds")}, max_pages=12)
    command = [BINGO, *(["crawl"] if stream == "stderr" else ["classify", site.url("/page/0")])]
    process = subprocess.Popen(command, cwd=tmp_path, env=environment(), **{stream: subprocess.PIPE})
    getattr(process, stream).close()
    try:
        assert process.wait(120) == code
    finally:
        process.kill()


def test_the_time_limit_ends_a_run(serve, tmp_path):
    site = serve(WEB.pages)
    configure(tmp_path, [site], {"Birds": examples(site, "birds", count=2)}, delay=0.2)
    bingo(tmp_path, "crawl", "--max-pages", 2)  # a run that ends before it has its examples fails
    site.hits.clear()
    (summary,) = rows(tmp_path, "crawl", "--max-time", "3s", "--json")
    assert summary["outcome"] == "time up"
    assert len(site.requested) <= 16


def test_a_page_is_filed_once_in_each_hierarchy(serve, tmp_path):
    web = webs.encyclopedia(
        {f"{trade}+{step}": 14 for trade in ("bread", "stars") for step in ("careers", "courses")}
    )
    site, dice = serve(web.pages), random.Random(0)
    paths = {
        "Trade/Baker": "bread",
        "Trade/Astronomer": "stars",
        "Step/Work": "careers",
        "Step/School": "courses",
    }
    topics = {
        path: [site.url(page) for page in dice.sample(web.about(subject), 8)]
        for path, subject in paths.items()
    }
    configure(tmp_path, [site], topics, top={"hierarchies": ["Trade", "Step"]})
    bingo(tmp_path, "crawl")
    expected = {page: {path for path in paths if page in web.about(paths[path])} for page in web.pages}
    assert {page: set(topics) for page, topics in filed(tmp_path, site).items()} == expected
    hits = rows(
        tmp_path, "search", "year", "--topic", "Trade/Baker", "--topic", "Step/Work", "--limit", 50, "--json"
    )
    assert {web.subjects[hit["url"].removeprefix(site.url(""))] for hit in hits} == {"bread+careers"}


def test_a_topic_may_be_a_query_alone_and_may_set_its_own_threshold(serve, tmp_path):
    site = serve(WEB.pages)
    strict = {"examples": examples(site, "birds"), "threshold": 0.999999}
    configure(tmp_path, [site], {"Birds": strict, "Sky": {"query": "planet telescope comet"}}, max_pages=130)
    bingo(tmp_path, "crawl")
    found = filed(tmp_path, site)
    assert [path for path in found if found[path] == ["Birds"]] == WEB.about("birds")[:5]
    sky = {path for path in found if found[path] == ["Sky"]}
    assert sky <= set(WEB.about("stars"))
    assert len(sky) >= 30


def test_barriers_are_never_filed_and_an_example_that_is_one_is_named(serve, tmp_path):
    dice = random.Random(0)
    wall = html(
        "Birds", "bird nest. We use cookies for tracking and advertising: accept them or manage your privacy."
    )
    pages = {
        f"/{n}": html("Birds", prose(dice, "birds"), [("/wall", "bird"), ("/scan", "bird")]) for n in range(4)
    }
    site = serve(pages | {"/wall": wall, "/example": wall, "/scan": Answer(write_pdf([]))})
    configure(tmp_path, [site], {"Birds": [site.url(path) for path in [*pages, "/example"]]})
    warnings = bingo(tmp_path, "crawl").stderr
    assert f"The example {site.url('/example')} of Birds is not used: it is a consent wall." in warnings
    assert set(filed(tmp_path, site)) == set(pages)
    assert {"/wall", "/scan"} <= set(site.requested)


def test_a_german_project_matches_compounds_and_umlauts_and_ignores_english(serve, tmp_path):
    notes = [
        "Die Entsorgung von Elektroschrott ist für den Betrieb Pflicht, und der Abfall wird gesammelt.",
        "Der Abfall geht zur Entsorgung, wo man den Elektroschrott für das Recycling trennt.",
        "Nach dem Gesetz ist die Entsorgung von Abfall und Elektroschrott durch Recycling nachzuweisen.",
    ]
    (tmp_path / "Beispiele").mkdir()
    for number, note in enumerate(notes):
        (tmp_path / "Beispiele" / f"{number}.txt").write_text(note, encoding="cp1252")
    site = serve(
        {
            "/": html(
                "Start", "Willkommen bei der Kammer", [("/müll", "mehr"), ("/brot", "mehr"), ("/en", "mehr")]
            ),
            "/m%C3%BCll": html("Müller", "Die Elektroschrottentsorgung und das Abfallrecycling"),
            "/brot": html("Brot", "Der Bäcker knetet den Teig für das Brot."),
            "/en": html("News", prose(random.Random(0), "town") + " recycling"),
        }
    )
    configure(tmp_path, [site], {"Umwelt": ["Beispiele/"]}, top={"language": "german"}, start=[site.url("/")])
    bingo(tmp_path, "crawl")
    assert [path for path in filed(tmp_path, site) if path.startswith("/")] == ["/m%C3%BCll"]
    for words in ("Mueller Entsorgung", "müller elektroschrott"):
        assert [hit["title"] for hit in rows(tmp_path, "search", words, "--json")] == ["Müller"]


def test_a_footer_that_all_examples_share_does_not_decide(serve, tmp_path):
    dice = random.Random(0)
    footer = f"<div>{webs.WORDS['town']} {webs.WORDS['careers']} {webs.WORDS['football']}</div>"
    site = serve({f"/{n}": html("Birds", prose(dice, "birds", length=30)) + footer for n in range(6)})
    configure(tmp_path, [site], {"Birds": [site.url(path) for path in site.pages]})
    (tmp_path / "footer.html").write_text(html("Stars", prose(dice, "stars", length=9)) + footer)
    (tmp_path / "elsewhere.txt").write_text(prose(dice, "birds"))
    verdicts = rows(tmp_path, "classify", "footer.html", "elsewhere.txt", "--json")
    assert [(row["page"], row["topic"]) for row in verdicts] == [
        ("footer.html", None),
        ("elsewhere.txt", "Birds"),
    ]
    assert set(verdicts[1]["words"][:3]) <= set(webs.WORDS["birds"].split())


def test_crawled_text_stays_text_in_a_terminal_and_a_spreadsheet(serve, tmp_path):
    site = serve({"/": html("=SUM(1) [red]owl[/red] \x1b[2J\x9b", "owl nest")})
    configure(tmp_path, [site], {"Birds": [site.url("/")]})
    bingo(tmp_path, "crawl")
    assert "1. =SUM(1) [red]owl[/red] [2J\n" in bingo(tmp_path, "search", 'owl" OR *').stdout
    (row,) = csv.DictReader(io.StringIO(bingo(tmp_path, "export", "documents", "--format", "csv").stdout))
    assert row["title"] == "'=SUM(1) [red]owl[/red] [2J"
    assert row["id"] == rows(tmp_path, "search", "owl", "--json")[0]["id"]
