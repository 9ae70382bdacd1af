from typing import TYPE_CHECKING, Annotated

import typer

from bingo.cli.options import CWD, JsonOption, ProjectOption, read_project
from bingo.cli.output import json_value, print_json, strip_controls
from bingo.errors import InputError

if TYPE_CHECKING:
    from bingo.store.crawl.log import LogLine


def log(
    run: Annotated[int | None, typer.Option(metavar="N", help="This run, and not the last.")] = None,
    json: JsonOption = False,
    project: ProjectOption = CWD,
) -> None:
    """Print a line for every URL of a run: how it was reached, and what became of it."""
    from bingo.store.crawl import log, runs

    with read_project(project).store.transaction() as db:
        chosen = runs.last(db) if run is None else runs.find(db, run)
        if chosen is None:
            raise InputError("There is no such run. `bingo status` lists the latest.")
        for line, referrer in log.read(db, chosen):
            if json:
                print_json([log_row(line, referrer)])
            else:
                print(log_text(line, referrer))


def log_row(line: "LogLine", referrer: str | None) -> dict[str, object]:
    row = {name: value for name, value in vars(line).items() if name != "referrer_id"}
    return row | {"referrer": referrer}


def log_text(line: "LogLine", referrer: str | None) -> str:
    way = f"{line.way} {referrer or '-'}"
    facts = f"{line.status or '-':>3} {line.bytes:8} {line.result:10} {line.url} {way} {line.detail or ''}"
    return strip_controls(f"{json_value(line.at)} {facts}".strip())
