import csv
import json
import sys
import tempfile
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import datetime, timedelta
from enum import StrEnum
from itertools import islice
from typing import TYPE_CHECKING, Annotated, Any

import typer

from bingo.cli.options import CWD, JsonOption, ProjectOption, read_project
from bingo.cli.output import json_value, print_json
from bingo.errors import InputError
from bingo.model.dates import read_date
from bingo.model.values import as_text

if TYPE_CHECKING:
    from bingo.store import Db

app = typer.Typer(no_args_is_help=True, help="Write out documents, records or the link graph.")

_DOCUMENT = (
    "url title topic topics confidence authority source fetched_at first_seen_at changed_at gone_at id"
    " language published values"
).split()
_RECORD = ("portal", "url", "fields", "topic", "topics", "confidence", "id", "values", "published", "gone_at")
_BATCH = 200


class Format(StrEnum):
    JSONL = "jsonl"
    CSV = "csv"


FormatOption = Annotated[Format, typer.Option("--format")]
AllOption = Annotated[bool, typer.Option("--all", help="Also the pages that are not in the directory.")]
SinceOption = Annotated[
    str | None,
    typer.Option(metavar="WHEN", help="Only what is new or has changed since 2026-01-31, or in 7d."),
]


@app.command()
def documents(
    everything: AllOption = False,
    since: SinceOption = None,
    text: Annotated[bool, typer.Option("--text", help="With each page's text.")] = False,
    topic: Annotated[str | None, typer.Option(metavar="PATH", help="Only in and below this topic.")] = None,
    form: FormatOption = Format.JSONL,
    as_json: JsonOption = False,
    project: ProjectOption = CWD,
) -> None:
    """The filed documents."""
    from bingo.store.content import directory

    current = read_project(project)
    under = None if topic is None else current.tree.subtree(current.topic(topic))
    with current.store.transaction() as db:
        listings = directory.all_pages(db, filed_only=not everything, since=_parse_since(since), under=under)
        rows = ({name: getattr(listing, name) for name in _DOCUMENT} for listing in listings)
        columns = [*_DOCUMENT, "text"] if text else _DOCUMENT
        _write(columns, _with_texts(db, rows) if text else rows, Format.JSONL if as_json else form)


def _with_texts(db: "Db", rows: Iterator[dict[str, Any]]) -> Iterator[dict[str, Any]]:
    """As much of each text as its page lets others show."""
    from bingo.store.content.documents import load

    while batch := list(islice(rows, _BATCH)):
        stored = load(db, [row["id"] for row in batch])
        yield from (row | {"text": stored[row["id"]].showable_text} for row in batch if row["id"] in stored)


@app.command()
def records(
    everything: Annotated[
        bool, typer.Option("--all", help="Also private, withheld and gone records.")
    ] = False,
    since: SinceOption = None,
    form: FormatOption = Format.JSONL,
    as_json: JsonOption = False,
    project: ProjectOption = CWD,
) -> None:
    """The records that were taken from portals, filed or not, once each."""
    from bingo.portals.reports import all_records

    found = all_records(read_project(project), _parse_since(since), everything=everything)
    _write(_RECORD, map(vars, found), Format.JSONL if as_json else form)


@app.command()
def graph(everything: AllOption = False, project: ProjectOption = CWD) -> None:
    """The filed pages and the links between them, as GraphML."""
    from bingo.operations.graph import write_graph

    with read_project(project).store.snapshot() as db:
        write_graph(db, sys.stdout.buffer, filed_only=not everything)


def _parse_since(text: str | None) -> datetime | None:
    from bingo.settings import seconds
    from bingo.store import now

    try:
        return None if text is None else read_date(text) or now() - timedelta(seconds=seconds(text))
    except ValueError as error:
        hint = "write a date such as 2026-01-31 or 2026-01-31T04:00Z, or a duration such as 7d"
        raise InputError(f'--since is "{text}": {hint}.') from error


def _write(columns: Sequence[str], rows: Iterable[Mapping[str, Any]], form: Format) -> None:
    if form is Format.JSONL:
        print_json({**row, "id": str(row["id"])} for row in rows)  # JavaScript would round a number
        return
    # The columns of the values are known only after the last row.
    names: dict[str, None] = {}
    with tempfile.TemporaryFile("w+", encoding="utf-8") as spool:
        for row in rows:
            names |= dict.fromkeys(row["values"])
            values = {
                name: _cell(as_text(v) if isinstance(v, list) else v) for name, v in row["values"].items()
            }
            print(json.dumps([[_cell(row[name]) for name in columns], values]), file=spool)
        spool.seek(0)
        writer = csv.writer(sys.stdout)
        writer.writerow([*columns, *(f"values.{name}" if name in columns else name for name in names)])
        writer.writerows([*cells, *map(values.get, names)] for cells, values in map(json.loads, spool))


def _cell(value: object) -> object:
    if value is None or isinstance(value, int | float):
        return value
    text = json.dumps(value, ensure_ascii=False) if isinstance(value, list | dict) else json_value(value)
    # A spreadsheet would run such a cell as a formula.
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text
