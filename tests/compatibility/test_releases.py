"""The promises of docs/compatibility.md, to every release so far."""

import json
import lzma
import shutil
import sqlite3
import subprocess
from collections import Counter
from contextlib import closing

import pytest
import sqlalchemy

from bingo import settings, wrappers
from bingo.administration import accounts
from bingo.model.urls import url_key
from bingo.project import Project
from bingo.store.crawl import frontier, links
from bingo.store.search import plain_words
from tests.commands import bingo, rows
from tests.compatibility import releases
from tests.compatibility.surface import breaches, surface
from tests.projects import configure
from tests.stored import everything, in_directory, views


@pytest.fixture(params=sorted(releases.RELEASES.iterdir()), ids=lambda path: path.name)
def release(request):
    return request.param


def holds(new, old):
    """Whether all that was there still is. Objects may have gained fields, and lists have no order."""
    if isinstance(old, dict):
        return isinstance(new, dict) and all(name in new and holds(new[name], old[name]) for name in old)
    if isinstance(old, list):
        return len(new) == len(old) and all(any(holds(one, each) for one in new) for each in old)
    return new == (pytest.approx(old) if isinstance(old, float) else old)


def test_nothing_public_is_removed_or_newly_required(release, tmp_path):
    promised = (release / "surface.txt").read_text().splitlines()
    assert breaches(promised, surface(Project(configure(tmp_path, [], {})))) == []


def test_a_removal_and_a_new_demand_are_breaches_but_additions_are_not():
    promised = [
        "command bingo crawl",
        "command bingo crawl --json",
        "required setting crawl",
        "setting crawl",
    ]
    added = ["command bingo crawl --fast", "command bingo new", "required command bingo new <1>"]
    demands = ["required command bingo crawl --fast", "required setting crawl.owner"]
    assert breaches(promised, [*promised[:2], promised[3], *added]) == []
    assert breaches(promised, [promised[0], *promised[2:], *demands]) == [promised[1], *demands]


def publish_all(folder):
    """The changelog's upgrade step, by which example files and pages behind headers stay public."""
    with settings.edit(folder) as document:
        document["site"]["publish_files"] = document["host"][0]["publish"] = True


def test_the_upgrade_withdraws_what_is_private_and_keeps_its_text(tmp_path, database):
    release = releases.RELEASES / "0.1.0"
    releases.restore(release, tmp_path, database)
    old = json.loads(lzma.decompress((release / "contents.json.xz").read_bytes()))
    assert [name for name, found in views(tmp_path).items() if found] == ["bingo_changes", "bingo_topics"]
    assert rows(tmp_path, "search", "feather", "--json") == []
    assert holds(rows(tmp_path, "export", "documents", "--all"), old["export documents --all"])
    bingo(tmp_path, "doctor")
    publish_all(tmp_path)
    assert in_directory(tmp_path) == {row["url"]: row["text"] for row in old["bingo_documents"]}
    records = rows(tmp_path, "export", "records")
    assert records and all(row["values"]["title"] == row["fields"]["title"] for row in records)
    assert rows(tmp_path, "search", f"title={records[0]['values']['title']}", "--json")


def test_the_upgrade_detects_languages_and_a_revisit_changes_no_page(tmp_path, database):
    releases.restore(releases.RELEASES / "0.1.0", tmp_path, database)
    publish_all(tmp_path)
    before = [row for row in rows(tmp_path, "export", "documents", "--all") if row["source"] != "portal"]
    assert sum(row["language"] == "en" for row in before) > 0.8 * len(before)
    with releases.web(books=12):
        assert rows(tmp_path, "crawl", "--json")[0]["warnings"] == []
    after = {row["url"]: row["changed_at"] for row in rows(tmp_path, "export", "documents", "--all")}
    assert [row["url"] for row in before if after[row["url"]] != row["changed_at"]] == []


def test_a_large_upgrade_shows_its_progress(tmp_path, database):
    releases.restore(releases.RELEASES / "0.1.0", tmp_path, database)
    publish_all(tmp_path)
    patched = dict.fromkeys(["bingo.progress.MIN_STEPS", "bingo.store.sql.upgrading.MIN_STEPS"], 5)
    said = bingo(tmp_path, "status", patched=patched).stderr
    steps = ("is being upgraded", "Rewriting the largest tables: 0%", "Rebuilding the search index: 0%")
    assert [step for step in steps if step not in said] == []
    assert bingo(tmp_path, "status", patched=patched).stderr == ""


def test_the_upgrade_keeps_the_links_in_both_directions(tmp_path, database):
    release = releases.RELEASES / "0.1.0"
    releases.restore(release, tmp_path, database)
    publish_all(tmp_path)
    old = json.loads(lzma.decompress((release / "contents.json.xz").read_bytes()))["bingo_links"]
    target = Counter(row["target_id"] for row in old).most_common(1)[0][0]
    with Project(tmp_path).store.transaction() as db:
        sources = set(db.scalars(links.leading_to(db, target)))
    assert sources == {row["source_id"] for row in old if row["target_id"] == target} and len(sources) > 1


def test_the_upgrade_queues_the_office_files_that_were_skipped(tmp_path):
    releases.restore(releases.RELEASES / "0.1.0", tmp_path, "sqlite:///bingo.db")
    reason = "its name shows a format that bingo does not read"
    with closing(sqlite3.connect(tmp_path / "bingo.db")) as db, db:
        ids = [id_ for (id_,) in db.execute("SELECT id FROM urls LIMIT 3")]
        for id_, name in zip(ids, ("a.DOCX", "b.xls?v=1", "c.zip"), strict=True):
            change = "UPDATE urls SET url = ?, state = 'failed', outcome = ? WHERE id = ?"
            db.execute(change, (f"http://127.0.0.1/{name}", reason, id_))
    with Project(tmp_path).store.transaction() as db:
        entries = frontier.load(db, ids)
    assert [entries[id_].state for id_ in ids] == ["queued", "queued", "failed"]


