"""Each mistake gets one clear message, its exit code, and no traceback."""

import socket

import pytest

from tests.commands import bingo
from tests.projects import configure
from tests.servers import Site


@pytest.fixture
def dead_site():
    """A port of ours on which nothing listens."""
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        yield Site({}, f"127.0.0.1:{reserved.getsockname()[1]}")


def message(folder, *arguments, code=2):
    done = bingo(folder, *arguments, code=code)
    assert done.stdout == ""
    (line,) = (line for line in done.stderr.splitlines() if " requests, " not in line)
    return line


def test_a_missing_example_file(tmp_path):
    (tmp_path / "eagles.txt").write_text("eagle")
    configure(tmp_path, [], {"Birds": ["eagle.txt"]})
    assert (
        message(tmp_path, "crawl")
        == 'bingo: The example "eagle.txt" of Birds does not exist. Did you mean "eagles.txt"?'
    )


def test_a_start_page_that_is_down(tmp_path, dead_site):
    (tmp_path / "eagles.txt").write_text("eagle")
    configure(tmp_path, [dead_site], {"Birds": ["eagles.txt"]}, start=[dead_site.url("/")])
    line = message(tmp_path, "crawl", code=1)
    assert f"No page to start from could be fetched. {dead_site.url('/')}: the connection was refused" in line


def test_one_start_page_of_two_that_is_down_is_a_warning(tmp_path, serve, dead_site):
    site = serve({"/": "<p>eagle"})
    configure(tmp_path, [site, dead_site], {"Birds": [site.url("/")]}, start=[dead_site.url("/")])
    assert f"The start page {dead_site.url('/')} was not fetched" in bingo(tmp_path, "crawl").stderr


def test_a_topic_without_examples(tmp_path):
    configure(tmp_path, [], {"Science/Birds": []})
    assert "Science/Birds has no examples. Give it some" in message(tmp_path, "crawl")


def test_a_typing_error_in_the_settings(tmp_path):
    configure(tmp_path, [], {}, dealy=2)
    assert (
        message(tmp_path, "crawl") == 'bingo: bingo.toml: crawl.dealy is not a setting. Did you mean "delay"?'
    )


def test_a_database_that_is_down_is_named_without_its_password(tmp_path, dead_site):
    configure(tmp_path, [], {}, top={"database": f"mysql+pymysql://bingo:secret@{dead_site.host}/bingo"})
    line = message(tmp_path, "status", code=1)
    assert dead_site.host in line
    assert "secret" not in line


def test_a_new_project_says_what_it_still_needs(tmp_path):
    assert "Run `bingo init`" in message(tmp_path, "status")
    bingo(tmp_path, "init", "new")
    assert "crawl.contact in bingo.toml is empty" in message(tmp_path, "crawl", "--project", "new")
    bingo(tmp_path, "init", "other", "--contact", "mailto:a@example.org")
    assert "There are no topics yet" in message(tmp_path, "--project", "other", "crawl")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["search", "owl", "--topic", "Birds"], 'Give the full path, "Science/Birds"'),
        (["search", "the"], "nothing to search for"),
        (["topic", "remove", "Sceince"], 'Did you mean "Science"?'),
        (["topic", "add", "Owls", "www.example.org/owls"], "begin it with https://"),
        (["topic", "add", "Owls", "--threshold", "70"], "threshold is 70.0: it should be less than 1"),
        (["topic", "move", "Science", "Science/Old"], "below itself"),
        (["crawl", "--max-time", "soon"], "write a duration"),
        (["page", "reject", "http://127.0.0.1:1/"], "is not among the stored pages"),
    ],
)
def test_a_wrong_argument(tmp_path, arguments, cause):
    before = (configure(tmp_path, [], {"Science/Birds": {"query": "owl"}}) / "bingo.toml").read_text()
    assert cause in message(tmp_path, *arguments)
    assert (tmp_path / "bingo.toml").read_text() == before
