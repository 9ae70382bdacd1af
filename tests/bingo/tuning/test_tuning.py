"""An administrator's work on a crawled project. None of it may touch the web."""

import random
import shutil

import pytest

from bingo.ingest import filing
from bingo.learning.classifier import TopicClassifier
from bingo.project import Project
from bingo.store.content import documents
from tests import servers, webs
from tests.bingo.run.test_faults import held_at
from tests.commands import bingo, rows
from tests.projects import configure

WEB = webs.encyclopedia({"birds+owls": 25, "birds+gulls": 25, "stars": 30, "town": 30})
OWLS, GULLS, STARS, TOWN = map(WEB.about, ("owls", "gulls", "stars", "town"))


@pytest.fixture(scope="module")
def crawled(tmp_path_factory):
    folder = tmp_path_factory.mktemp("crawled")
    with servers.serve(WEB.pages) as site:
        topics = {"Birds": [*OWLS[:5], *GULLS[:5]], "Stars": STARS[:8]}
        configure(
            folder, [site], {topic: [site.url(path) for path in paths] for topic, paths in topics.items()}
        )
        bingo(folder, "crawl")
        yield folder, site


@pytest.fixture
def site(crawled, tmp_path):
    """A copy of the crawled project lies in `tmp_path`."""
    folder, site = crawled
    shutil.copytree(folder, tmp_path, dirs_exist_ok=True)
    site.hits.clear()
    yield site
    assert site.hits == []


def directory(folder, site):
    topics = {}
    for row in rows(folder, "export", "documents", "--all"):
        topics.setdefault(row["topic"], set()).add(row["url"].removeprefix(site.url("")))
    return topics


def test_show_explains_a_topic_and_finds_a_wrong_example(site, tmp_path):
    bingo(tmp_path, "topic", "add", "Birds", site.url(STARS[20]))
    (report,) = rows(tmp_path, "topic", "show", "Birds", "--json")
    assert set(report["words"][:5]) <= set(
        f"{webs.WORDS['birds']} {webs.WORDS['owls']} {webs.WORDS['gulls']}".split()
    )
    assert [(one["url"], one["note"]) for one in report["doubtful"]] == [
        (site.url(STARS[20]), "looks like Stars")
    ]
    assert report["precision_range"][0] < report["precision"] <= report["precision_range"][1] == 1
    assert list(report["confused_with"]) == ["Stars"]
    assert len(report["examples"]) == 11
    assert {one["note"] for one in report["archetypes"]} == {"among the most confident"}
    assert {one["url"] for one in report["archetypes"]} <= set(map(site.url, OWLS + GULLS))
    assert report["authorities"][0]["value"] == 1
    distances = [abs(one["value"] - 0.5) for one in report["worth_labelling"]]
    assert distances == sorted(distances) != []
    assert "(looks like Stars)" in bingo(tmp_path, "topic", "show", "Birds").stdout


def test_a_counterexample_counts_below_its_topic(site, tmp_path):
    bingo(tmp_path, "page", "reject", site.url(OWLS[20]), "--topic", "Birds")
    bingo(tmp_path, "topic", "add", "Birds/Gulls", *map(site.url, GULLS[5:12]))
    (gulls,) = rows(tmp_path, "topic", "show", "Birds/Gulls", "--json")
    assert [one["url"] for one in gulls["counterexamples"]] == [site.url(OWLS[20])]


def test_an_example_is_doubtful_until_it_is_removed(site, tmp_path):
    def doubtful():
        return [one["url"] for one in rows(tmp_path, "topic", "show", "Birds", "--json")[0]["doubtful"]]

    wrong = site.url(STARS[20])
    bingo(tmp_path, "topic", "add", "Birds", wrong)
    assert doubtful() == [wrong]
    assert "does not list" in bingo(tmp_path, "topic", "remove", "Stars", "--example", wrong, code=2).stderr
    bingo(tmp_path, "topic", "remove", "Birds", "--example", wrong)
    assert doubtful() == []


def test_an_example_file_is_explained_and_corrected_by_its_path(site, tmp_path):
    (notes := tmp_path / "notes").mkdir()
    (notes / "owl.txt").write_text(webs.prose(random.Random(0), "birds", "owls"))
    here = ("--project", "..")
    assert rows(notes, "why", "owl.txt", "--json", *here)[0]["state"] == "unknown"
    bingo(tmp_path, "topic", "add", "Birds", "notes")
    bingo(tmp_path, "retrain")
    assert "Filed under Birds: it is an example of Birds" in bingo(notes, "why", "owl.txt", *here).stdout
    bingo(notes, "page", "move", "owl.txt", "Stars", *here)
    assert rows(tmp_path, "why", "file:notes/owl.txt", "--json")[0]["path"][0]["topic"] == "Stars"
    assert "begin it with https://" in bingo(tmp_path, "why", "example.org/owls", code=2).stderr


