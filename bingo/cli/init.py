"""`bingo init`"""

from pathlib import Path
from typing import Annotated

import typer

from bingo.cli.common import HERE, say


def init(
    folder: Annotated[
        Path, typer.Argument(metavar="[DIR]", envvar="BINGO_PROJECT", show_envvar=False)
    ] = HERE,
    contact: Annotated[str, typer.Option(help="Where site owners reach you: mailto:you@example.org")] = "",
) -> None:
    """Start a project: write a commented bingo.toml."""
    from bingo import settings

    path = settings.create(folder, contact)
    say(f"Wrote {path}. Next{'' if folder == HERE else f', in {folder}'}:")
    if not contact:
        say("  fill in `contact` there")
    say("  bingo topic add Birds https://example.org/owls notes/eagles.pdf\n  bingo crawl")
