"""What any command prints, and output that cannot be written."""

import os
import tomllib
from pathlib import Path

import pytest

from bingo.model.document import StoredDocument
from bingo.model.frontier_entry import Source
from bingo.store import Store
from bingo.store.content import documents
from tests import commands
from tests.projects import configure

COMMANDS = [
    "--help",
    "status",
    "status --json",
    "export documents --all",
    "export documents --all --format csv",
    "export graph --all",
]


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    """Its export is longer than any buffer."""
    folder = configure(tmp_path_factory.mktemp("project"), [], {})
    pages = [
        StoredDocument(n, f"http://127.0.0.1:1/{n}", "Owls " * 20, "text", Source.LINK) for n in range(1, 300)
    ]
    Store("sqlite:///bingo.db", folder).retry_transaction(lambda db: documents.save(db, pages, None))
    return folder


def redirect(target, streams):
    if target == "closed pipe":
        reading, writing = os.pipe()
        os.close(reading)
    else:
        writing = os.open(target, os.O_WRONLY)
    for stream in streams:
        os.dup2(writing, stream)


class Redirection:
    """Stands in for `guard_streams` in the command's process, and first does what a shell's `>` does."""

    def __init__(self, target, *streams):
        self.arguments = target, streams

    def __call__(self):
        from bingo.cli.output import guard_streams

        redirect(*self.arguments)
        guard_streams()


def run(project, command, code, *redirection):
    patched = {"bingo.cli.guard_streams": Redirection(*redirection)}
    return commands.bingo(project, *command.split(), code=code, patched=patched)


@pytest.mark.parametrize("command", COMMANDS)
def test_a_full_disk_gets_one_message(project, command):
    said = run(project, command, 1, "/dev/full", 1).stderr
    assert said == "bingo: Cannot write the output: No space left on device.\n"


@pytest.mark.parametrize("command", COMMANDS)
def test_a_closed_pipe_gets_none(project, command):
    assert run(project, command, 1, "closed pipe", 1).stderr == ""


def test_a_message_that_cannot_be_written_leaves_the_exit_code(project):
    run(project, "export documents --since never", 2, "/dev/full", 1, 2)


def test_the_release_is_printed_outside_a_project(tmp_path):
    declared = tomllib.loads((Path(__file__).parents[3] / "pyproject.toml").read_text())["project"]["version"]
    assert commands.bingo(tmp_path, "--version").stdout == f"bingo {declared}\n"