def test_a_correction_during_a_crawl_holds_but_a_new_topic_waits(serve, tmp_path, database):
    with held_at(30, serve, tmp_path, top={"database": database}) as (site, running, proceed):
        rejected = site.url(site.requested[0])
        bingo(tmp_path, "page", "reject", rejected)
        bingo(tmp_path, "topic", "add", "Town", "--query", "mayor")
        bingo(tmp_path, "page", "move", rejected, "Town", code=3)
        proceed()
        running.end()
    filed = {row["url"] for row in rows(tmp_path, "export", "documents")}
    assert rejected not in filed and len(filed) > 20


def test_a_correction_holds_against_a_crawl_that_began_before_it(site, tmp_path):
    bingo(tmp_path, "topic", "add", "Town/Mayors", site.url(TOWN[0]), site.url(TOWN[1]))
    bingo(tmp_path, "retrain")
    classifier = TopicClassifier.latest(Project(tmp_path))
    bingo(tmp_path, "page", "move", site.url(STARS[9]), "Town")  # which had no example of its own
    bingo(tmp_path, "page", "move", site.url(GULLS[9]), "Stars")
    bingo(tmp_path, "page", "reject", site.url(OWLS[9]))
    corrected = directory(tmp_path, site)
    with classifier.project.store.transaction() as db:
        pages = list(documents.load(db, documents.recent(db, 1000)).values())
        filing.file(db, classifier, pages, classifier.classify(pages))
    assert directory(tmp_path, site) == corrected


def test_corrections_hold_at_once_and_teach_the_next_model(site, tmp_path):
    for path in TOWN[:5]:
        bingo(tmp_path, "page", "move", site.url(path), "Stars")
    bingo(tmp_path, "page", "reject", site.url(OWLS[0]))
    bingo(tmp_path, "page", "move", site.url(GULLS[9]), "Stars")
    found = directory(tmp_path, site)
    assert found["Stars"] == {*STARS, *TOWN[:5], GULLS[9]}
    assert OWLS[0] in found[None]
    assert {hit["url"] for hit in rows(tmp_path, "search", "mayor", "--json")} <= set(map(site.url, TOWN[:5]))

    foreseen = rows(tmp_path, "retrain", "--dry-run", "--json")
    assert (None, "Stars", 25) in [(move["from"], move["to"], move["pages"]) for move in foreseen]
    assert directory(tmp_path, site) == found
    assert rows(tmp_path, "retrain", "--json") == foreseen
    found = directory(tmp_path, site)
    assert found["Stars"] == {*STARS, *TOWN, GULLS[9]}
    assert OWLS[0] in found[None]
    assert (
        "a counterexample of Birds and an example of Stars"
        in bingo(tmp_path, "why", site.url(GULLS[9])).stdout
    )


def test_moving_and_removing_topics_loses_no_document(site, tmp_path):
    bingo(tmp_path, "page", "move", site.url(TOWN[0]), "Birds")
    before = directory(tmp_path, site)
    bingo(tmp_path, "topic", "move", "Birds", "Nature/Fowl")
    assert directory(tmp_path, site)["Nature/Fowl"] == before["Birds"]
    bingo(tmp_path, "topic", "remove", "Stars")
    bingo(tmp_path, "retrain")
    after = directory(tmp_path, site)
    assert after["Nature/Fowl"] >= {*OWLS, *GULLS, TOWN[0]}
    assert set(STARS) <= after[None]
    assert rows(tmp_path, "search", "telescope", "--json") == []
    bingo(tmp_path, "topic", "add", "Sky", *map(site.url, STARS[:8]))
    bingo(tmp_path, "retrain")
    assert directory(tmp_path, site)["Sky"] == set(STARS)
    assert [row["topic"] for row in rows(tmp_path, "topic", "list", "--json")] == [
        "Nature",
        "Nature/Fowl",
        "Sky",
    ]


def test_a_rejected_page_is_taken_by_no_other_topic(site, tmp_path):
    bingo(tmp_path, "topic", "add", "Birds/Owls", *map(site.url, OWLS[5:12]))
    bingo(tmp_path, "retrain")
    bingo(tmp_path, "page", "reject", site.url(OWLS[20]))
    bingo(tmp_path, "retrain")
    assert OWLS[20] in directory(tmp_path, site)[None]


def test_a_cluster_becomes_a_subtopic(site, tmp_path):
    groups = rows(tmp_path, "topic", "clusters", "Birds", "--json")
    (owls,) = (group for group in groups if set(group["words"]) <= set(webs.WORDS["owls"].split()))
    assert (len(groups), set(owls["pages"])) == (2, set(map(site.url, OWLS)))
    bingo(tmp_path, "topic", "clusters", "Birds", "--adopt", owls["group"], "--name", "Owls")
    bingo(tmp_path, "retrain")
    found = directory(tmp_path, site)
    assert (found["Birds/Owls"], found["Birds"]) == (set(OWLS), set(GULLS))


def test_another_classifier_files_the_same_pages(site, tmp_path):
    with (tmp_path / "bingo.toml").open("a") as settings:
        settings.write('\n[learning]\nclassifier = "rocchio"\n')
    before = {row["url"]: row["confidence"] for row in rows(tmp_path, "export", "documents")}
    assert rows(tmp_path, "retrain", "--json") == []
    assert {row["url"]: row["confidence"] for row in rows(tmp_path, "export", "documents")} != before
