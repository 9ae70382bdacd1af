"""`bingo portal`: the commands by which an administrator changes a portal."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from bingo.cli.options import CWD, ProjectOption, read_project
from bingo.cli.output import print_table, say
from bingo.errors import InputError

if TYPE_CHECKING:
    from bingo.project import Project
    from bingo.store.portals.portals import Portal

app = typer.Typer()

NameArgument = Annotated[str, typer.Argument(help="The portal, as `bingo portal list` names it.")]


def open_portal(folder: Path, name: str) -> tuple["Project", "Portal"]:
    from bingo.portals.registry import named

    project = read_project(folder)  # without a database, there is no portal to change
    return project, named(project, name)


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


@app.command()
def approve(name: NameArgument, project: ProjectOption = CWD) -> None:
    """Let bingo submit this form. It also brings back a portal that is off-topic or suspended."""
    from bingo.portals.registry import review
    from bingo.store.portals.portals import PortalState

    review(*open_portal(project, name), PortalState.APPROVED)
    say(f"{name} is approved.")


@app.command()
def reject(
    name: NameArgument,
    remove: Annotated[
        bool, typer.Option("--remove-records", help="Also erase the records that it gave.")
    ] = False,
    project: ProjectOption = CWD,
) -> None:
    """Never submit this form."""
    from bingo.portals import registry, reports
    from bingo.portals.records.removal import remove_records
    from bingo.store.portals.portals import PortalState

    current, portal = open_portal(project, name)
    registry.review(current, portal, PortalState.REJECTED)
    say(f"{name} is rejected.")
    if remove:
        say(f"Its records are removed ({remove_records(current, portal):,}).")
    elif count := reports.summaries(current, [portal])[0].records:
        say(f"Its records stay ({count:,}). `bingo portal reject {name} --remove-records` erases them.")


@app.command()
def rename(name: NameArgument, new_name: str, project: ProjectOption = CWD) -> None:
    """Give a portal another name, which is also that of its Web Service."""
    from bingo.portals import registry

    registry.rename(*open_portal(project, name), new_name)
    say(f"{name} is now called {new_name}.")


@app.command()
def edit(
    name: NameArgument,
    parameter: str,
    rename: Annotated[str | None, typer.Option(metavar="NAME", help="The parameter's new name.")] = None,
    fix: Annotated[str | None, typer.Option(metavar="VALUE", help="Always send this value.")] = None,
    concept: Annotated[str | None, typer.Option(metavar="WORD", help="What the parameter means.")] = None,
    reset: Annotated[bool, typer.Option("--reset", help="Take back its earlier changes.")] = False,
    project: ProjectOption = CWD,
) -> None:
    """Rename a parameter, fix its value or map it to a concept. Later crawls keep such changes."""
    from bingo.portals import registry

    given = {"name": rename, "fixed": fix, "concept": concept}
    changes = {key: value for key, value in given.items() if reset or value is not None}
    if not changes:
        raise InputError("Say what to change: --rename, --fix, --concept or --reset.")
    registry.edit(*open_portal(project, name), parameter, changes)
    say(f"The parameter {parameter} of {name} is changed.")


@app.command()
def samples(name: NameArgument, folder: Path, project: ProjectOption = CWD) -> None:
    """Write a portal's stored result pages to a folder, with labels to correct for `bingo wrapper learn`."""
    from bingo.portals.html.labelling import write_samples

    for page in write_samples(*open_portal(project, name), folder):
        say(page)


@app.command()
def wrapper(
    name: NameArgument,
    rename: Annotated[list[str] | None, typer.Option(metavar="OLD=NEW", help="Rename a field.")] = None,
    use: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Replace the wrapper with this one.")
    ] = None,
    output: Annotated[Path | None, typer.Option(metavar="FILE", help="Save a version as a file.")] = None,
    version: Annotated[int | None, typer.Option(min=1, metavar="N", help="The version to save.")] = None,
    restore: Annotated[int | None, typer.Option(min=1, metavar="N", help="Go back to this version.")] = None,
    project: ProjectOption = CWD,
) -> None:
    """List the versions of a portal's wrapper, rename its fields, replace or restore it, or save it."""
    from bingo import files, wrappers
    from bingo.portals.html import labelling
    from portal_wrapping.wrappers import Wrapper

    if restore:
        labelling.restore(*open_portal(project, name), restore)
    if use:
        labelling.use_wrapper(*open_portal(project, name), wrappers.load(use))
    if rename:
        labelling.rename_fields(*open_portal(project, name), parse_pairs(rename))
    versions = labelling.versions(*open_portal(project, name))[::-1]
    if version and version > len(versions):
        raise InputError(f"There is no version {version}: the latest is {len(versions)}.")
    if output:
        files.write_text(output, versions[(version or 0) - 1].data)
    rows = (
        (number, each.made_at, ", ".join(Wrapper.from_json(each.data).fields), each.cause)
        for number, each in enumerate(versions, 1)
    )
    print_table(["Version", "Made (UTC)", "Fields", "Cause"], rows)
