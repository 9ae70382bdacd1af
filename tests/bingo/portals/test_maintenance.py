import json

import pytest

from tests.bingo.portals.catalogue import (
    Catalogue,
    add,
    configure,
    harvest,
    jumbled,
    tabled,
    titles_by_path,
    truth,
)
from tests.bingo.portals.commands import bingo, rows


@pytest.fixture
def catalogue():
    return Catalogue({"owls": 40})


def field_holding(records, value):
    return next(name for record in records for name, held in record["fields"].items() if held == value)


def test_a_changed_template_is_repaired_by_the_next_crawl(tmp_path, serve, catalogue):
    site = serve(catalogue.pages)
    configure(tmp_path, [site], {"Owls": "owls"}, [site.url("/")])
    bingo(tmp_path, "crawl")
    before = rows(tmp_path, "export", "records")
    assert titles_by_path(before) == truth(catalogue)
    name = before[0]["portal"]
    bingo(tmp_path, "portal", "wrapper", name, "--rename", f"{field_holding(before, 'Austen')}=writer")

    catalogue.template = tabled
    for _ in range(15):
        catalogue.add("owls")
    configure(tmp_path, [site], {"Owls": "owls"}, refresh_after="0s")
    bingo(tmp_path, "crawl")
    stored = {
        record["url"]: (record["fields"]["title"], record["fields"]["writer"], record["fields"]["snippet"])
        for record in rows(tmp_path, "export", "records")
    }
    assert stored == {site.url(book.path): (book.title, book.author, book.text) for book in catalogue.books}
    assert "repaired after its pages changed" in bingo(tmp_path, "status").stdout
    assert len(bingo(tmp_path, "portal", "wrapper", name).stdout.splitlines()) == 2 + 3, (
        "old versions are kept"
    )


def test_a_change_past_repair_is_flagged_and_stores_nothing(harvests_of, catalogue):
    harvests = harvests_of(catalogue)
    before = harvests.run(6)
    listed, catalogue.template = catalogue.template, lambda books: " ".join(book.text for book, _ in books)
    assert harvests.run() == before
    assert (
        "needs labels: its pages have changed" in bingo(harvests.folder, "portal", "harvest", code=1).stderr
    )
    assert harvests.records() == before
    assert "needs labels: its pages have changed" in bingo(harvests.folder, "portal", "list").stdout
    catalogue.template = listed
    assert titles_by_path(list(map(vars, harvests.run().values()))) == truth(catalogue)
    assert harvests.note is None


def test_a_labelled_wrapper_takes_over(tmp_path, serve, catalogue):
    site = serve(catalogue.pages)
    configure(tmp_path, [site])
    name = add(tmp_path, site)
    author = field_holding(harvest(tmp_path, "--max-pages", 8), "Austen")
    pages = bingo(tmp_path, "portal", "samples", name, tmp_path / "pages").stdout.split()
    for labels in (tmp_path / "pages").glob("*.json"):
        drafts = json.loads(labels.read_text())["records"]
        corrected = [
            {"title": each["title"], "url": each["url"], "book": {"by": each[author]}} for each in drafts
        ]
        labels.write_text(json.dumps({"records": corrected}))
    bingo(tmp_path, "wrapper", "learn", *pages, "--output", "mine.json")
    bingo(tmp_path, "portal", "wrapper", name, "--use", tmp_path / "mine.json")
    stored = {record["fields"]["title"]: record["fields"]["book"] for record in harvest(tmp_path)}
    assert stored == {book.title: {"by": book.author} for book in catalogue.books}
    assert (
        "keep their names" in bingo(tmp_path, "portal", "wrapper", name, "--rename", "title=x", code=2).stderr
    )


def test_without_a_wrapper_the_result_page_is_filed_and_its_links_are_followed(tmp_path, serve, catalogue):
    catalogue.template = jumbled
    site = serve(catalogue.pages)
    configure(tmp_path, [site], {"Owls": "owls"}, [site.url("/")])
    bingo(tmp_path, "crawl", "--max-pages", 60)
    [portal] = rows(tmp_path, "portal", "list", "--json")
    assert (portal["needs_labels"], portal["records"], portal["topics"]) == (True, 0, ["Owls"])
    filed = {each["url"]: each["source"] for each in rows(tmp_path, "export", "documents")}
    assert {source for url, source in filed.items() if "/search?q=" in url} == {"portal"}
    assert sum("/book/" in url for url in filed) >= 5
