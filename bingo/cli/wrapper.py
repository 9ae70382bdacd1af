"""`bingo wrapper`: learn wrappers from saved pages, and use them. None of it needs a project."""

from dataclasses import asdict
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from bingo.cli.options import JsonOption
from bingo.cli.output import print_json, print_table, say, warn
from bingo.cli.portal_edits import parse_pairs
from bingo.errors import InputError

app = typer.Typer(no_args_is_help=True, help="Learn wrappers from saved pages, and use them.")


class MethodName(StrEnum):
    context = "context"
    prefix = "prefix"
    window = "window"


WrapperArgument = Annotated[Path, typer.Argument(metavar="FILE", help="A wrapper.")]
StopOption = Annotated[bool, typer.Option("--stop", help="With the paper's methods: learn where to stop.")]

_TABLE_1 = ("Method", "H", "Sz", "RL-a", "RL-m", "PL-a/WL-a", "k/kl", "L-a", "Trials at 99%", "Value F1")


@app.command()
def learn(
    pages: Annotated[
        list[Path], typer.Argument(metavar="PAGE...", help="Each has a .json or .csv beside it.")
    ],
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="FILE", help="Where to save the wrapper.")
    ],
    unlabelled: Annotated[
        bool, typer.Option("--unlabelled", help="Find the records without labels.")
    ] = False,
    empty: Annotated[Path | None, typer.Option(metavar="PAGE", help="A result page with no records.")] = None,
    also: Annotated[
        list[Path] | None, typer.Option(metavar="PAGE", help="A further page, unlabelled.")
    ] = None,
    method: Annotated[
        MethodName, typer.Option(help="The default, or one of the paper's two.")
    ] = MethodName.context,
    stop: StopOption = False,
) -> None:
    """Induce a wrapper from pages of one site."""
    from bingo.wrappers import Sample, files, induce, induce_unlabelled, review

    labels = (file for page in pages for file in files.label_files(page))
    inputs = [*pages, *(also or ()), *filter(None, [empty]), *labels]
    if output.resolve() in map(Path.resolve, inputs):
        raise InputError(f"{output} is a page or holds a page's labels. Choose another --output.")
    if stop and (unlabelled or method is MethodName.context):
        raise InputError("--stop needs labelled pages and --method prefix or --method window.")
    further = [files.read_page(page) for page in also or ()]
    blank = files.read_page(empty) if empty else None
    with files.as_input_error():
        if unlabelled:
            wrapper = induce_unlabelled([*map(files.read_page, pages), *further], blank, method.value)
        else:
            samples = [*map(files.read_sample, pages), *([Sample(blank, [], str(empty))] if blank else [])]
            wrapper = induce(samples, method.value, unlabelled=further, stop=stop)
            for remark in review(wrapper, samples):
                warn(remark)
    files.save(wrapper, output)
    say(f"Saved {output}, with the fields {', '.join(wrapper.fields)}.")


@app.command()
def apply(file: WrapperArgument, pages: Annotated[list[str], typer.Argument(metavar="PAGE...")]) -> None:
    """Print the records of each page, as one line of JSON."""
    from bingo.wrappers import files

    wrapper = files.load(file)
    for page in pages:
        with files.as_input_error(page):
            print_json([{"page": page, "records": wrapper.apply(files.read_page(page))}])


@app.command()
def show(file: WrapperArgument) -> None:
    """Print a wrapper's rules."""
    from bingo.wrappers import load

    say(load(file).describe())


@app.command()
def rename(file: WrapperArgument, names: Annotated[list[str], typer.Argument(metavar="OLD=NEW...")]) -> None:
    """Rename fields of a wrapper, in place."""
    from bingo.wrappers import files

    renames = parse_pairs(names)
    with files.as_input_error(file):
        wrapper = files.load(file).renamed(renames)
    files.save(wrapper, file)
    say(f"Saved {file}, with the fields {', '.join(wrapper.fields)}.")


@app.command()
def evaluate(
    folder: Annotated[
        Path, typer.Argument(metavar="DIR", help="Pages of one site, two or more with labels.")
    ],
    method: Annotated[list[MethodName] | None, typer.Option(help="Repeat for several. Default: all.")] = None,
    stop: StopOption = False,
    as_json: JsonOption = False,
) -> None:
    """Measure the methods on a folder of pages, and name the page to label next."""
    from bingo.wrappers import files
    from portal_wrapping import wrappers

    if not folder.is_dir():
        raise InputError(f"{folder} is not a folder.")
    pages = sorted(path for path in folder.glob("*") if path.suffix.lower() in files.PAGES)
    samples = [files.read_sample(page) for page in pages if files.label_files(page)]
    unlabelled = {str(page): files.read_page(page) for page in pages if not files.label_files(page)}
    with files.as_input_error(folder):
        rows = [asdict(wrappers.evaluate(samples, each.value, stop=stop)) for each in method or MethodName]
        advice = wrappers.next_to_label(samples, unlabelled)
    if as_json:
        print_json(row | {"label_next": advice and advice[0]} for row in rows)
        return
    print_table(_TABLE_1, [list(row.values()) for row in rows])
    if advice:
        say("\nLabel {} next: {}.".format(*advice))
    elif unlabelled:
        say("\nNo unlabelled page is in doubt.")
    else:
        say("\nAdd unlabelled pages to learn which to label next.")
