"""The log of changes, the SQL views, the Python API and the command, as docs/api.md gives them."""

import json
import re
import shutil
import subprocess
import sys
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from sqlalchemy import text

from bingo.api import Directory
from bingo.store.content import directory, erasure, topics
from bingo.store.search import changes, index
from tests.bingo.portals.commands import bingo, rows
from tests.bingo.search.directories import SampleDirectory, page

MANUAL = (Path(__file__).parents[3] / "docs" / "api.md").read_text("utf-8")


def follower(sample):
    seen = []

    def news():
        with Directory(sample.project.folder) as reader:
            found = reader.changes(seen[-1].number if seen else 0)
        seen.extend(found)
        return {(each.document_id, each.removed) for each in found}

    return news


def test_a_follower_sees_each_real_change_and_no_other(sample):
    news, owl, gull = follower(sample), page("Owl", "hoots"), page("Gull")
    sample.put(owl, gull)
    assert news() == {(owl.id, False), (gull.id, False)}
    sample.put(owl, gull, confidence=0.6)
    assert news() == set()
    sample.put(page("Owl", "sleeps"))
    assert news() == {(owl.id, False)}
    assert (sample.found("hoots"), sample.found("sleeps")) == ([], ["Owl"])

    for change, expected in [
        (
            lambda db: directory.refile(db, [owl.id], [sample.filing(owl, "Trade/Smith")]),
            {(owl.id, False)},
        ),
        (lambda db: directory.add_filing(db, sample.filing(gull, "Step/Work")), {(gull.id, False)}),
        (lambda db: directory.add_filing(db, sample.filing(gull, "Step/Work")), set()),
        (lambda db: directory.remove_filings(db, gull.id, ["Step/Work"]), {(gull.id, False)}),
        (lambda db: topics.move(db, "Trade/Smith", "Trade/Farrier"), {(owl.id, False)}),
        (lambda db: topics.keep_only(db, ["Trade", "Trade/Farrier"]), {(gull.id, False)}),
        (lambda db: index.remove(db, [gull.id, 5]), {(gull.id, True)}),
        (lambda db: erasure.erase(db, [owl.id]), {(owl.id, True)}),
    ]:
        with sample.transaction() as db:
            change(db)
        assert news() == expected


@pytest.mark.parametrize("database", ["mariadb"], indirect=True)
def test_a_follower_does_not_step_over_a_writer_that_commits_late(sample):
    news = follower(sample)
    with sample.transaction() as slow:
        changes.note(slow, [1])
        with sample.transaction() as quick:
            changes.note(quick, [2])
        assert news() == set()
    assert news() == {(1, True), (2, True)}

    with pytest.raises(ZeroDivisionError), sample.transaction() as failing:
        changes.note(failing, [3])
        raise ZeroDivisionError
    with sample.transaction() as db:
        changes.note(db, [4])
        db.execute(text("UPDATE changes SET noted_at = noted_at - INTERVAL 3 MINUTE"))
    assert news() == {(4, True)}


def fill(sample):
    barn = sample.put(page("Barn owl", "The owl has soft feathers, and this owl has white feathers."))
    sample.put(page("Heron", "No owl, though it has feathers. " + "It stands in water. " * 20))
    sample.put(*(page(f"Bread {n}", "Flour") for n in range(4)), under=["Trade/Smith"])
    sample.link(page("Heron"), barn.url)
    sample.record("Dusk", "http://library.test/1", author="Achebe")
    sample.record("Owl feathers", barn.url)


