"""`bingo export`"""

import csv
import json
import sys
from collections.abc import Iterable, Mapping, Sequence
from enum import StrEnum
from typing import Annotated

import typer

from bingo.cli.common import HERE, JsonOption, ProjectOption, json_value, print_json

app = typer.Typer(no_args_is_help=True, help="Write out documents or records.")

_DOCUMENT = ("url", "title", "topic", "topics", "confidence", "authority", "source", "fetched_at")
_RECORD = ("portal", "url", "fields", "topic", "topics", "confidence")


class Format(StrEnum):
    JSONL = "jsonl"
    CSV = "csv"


FormatOption = Annotated[Format, typer.Option("--format")]


@app.command()
def documents(
    everything: Annotated[bool, typer.Option("--all", help="Also the pages that were not filed.")] = False,
    form: FormatOption = Format.JSONL,
    as_json: JsonOption = False,
    project: ProjectOption = HERE,
) -> None:
    """The filed documents."""
    from bingo.project import Project
    from bingo.store import directory

    with Project(project).store.transaction() as db:
        listings = directory.all_pages(db, filed_only=not everything)
        rows = ({name: getattr(listing, name) for name in _DOCUMENT} for listing in listings)
        write(_DOCUMENT, rows, Format.JSONL if as_json else form)


@app.command()
def records(
    form: FormatOption = Format.JSONL, as_json: JsonOption = False, project: ProjectOption = HERE
) -> None:
    """Every record that was taken from a portal, once each."""
    from bingo.portals.reports import all_records
    from bingo.project import Project

    write(_RECORD, map(vars, all_records(Project(project))), Format.JSONL if as_json else form)


def write(columns: Sequence[str], rows: Iterable[Mapping[str, object]], form: Format) -> None:
    if form is Format.JSONL:
        print_json(rows)
        return
    writer = csv.writer(sys.stdout)
    writer.writerow(columns)
    writer.writerows([_cell(row[name]) for name in columns] for row in rows)


def _cell(value: object) -> object:
    if value is None or isinstance(value, int | float):
        return value
    text = json.dumps(value, ensure_ascii=False) if isinstance(value, list | dict) else json_value(value)
    # A spreadsheet would run such a cell as a formula.
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text
