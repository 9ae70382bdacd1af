"""Editing topics and examples never damages the directory, and what is removed is gone."""

import random
import shutil

import pytest

from bingo.model.urls import url_key
from bingo.project import Project
from bingo.tuning import corrections
from tests import servers, webs
from tests.bingo.crawl.birds import article, articles
from tests.bingo.portals import catalogue
from tests.commands import bingo, rows
from tests.projects import configure
from tests.stored import everything, in_directory, stored_texts, views

WEB = webs.encyclopedia({"owls": 16, "stars": 14, "town": 10})


@pytest.fixture(scope="module")
def crawled(tmp_path_factory):
    folder = tmp_path_factory.mktemp("crawled")
    (folder / "notes").mkdir()
    for name in ("payroll", "dividend"):
        (folder / "notes" / f"{name}.txt").write_text(f"{webs.prose(random.Random(name), 'owls')} {name}s")
    (folder / "diary.txt").write_text(f"{webs.prose(random.Random(1), 'stars')} zygote")
    with servers.serve(WEB.pages) as site:
        owls, stars = ([site.url(path) for path in WEB.about(subject)] for subject in ("owls", "stars"))
        topics = {"Nature/Birds": [*owls[:5], "notes"], "Stars": [*stars[:5], "diary.txt"]}
        configure(folder, [site], topics, top={"site": {"publish_files": True}})
        bingo(folder, "crawl")
        yield folder, site, owls, stars


@pytest.fixture
def folder(crawled, tmp_path):
    return shutil.copytree(crawled[0], tmp_path / "project")


def edit(folder, old, new):
    text = (folder / "bingo.toml").read_text()
    assert old in text
    (folder / "bingo.toml").write_text(text.replace(old, new))


def filed(folder):
    return {row["url"]: row["topic"] for row in rows(folder, "export", "documents")}


def take_back(folder, url):
    project = Project(folder)
    corrections.withdraw(project, url_key(url), "Nature/Birds")
    project.store.close()


EDITS = {
    "a slip in a path": lambda folder, *_: edit(folder, '"Nature/Birds"', '"Nature/Brids"'),
    "a topic removed by hand": lambda folder, *_: edit(folder, '[[topic]]\npath = "Stars"\nexamples', "# "),
    "a file withdrawn": lambda folder, *_: (folder / "notes/payroll.txt").unlink(),
    "a file edited and one added": lambda folder, *_: [
        (folder / name).write_text(webs.prose(random.Random(2), "town"))
        for name in ("diary.txt", "notes/new.txt")
    ],
    "a mark taken back": lambda folder, owls: (
        bingo(folder, "page", "reject", owls[9], "--topic", "Nature/Birds"),
        take_back(folder, owls[9]),
    ),
}


@pytest.mark.parametrize("kind", EDITS)
def test_a_dry_run_changes_nothing_and_shows_what_retraining_does(crawled, folder, kind):
    EDITS[kind](folder, crawled[2])
    before = views(folder), stored_texts(folder)
    shown = rows(folder, "retrain", "--dry-run", "--json")
    assert (views(folder), stored_texts(folder)) == before
    assert rows(folder, "retrain", "--json") == shown != []
    assert rows(folder, "retrain", "--dry-run", "--json") == []
    bingo(folder, "doctor")


def test_a_mistake_that_is_undone_leaves_no_trace(folder):
    before = filed(folder)
    edit(folder, '"Nature/Birds"', '"Natrue/Birds"')
    bingo(folder, "crawl")
    edit(folder, '"Natrue/Birds"', '"Nature/Birds"')
    bingo(folder, "crawl")
    assert filed(folder) == before


def test_a_removed_topic_that_returns_is_filled_again(folder):
    before, settings = filed(folder), (folder / "bingo.toml").read_text()
    bingo(folder, "topic", "remove", "Nature")
    assert set(filed(folder).values()) == {"Stars"} and "Nature" not in str(views(folder))
    (folder / "bingo.toml").write_text(settings)
    bingo(folder, "crawl")
    assert filed(folder) == before


def test_corrections_follow_a_rename_by_hand_and_a_rejection_holds_for_new_topics(crawled, folder):
    _, _, owls, stars = crawled
    bingo(folder, "page", "reject", owls[8])
    bingo(folder, "page", "reject", owls[9], "--topic", "Nature")
    bingo(folder, "page", "move", stars[9], "Nature/Birds")
    edit(folder, '"Nature/Birds"', '"Life/Owls"')
    bingo(folder, "topic", "add", "Night", *owls[10:14])
    bingo(folder, "crawl")
    now = filed(folder)
    assert owls[8] not in now and now.get(owls[9]) != "Life/Owls" and now[stars[9]] == "Life/Owls"
    bingo(folder, "page", "move", owls[8], "Night")
    bingo(folder, "retrain")
    assert filed(folder)[owls[8]] == "Night"


ERASURES = {
    "topic remove --example": lambda folder: bingo(
        folder, "topic", "remove", "Stars", "--example", "diary.txt"
    ),
    "topic remove": lambda folder: bingo(folder, "topic", "remove", "Stars"),
    "page remove": lambda folder: bingo(folder, "page", "remove", "diary.txt"),
    "by hand": lambda folder: (edit(folder, ', "diary.txt"', ""), bingo(folder, "crawl")),
}


