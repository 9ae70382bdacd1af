"""The options and arguments that several commands share, and opening what they name."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from bingo.errors import InputError

if TYPE_CHECKING:
    from bingo.project import Project

ProjectOption = Annotated[
    Path, typer.Option("--project", envvar="BINGO_PROJECT", metavar="DIR", help="The folder with bingo.toml.")
]
JsonOption = Annotated[bool, typer.Option("--json", help="Print one JSON object a line.")]
MaxPagesOption = Annotated[int | None, typer.Option(min=1, metavar="N", help="Requests in this run.")]
CWD = Path()


def open_project(folder: Path) -> "Project":
    from bingo.project import Project

    return Project(folder)


def read_project(folder: Path) -> "Project":
    """Unlike `open_project`, this never creates a database."""
    from bingo.project import Project

    return Project.for_reading(folder)


def parse_pairs(arguments: Sequence[str]) -> dict[str, str]:
    found = {}
    for argument in arguments:
        name, sign, value = argument.partition("=")
        if not (name and sign):
            raise InputError(f'"{argument}" is not of the form NAME=VALUE.')
        if name in found:
            raise InputError(f'"{name}" is given twice.')
        found[name] = value
    return found
