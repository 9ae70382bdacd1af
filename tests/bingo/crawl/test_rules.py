from tests.bingo.crawl.birds import article, exported
from tests.bingo.portals.catalogue import Catalogue, titles_by_path, truth
from tests.commands import bingo, rows
from tests.projects import configure


def reason(folder, url):
    return rows(folder, "why", url, "--json")[0]["filing"]["reason"]


def test_a_rule_alone_indexes_a_site_and_subtopics_sort_within_it(serve, tmp_path):
    subjects = {f"/docs/{number}": "owls" if number % 2 else "town" for number in range(24)}
    outside, other = [f"/blog/{number}" for number in range(6)], serve({"/": article("other")})
    pages = {path: article(path, subject=subject) for path, subject in subjects.items()}
    pages |= {path: article(path, subject="owls") for path in outside}
    site = serve(pages | {"/": article("home", other.url("/"), *outside, *subjects)})  # and /docs/ is missing
    configure(tmp_path, [site, other], {})
    bingo(tmp_path, "topic", "add", "Docs", "--urls", site.url("/docs/*"))
    bingo(tmp_path, "crawl", "--max-pages", 27)
    assert exported(tmp_path, site).keys() == subjects.keys()
    assert reason(tmp_path, site.url("/docs/2")) == f'it fits the rule "{site.url("/docs/*")}" of Docs'
    assert reason(tmp_path, site.url("/")) == "it fits no rule in the urls of Docs"

    bingo(tmp_path, "topic", "add", "Docs/Owls", *(site.url(f"/docs/{number}") for number in (1, 3, 5, 7)))
    bingo(tmp_path, "page", "reject", site.url("/docs/0"))
    bingo(tmp_path, "crawl")
    topics = {path: "Docs/Owls" if subject == "owls" else "Docs" for path, subject in subjects.items()}
    del topics["/docs/0"]
    assert {path: row["topic"] for path, row in exported(tmp_path, site).items()} == topics
    assert set(outside) <= set(site.requested)
    assert not other.requested


def test_a_portal_is_asked_for_the_records_that_fit_a_rule(serve, tmp_path):
    catalogue = Catalogue({"owls": 15, "town": 15})
    site = serve(catalogue.pages)
    topics = {"Books": {"urls": [site.url("/book/*")]}, "Maps": {"urls": [site.url("/map/*.pdf")]}}
    configure(tmp_path, [site], topics, approve="get")
    said = bingo(tmp_path, "crawl").stderr
    records = [record for record in rows(tmp_path, "export", "records") if record["topic"] == "Books"]
    assert titles_by_path(records) == truth(catalogue)
    assert "Nothing is filed under Maps" in said