def test_the_documented_queries_run_in_the_bare_client(sample, database):
    fill(sample)
    engine, command = "SQLite", ["sqlite3", "-bail", "-tabs", sample.project.folder / "bingo.db"]
    if port := urlsplit(database).port:
        login = ["--host=127.0.0.1", f"--port={port}", "--user=root", database.rpartition("/")[2]]
        engine, command = "MariaDB", ["mariadb", "--no-defaults", "--skip-column-names", *login]
    if not shutil.which(command[0]):
        pytest.skip(f"The {command[0]} client is not installed")

    def run(query):
        done = subprocess.run(command, input=query, capture_output=True, text=True, timeout=60)
        assert (done.returncode, done.stderr) == (0, "")
        return [line.split("\t") for line in done.stdout.splitlines()]

    bingo(sample.project.folder, "sql-index")
    blocks = re.findall(r"```sql\n(.*?)```", MANUAL, re.DOTALL)
    other = "MariaDB" if engine == "SQLite" else "SQLite"
    words, in_topic, cited, records, changed = (run(b) for b in blocks if not b.startswith(f"-- {other}"))
    assert [row[0] for row in words] == ["Barn owl", "Heron"]
    assert len(in_topic) == 7
    assert cited == [["Barn owl", "2"]]
    assert ["library", "Dusk", "Achebe"] in records
    assert len(changed) == 8
    with Directory(sample.project.folder) as reader:
        counted = reader.topics()["Trade/Baker"]
    assert run("SELECT documents FROM bingo_topics WHERE path = 'Trade/Baker';") == [[str(counted)]]
    for view, columns in re.findall(r"^\| `(bingo_\w+)` \|.*\| (.*) \|$", MANUAL, re.MULTILINE):
        listed = run(f"SELECT {columns} FROM {view};")
        assert listed == run(f"SELECT * FROM {view};") != []


def test_the_documented_python_runs_without_the_heavy_libraries(tmp_path):
    fill(SampleDirectory(tmp_path))
    [example] = re.findall(r"```python\n(.*?)```", MANUAL, re.DOTALL)
    command = "from bingo.cli import app; app(['search', 'owl'], standalone_mode=False)"
    check = "import sys; assert not {'sklearn', 'nltk', 'scrapy', 'scipy'} & set(sys.modules)"
    done = subprocess.run(
        [sys.executable, "-c", "\n".join([example, command, check])],
        cwd=tmp_path,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    assert done.stdout.split("\n")[0].endswith("http://example.org/Barn-owl")
    assert "Heron" not in done.stdout.partition(" 1. ")[0]


def test_the_command_has_the_filters_and_rankings(tmp_path):
    fill(SampleDirectory(tmp_path))

    def titles(*arguments):
        return [row["title"] for row in rows(tmp_path, "search", *arguments, "--json")]

    assert titles("owl", "-heron") == titles('"white feathers"') == ["Barn owl"]
    assert titles("owl", "--rank", "new") == ["Heron", "Barn owl"]
    assert titles("--linking-to", "http://example.org/Barn-owl", "--since", "2020-01-01") == ["Heron"]
    assert titles("--host", "library.test") == titles("--source", "portal") == ["Dusk"]
    assert sorted(titles("--type", "record")) == ["Dusk", "Owl feathers"]
    assert titles("dusk author=achebe") == titles("author=Soyinka", "OR", "author=Achebe") == ["Dusk"]
    assert titles("dusk", "-author=achebe") == []
    assert "A, c, h" not in bingo(tmp_path, "search", "dusk").stdout
    corrected = bingo(tmp_path, "search", "fethers", "xqzzy")
    assert "Showing results for: feathers xqzzy" in corrected.stderr and "Lacks: xqzzy" in corrected.stdout
    [record] = map(json.loads, bingo(tmp_path, "search", "achebe", "--json").stdout.splitlines())
    assert (record["portal"], record["fields"]["author"]) == ("library", "Achebe")
    for arguments, cause in [
        ([], "Give words"),
        (["owl", "--topc", "Trade"], "No such option: --topc"),
        (["-owl"], "needs a word to look for"),
        (["owl", "--type", "film"], "none of doc, docx, epub, html"),
        (["owl", "--match", "some"], "none of best, all"),
        (["owl", "--host", "a b"], "is not a host"),
        (["owl", "--since", "2021-01-01", "--until", "2020-01-01"], "ends before it begins"),
    ]:
        assert cause in bingo(tmp_path, "search", *arguments, code=2).stderr