def test_the_upgrade_takes_the_secret_out_of_an_example(tmp_path, database):
    releases.restore(releases.RELEASES / "0.1.0", tmp_path, database)
    plain = f"http://127.0.0.1:{releases.PORT}/page/3"
    url = f"{plain}?access_token=k7Qp2xW9zzLm41Ab"
    with settings.edit(tmp_path) as document:
        del document["host"][0]["headers"]
        document["topic"][0]["examples"][1] = url
    engine = sqlalchemy.create_engine(
        database.replace("///", f"///{tmp_path}/"), poolclass=sqlalchemy.NullPool
    )
    with engine.begin() as db:  # as if the release had been given this URL
        db.exec_driver_sql("SELECT 1" if db.dialect.name == "sqlite" else "SET foreign_key_checks = 0")
        for table in ("urls", "documents", "log"):
            db.exec_driver_sql(f"UPDATE {table} SET url = '{url}' WHERE url = '{plain}'")
        owners = [f"{table}.document_id" for table in ("texts", "examples", "filings", "entries")]
        for name in ("urls.id", "documents.id", "watches.id", "links.source_id", "links.target_id", *owners):
            table, column = name.split(".")
            db.exec_driver_sql(
                f"UPDATE {table} SET {column} = {url_key(url)} WHERE {name} = {url_key(plain)}"
            )

    listed = in_directory(tmp_path)
    assert len(listed) > 10 and not any("/page/3?" in each for each in listed)
    assert "k7qp2x" not in everything(tmp_path)
    assert rows(tmp_path, "why", url, "--json")[0]["path"][-1]["topic"] == "Nature/Birds"
    bingo(tmp_path, "doctor")


def test_a_project_opens_whole_and_goes_on_crawling(release, tmp_path, database):
    releases.restore(release, tmp_path, database)
    publish_all(tmp_path)
    old, new = (
        json.loads(lzma.decompress((release / "contents.json.xz").read_bytes())),
        releases.contents(tmp_path),
    )
    if release.name == "0.1.0":  # it rated the examples, not the crawl, and counted no corrections
        old["topic list"] = [row | dict.fromkeys(["precision", "recall"]) for row in old["topic list"]]
        old["topic list"][-1]["examples"] += 1
    assert [name for name in old if not holds(new.get(name), old[name])] == []
    assert set(releases.output_names(tmp_path)) >= set((release / "output.txt").read_text().splitlines())
    assert Project(tmp_path).store.retry_transaction(plain_words.is_indexed) == (release.name == "0.1.0")
    assert accounts.log_in(Project(tmp_path), "admin", releases.PASSWORD)

    with releases.web(books=12) as site:
        bingo(tmp_path, "crawl")
    pages = {row["url"]: row for row in rows(tmp_path, "export", "documents", "--all")}
    before = {row["url"]: row["first_seen_at"] for row in old["export documents --all"]}
    assert before == {url: pages[url]["first_seen_at"] for url in before}
    last_bird, corrected = site.url(f"/page/{releases.PAGES - 3}"), site.url("/page/5")
    assert last_bird not in before
    assert (pages[last_bird]["topic"], pages[corrected]["topic"]) == ("Nature/Birds", "Stars")
    assert (len(old["export records"]), len(rows(tmp_path, "export", "records"))) == (8, 12)
    bingo(tmp_path, "doctor")


@pytest.mark.parametrize("method", ["context", "prefix", "window"])
def test_a_wrapper_reads_the_same_records(release, method):
    wrapper = wrappers.load(release / "wrappers" / f"{method}.json")
    page = wrappers.read_sample(release / "wrappers" / "page.html")
    assert wrapper.apply(page.html) == page.records != []


COMMANDS = (["crawl"], ["search", "owl"], ["prune"], ["backup", "copy"], ["admin", "token", "cron"])


def assert_refused(folder):
    for command in COMMANDS:
        assert "written by a newer bingo, and is left as it is" in bingo(folder, *command, code=1).stderr


@pytest.mark.parametrize("journal", ["wal", "delete"])
def test_a_newer_sqlite_file_is_refused_untouched(tmp_path, journal):
    """With a write-ahead log, it is as a killed crawl leaves it."""
    newer, folder = tmp_path / "newer", tmp_path / "a #1 100%?"
    releases.restore(max(releases.RELEASES.iterdir()), newer, "sqlite")
    with closing(sqlite3.connect(newer / "bingo.db", isolation_level=None)) as db:
        db.execute(f"PRAGMA journal_mode = {journal}")
        db.execute("UPDATE alembic_version SET version_num = '9999'")
        shutil.copytree(newer, folder, ignore=shutil.ignore_patterns("*-shm"))
    before = {path: path.read_bytes() for path in folder.glob("bingo.*")}
    assert_refused(folder)
    assert {path: path.read_bytes() for path in before} == before


@pytest.mark.parametrize("database", ["mariadb"], indirect=True)
def test_a_newer_mariadb_database_is_refused_untouched(tmp_path, database):
    def run(program, *options):
        return subprocess.run(
            releases.client(program, database, *options), capture_output=True, check=True
        ).stdout

    releases.restore(max(releases.RELEASES.iterdir()), tmp_path, database)
    run("mariadb", "-e", "UPDATE alembic_version SET version_num = '9999'")
    before = run("mariadb-dump", "--skip-comments")
    assert_refused(tmp_path)
    assert run("mariadb-dump", "--skip-comments") == before
