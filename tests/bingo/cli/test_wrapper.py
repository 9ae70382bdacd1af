"""`bingo wrapper`, and the files that it reads."""

import doctest
import json
import quopri
import subprocess

import pytest

from bingo import wrappers
from tests.commands import BINGO, bingo, environment, rows
from tests.portal_wrapping.wrappers.sites import EMPTY, sample

BIRDS = "<ul><li><b>Grünspecht</b> <i>12.50</i></li><li><b>Owl, “barn”</b> <i>7</i></li></ul>"
LABELS = [{"name": "Grünspecht", "price": "12.50"}, {"name": "Owl, “barn”", "price": "7"}]


@pytest.fixture
def site(tmp_path):
    for seed in (1, 2, 3):
        (tmp_path / f"{seed}.html").write_text(sample("cards", seed).html)
    for seed in (1, 2):
        (tmp_path / f"{seed}.json").write_text(json.dumps({"records": sample("cards", seed).records}))
    (tmp_path / "empty.html").write_text(EMPTY)
    return tmp_path


@pytest.mark.parametrize("options", [["--also", "2.html"], ["--unlabelled"]])
def test_learn_and_apply(site, options):
    bingo(site, "wrapper", "learn", "1.html", "--empty", "empty.html", "--output", "w.json", *options)
    assert rows(site, "wrapper", "apply", "w.json", "./3.html", "empty.html") == [
        {"page": "./3.html", "records": sample("cards", 3).records},
        {"page": "empty.html", "records": []},
    ]


def test_learn_says_that_only_some_records_are_labelled(site):
    (site / "1.json").write_text(json.dumps({"records": sample("cards", 1).records[:3]}))
    done = bingo(site, "wrapper", "learn", "1.html", "--output", "w.json")
    assert done.stderr == "1.html: the labels hold 3 of the 6 records that the wrapper finds.\n"


def test_rename_and_show(site):
    bingo(site, "wrapper", "learn", "1.html", "--output", "w.json")
    bingo(site, "wrapper", "rename", "w.json", "snippet=abstract")
    shown = bingo(site, "wrapper", "show", "w.json").stdout
    assert "\nabstract: <div>, with " in shown
    assert "  element is .text\n" in shown


def test_learn_is_repeatable(site):
    """Only a new process takes a hash seed; a fork keeps its parent's."""
    for seed in ("1", "2"):
        command = [BINGO, "wrapper", "learn", "1.html", "2.html", "-o", f"w{seed}.json"]
        subprocess.run(command, cwd=site, env=environment(PYTHONHASHSEED=seed), check=True, timeout=120)
    assert (site / "w1.json").read_text() == (site / "w2.json").read_text()


def test_evaluate(site):
    (site / "4.html").write_text(sample("table", 4).html)
    found = rows(site, "wrapper", "evaluate", ".", "--json")
    assert [(row["method"], row["label_next"]) for row in found] == [
        (method, "4.html") for method in ("context", "prefix", "window")
    ]
    assert (found[0]["f1"], found[0]["samples_needed"]) == (1, 1)
    assert "Label 4.html next: " in bingo(site, "wrapper", "evaluate", ".", "--method", "prefix").stdout


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("learn 3.html -o w.json", "3.html has no labels. Put them in 3.json or 3.csv"),
        ("learn 9.html -o w.json", "Cannot read 9.html"),
        ("learn 1.html -o 1.json", "1.json is a page or holds a page's labels"),
        ("learn 1.html -o w.json --stop", "--stop needs"),
        ("learn empty.html --unlabelled --empty empty.html -o w.json", "No records were found"),
        ("apply 1.json 1.html", "1.json: This is not a wrapper"),
        ("rename w.json title", '"title" is not of the form NAME=VALUE'),
        ("evaluate 1.html", "1.html is not a folder"),
    ],
)
def test_wrong_input_is_named(site, arguments, message):
    assert message in bingo(site, "wrapper", *arguments.split(), code=2).stderr


def read_labels(folder, name, data):
    (folder / "birds.html").write_text(BIRDS, encoding="utf-8")
    (folder / name).write_bytes(data)
    return wrappers.read_sample(folder / "birds.html").records


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize(
    ("name", "text"),
    [
        (
            "birds.json",
            '{"records": [{"name": "Grünspecht", "price": 12.50}, {"name": "Owl, “barn”", "price": 7}]}',
        ),
        ("birds.json", json.dumps(LABELS)),
        ("birds.csv", 'name,price\nGrünspecht,12.50\n"Owl, “barn”",7\n'),
        ("birds.CSV", "sep=;\r\nname;price;\r\n;;\r\nGrünspecht;12.50;\r\nOwl, “barn”;7;"),
        ("birds.csv", "Birds of May\t\n\n name \tprice\nGrünspecht\t12.50\nOwl, “barn”\t7\n\n"),
    ],
    ids=["numbers", "bare list", "commas", "semicolons", "title and tabs"],
)
def test_labels_as_they_are_saved(tmp_path, name, text, encoding):
    assert read_labels(tmp_path, name, text.encode(encoding)) == LABELS


def test_a_repeated_heading_gives_a_list_and_one_column_needs_no_delimiter(tmp_path):
    assert read_labels(tmp_path, "birds.csv", b"tag,name,tag\na,Owl,b\n,Jay,c") == [
        {"name": "Owl", "tag": ["a", "b"]},
        {"name": "Jay", "tag": ["c"]},
    ]
    assert read_labels(tmp_path, "birds.csv", b"name\nOwl; barn\nJay") == [
        {"name": "Owl; barn"},
        {"name": "Jay"},
    ]


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("birds.json", '{"records": [\n{"name": }]}', "birds.json, line 2, column 10: not JSON"),
        ("birds.json", '{"name": "Owl"}', "must hold a list of records"),
        ("birds.json", '[{"name": "Owl", "name": "Jay"}]', "'name' is given twice"),
        ("birds.csv", "name,price\nJay,1\nOwl, barn,7", "line 3: '7' has no heading"),
        ("birds.csv", "\n", "birds.csv is empty"),
    ],
)
def test_wrong_labels_are_named(tmp_path, name, text, message):
    with pytest.raises(wrappers.InputError, match=message):
        read_labels(tmp_path, name, text.encode())


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("a.html", f'<meta charset="windows-1252">{BIRDS}'.encode("cp1252")),
        ("a.html", f'<meta charset="windows-1252">{BIRDS}'.encode("utf-8-sig")),
        ("a.html", f"<!-- saved from url=(0014)about:internet -->\r\n{BIRDS}".encode("utf-16")),
        (
            "a.mhtml",
            b'Content-Type: multipart/related; boundary="b"\n\n--b\nContent-Type: text/html\n'
            b"Content-Transfer-Encoding: quoted-printable\n\n"
            + quopri.encodestring(BIRDS.encode())
            + b"\n--b--",
        ),
    ],
    ids=["declared", "mark overrides", "utf-16", "single file"],
)
def test_pages_as_they_are_saved(tmp_path, name, data):
    (tmp_path / name).write_bytes(data)
    wrapper = wrappers.induce([wrappers.Sample(BIRDS, LABELS)])
    assert wrapper.apply(wrappers.read_page(tmp_path / name)) == LABELS


def test_the_documented_example():
    assert doctest.testmod(wrappers) == (0, 4)