@pytest.mark.parametrize("way", ERASURES)
def test_a_withdrawn_example_file_is_erased(folder, way):
    assert "zygote" in everything(folder)
    ERASURES[way](folder)
    assert "zygot" not in everything(folder) and (folder / "diary.txt").exists()
    assert "diary.txt" not in (folder / "bingo.toml").read_text()
    bingo(folder, "doctor")


def test_a_file_in_a_folder_of_examples_has_to_leave_that_first(folder):
    assert "Take it out" in bingo(folder, "page", "remove", "file:notes/payroll.txt", code=2).stderr
    (folder / "notes/payroll.txt").unlink()
    bingo(folder, "page", "remove", "file:notes/payroll.txt")
    assert "payrolls" not in everything(folder) and "dividends" in everything(folder)


def test_an_unreadable_example_is_refused_when_added_and_passed_over_in_a_run(folder):
    before, settings = filed(folder), (folder / "bingo.toml").read_text()
    (folder / "photo.txt").write_bytes(b"\x89PNG\0\0" * 50)
    (folder / "blank.txt").write_text(" ")
    (folder / "none").mkdir()
    for name, cause in {
        "photo.txt": "binary data",
        "blank.txt": "without text",
        "none": "empty folder",
    }.items():
        assert cause in bingo(folder, "topic", "add", "Stars", name, code=2).stderr
    assert (folder / "bingo.toml").read_text() == settings

    shutil.copy(folder / "photo.txt", folder / "diary.txt")
    shutil.rmtree(folder / "notes")
    bingo(folder, "topic", "add", "Suggested")
    (run,) = rows(folder, "crawl", "--json")
    assert [
        any(name in warning for warning in run["warnings"]) for name in ("diary", "notes", "Suggested")
    ] == [True] * 3
    assert filed(folder) == before, "their stored texts still teach"
    bingo(folder, "doctor", code=1)


def test_a_counterexample_is_removed_apart_from_the_same_example(crawled, folder):
    url = crawled[3][0]
    bingo(folder, "topic", "add", "Stars", "--counterexample", url)
    bingo(folder, "topic", "remove", "Stars", "--counterexample", url)
    stars = Project(folder).settings.topic[1]
    assert url in stars.examples and stars.counterexamples == []


def test_topics_that_differ_only_in_case_do_not_become_two(folder):
    for command in (
        ["add", "STARS", "--query", "sun"],
        ["add", "nature/Trees"],
        ["move", "Stars", "Nature/BIRDS"],
    ):
        assert "differs only in case" in bingo(folder, "topic", *command, code=2).stderr
    (folder / "list.csv").write_text("stars,http://a.test/1\nFish,http://a.test/2\nFISH,http://a.test/3\n")
    assert '"FISH" was taken for "Fish"' in bingo(folder, "topic", "import", "list.csv").stderr
    bingo(folder, "topic", "move", "Stars", "STARS")
    assert Project(folder).tree.topics == ["Fish", "Nature", "Nature/Birds", "STARS"]
    edit(folder, '"Fish"', '"Stars"')
    assert "differ only in case" in bingo(folder, "doctor").stdout


def test_removal_takes_the_copies_of_a_page(serve, tmp_path):
    secret = article("/5").replace("</p>", " zygote.</p>", 1)
    site = serve(articles(6) | {"/5": f'{secret}<a href="/print">bird</a>', "/print": secret})
    configure(tmp_path, [site], {"Birds": [site.url(f"/{n}") for n in range(5)]})
    bingo(tmp_path, "crawl")
    bingo(tmp_path, "page", "remove", site.url("/5"))
    bingo(tmp_path, "crawl")
    assert "zygot" not in everything(tmp_path) and len(in_directory(tmp_path)) == 5


def test_a_removal_is_undone_by_deleting_its_pattern(crawled, folder):
    before, settings = filed(folder), (folder / "bingo.toml").read_text()
    bingo(folder, "page", "remove", crawled[2][10])
    (folder / "bingo.toml").write_text(settings)
    bingo(folder, "crawl")
    assert crawled[2][10] in before and crawled[2][10] in filed(folder)


def test_removal_takes_records_out_of_the_sample_pages(serve, tmp_path, database):
    books = catalogue.Catalogue({"owls": 9})
    books.books[3].text += " zygote"
    site = serve(books.pages)
    catalogue.configure(tmp_path, [site], top={"database": database})
    name = catalogue.add(tmp_path, site)
    catalogue.harvest(tmp_path, "--max-pages", 6)
    bingo(tmp_path, "page", "remove", site.url("/book/3"))
    assert "zygot" not in everything(tmp_path)
    pages = bingo(tmp_path, "portal", "samples", name, "pages").stdout.split()
    assert any(books.books[4].text in (tmp_path / page).read_text() for page in pages)
    bingo(tmp_path, "page", "remove", site.host)
    assert not any(book.text in everything(tmp_path) for book in books.books)
