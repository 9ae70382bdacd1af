from pathlib import Path
from typing import Annotated

import typer

from bingo.cli.options import CWD
from bingo.cli.output import say


def init(
    folder: Annotated[Path, typer.Argument(metavar="[DIR]", envvar="BINGO_PROJECT", show_envvar=False)] = CWD,
    contact: Annotated[str, typer.Option(help="Where site owners reach you: mailto:you@example.org")] = "",
    new_database: Annotated[
        bool,
        typer.Option("--new-database", help="In an existing project: create the database that it names."),
    ] = False,
) -> None:
    """Start a project: write a commented bingo.toml."""
    from bingo import settings

    if new_database:
        from bingo.project.opening import create_store

        say(f"The project uses {create_store(folder.resolve(), settings.load(folder)).name}.")
        return
    path = settings.create(folder, contact)
    say(f"Wrote {path}. Next{'' if folder == CWD else f', in {folder}'}:")
    if not contact:
        say("  fill in `contact` there")
    say("  bingo topic add Birds https://example.org/owls notes/eagles.pdf\n  bingo crawl")
