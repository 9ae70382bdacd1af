"""The paper's two applications do what their READMEs say, with only their ports changed."""

import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

from tests.browser import client, serving
from tests.commands import bingo
from tests.fetching import needs_chromium
from tests.servers import free_ports

EXAMPLES = Path(__file__).parents[2] / "examples"
PORT = re.compile(r"\b81\d\d\b")


@pytest.fixture(params=["handicrafts", pytest.param("films", marks=needs_chromium)])
def example(request, tmp_path):
    """A copy of the example, whose sites are running."""
    source = EXAMPLES / request.param
    usual = set(PORT.findall((source / "sites.py").read_text("utf-8")))
    ports = dict(zip(usual, map(str, free_ports(len(usual))), strict=True))
    for file in source.iterdir():
        if file.suffix in (".csv", ".html", ".md", ".py", ".toml", ".txt"):
            text = PORT.sub(lambda port: ports[port[0]], file.read_text("utf-8"))
            (tmp_path / file.name).write_text(text, "utf-8")
    with subprocess.Popen([sys.executable, "sites.py"], cwd=tmp_path, stdout=subprocess.PIPE) as sites:
        try:
            assert sites.stdout.readline().startswith(b"Serving")
            yield tmp_path
        finally:
            sites.terminate()


def steps(readme):
    """Each command's arguments, with the lines shown of its output."""
    blocks = "".join(re.findall(r"```console\n(.*?)```", readme, re.DOTALL))
    for step in blocks.split("$ bingo ")[1:]:
        command, *shown = step.splitlines()
        yield shlex.split(command), shown


def tidy(text):
    return " ".join(text.split())


def test_the_walkthrough_gives_what_it_shows(example):
    readme = (example / "README.md").read_text("utf-8")
    commands, pages = list(steps(readme)), re.findall(r"\| <http://127.0.0.1:8000(.+)> \| (.+) \|", readme)
    all_shown = {line for _, shown in commands for line in shown}
    assert commands and pages
    for arguments, shown in commands:
        output = bingo(example, *arguments).stdout
        assert [line for line in shown if tidy(line) not in tidy(output)] == [], output
        if arguments[0] == "search":
            hits = set(re.findall(r"^ ?\d+\. (.+)", output, re.MULTILINE))
            assert hits & all_shown <= set(shown), "a search must not give another's hits"
    with serving(example) as url, client(url) as http:
        for path, shown in pages:
            assert shown in http.get(path).raise_for_status().text
