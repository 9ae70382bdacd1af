"""`bingo wrapper`: learn wrappers from saved pages, and use them. None of it needs a project."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from bingo.cli.common import print_json, say

app = typer.Typer(no_args_is_help=True, help="Learn wrappers from saved pages, and use them.")


class Method(StrEnum):
    context = "context"
    prefix = "prefix"
    window = "window"


MethodOption = Annotated[Method, typer.Option(help="The default, or one of the paper's two.")]
WrapperArgument = Annotated[Path, typer.Argument(metavar="FILE", help="A wrapper.")]


@app.command()
def learn(
    pages: Annotated[
        list[Path], typer.Argument(metavar="PAGE...", help="Pages, each with its labels beside it.")
    ],
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="FILE", help="Where to save the wrapper.")
    ],
    unlabelled: Annotated[
        bool, typer.Option("--unlabelled", help="Find the records without labels.")
    ] = False,
    method: MethodOption = Method.context,
) -> None:
    """Induce a wrapper from pages of one site."""
    from bingo import wrappers

    if unlabelled:
        wrapper = wrappers.learn_unlabelled(pages, method=method.value)
    else:
        wrapper = wrappers.learn(pages, method=method.value)
    wrappers.save(wrapper, output)
    say(f"Saved {output}, with the fields {', '.join(wrapper.fields)}.")


@app.command()
def apply(file: WrapperArgument, pages: Annotated[list[str], typer.Argument(metavar="PAGE...")]) -> None:
    """Print the records of each page, as one line of JSON."""
    from bingo import wrappers

    wrapper = wrappers.load(file)
    print_json({"page": page, "records": wrappers.apply(wrapper, Path(page))} for page in pages)
