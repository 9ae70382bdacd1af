"""The options that several commands share, and opening the project that they name."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from bingo.project import Project

ProjectOption = Annotated[
    Path, typer.Option("--project", envvar="BINGO_PROJECT", metavar="DIR", help="The folder with bingo.toml.")
]
JsonOption = Annotated[bool, typer.Option("--json", help="Print one JSON object a line.")]
MaxPagesOption = Annotated[int | None, typer.Option(min=1, metavar="N", help="Requests in this run.")]
MaxTimeOption = Annotated[str | None, typer.Option(metavar="TIME", help="Such as 90s, 45m or 2h.")]
CWD = Path()


def open_project(folder: Path) -> "Project":
    from bingo.project import Project

    return Project(folder)


def read_project(folder: Path) -> "Project":
    """Unlike `open_project`, this never creates a database."""
    from bingo.project import Project

    return Project.for_reading(folder)
