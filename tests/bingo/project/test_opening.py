"""The store tells the truth: about a database that is not there, a damaged model, and an outdated index."""

import shutil

import pytest

from bingo.api import Directory
from bingo.project import Project
from bingo.store.content import documents, models
from tests import mariadb, servers
from tests.bingo.crawl.birds import EXAMPLES, article, articles, crawl
from tests.commands import bingo, rows
from tests.projects import configure
from tests.stored import connected, in_directory, views

READING = (
    ["status"],
    ["search", "owl"],
    ["export", "documents"],
    ["topic", "list"],
    ["portal", "list"],
    ["metrics"],
)


@pytest.fixture(scope="module")
def crawled(tmp_path_factory):
    folder = tmp_path_factory.mktemp("crawled")
    pages = articles(8) | {"/7": article("/7").replace("</p>", " International migrations.</p>", 1)}
    with servers.serve(pages) as site:
        crawl(folder, [site], EXAMPLES)
        yield folder


@pytest.fixture
def folder(crawled, tmp_path):
    return shutil.copytree(crawled, tmp_path / "project")


def prepend(folder, line):
    (folder / "bingo.toml").write_text(f"{line}\n{(folder / 'bingo.toml').read_text()}")


def test_reading_a_new_project_creates_no_database(tmp_path):
    configure(tmp_path, [], {"Birds": {"query": "owl"}})
    for command in (*READING, ["doctor"]):
        bingo(tmp_path, *command)
    assert "does not exist" in bingo(tmp_path, "backup", "copy", code=1).stderr
    with Directory(tmp_path) as directory:
        assert directory.search("owl").hits == []
    assert [path.name for path in tmp_path.iterdir()] == ["bingo.toml"]
    (tmp_path / "bingo.db").touch()
    assert "0 bytes" in bingo(tmp_path, "doctor", code=1).stdout


LOSSES = {
    "does not exist": lambda folder, _: prepend(folder, 'database = "sqlite:///bigno.db"'),
    "is a file of 0 bytes": lambda folder, _: (folder / "bingo.db").write_bytes(b""),
    "has none of bingo's tables": lambda folder, request: prepend(
        folder, f'database = "{mariadb.new_database(request.getfixturevalue("mariadb_port"))}"'
    ),
}


@pytest.mark.parametrize("cause", LOSSES)
def test_a_lost_database_is_not_replaced_until_that_is_asked_for(folder, request, cause):
    LOSSES[cause](folder, request)
    for command in (READING[1], ["backup", "copy"], ["crawl"], ["admin", "token", "cron"]):
        assert cause in bingo(folder, *command, code=1).stderr
    assert cause in bingo(folder, "doctor", code=1).stdout
    (folder / ".bingo.database").unlink()  # as in a project of a release that wrote none
    assert "--new-database" in bingo(folder, "crawl", code=1).stderr
    assert not (folder / "copy").exists() and not (folder / "bigno.db").exists()
    bingo(folder, "init", "--new-database")
    bingo(folder, "crawl")
    assert len(in_directory(folder)) == 8


@pytest.mark.parametrize("command", ["retrain", "crawl"])
def test_a_damaged_model_is_reported_and_replaced(folder, command):
    with connected(folder) as db:
        last = models.latest(db)
        models.add(db, last.labels_digest, last.phase, last.pages, models.data(db, last)[:-200])
    assert "model is damaged" in bingo(folder, "doctor", code=1).stdout
    assert rows(folder, "topic", "list", "--json")[0]["pages"] == 8
    assert "model is damaged" in bingo(folder, command).stderr
    bingo(folder, "doctor")


def other_stem(analyzer, word):
    return word[::-1]


def test_the_index_is_rebuilt_when_the_stemmer_changes(folder):
    patched = {"classifiers.terms.Analyzer._term": other_stem, "classifiers.terms.version": str}
    before = views(folder)
    for options in ({"patched": patched}, {}):
        assert len(rows(folder, "search", "international", "--json", **options)) == 1
    assert views(folder) == before


def test_the_index_follows_the_language_also_under_a_crawl_that_does_not(folder):
    english = Project(folder)
    (page,) = english.store.retry_transaction(lambda db: documents.load(db, [hit_id(folder)])).values()
    prepend(folder, 'language = "german"')
    assert hit_id(folder) == page.id
    english.store.retry_transaction(lambda db: english.indexer.add(db, [page]))
    english.store.close()
    assert hit_id(folder) == page.id


def hit_id(folder):
    (hit,) = rows(folder, "search", "migrations", "international", "--match", "all", "--json")
    return int(hit["id"])


def test_doctor_refuses_a_proxy_that_cannot_work(tmp_path):
    top = {"host": [{"name": "*", "proxy": "https://me:hidden@127.0.0.1:1"}]}
    said = bingo(configure(tmp_path, [], {"Birds": {"query": "owl"}}, top=top), "doctor", code=1).stdout
    assert "cannot work" in said and "hidden" not in said
