"""`bingo doctor`, `metrics`, `backup`, `move` and `prune`"""

import os
from dataclasses import asdict
from datetime import timedelta
from pathlib import Path
from typing import Annotated

import typer

from bingo.cli.options import CWD, JsonOption, ProjectOption, open_project, read_project
from bingo.cli.output import print_json, say, warn
from bingo.errors import BingoError

_STYLES = {"warning": "yellow", "error": "red"}


def doctor(json: JsonOption = False, project: ProjectOption = CWD) -> None:
    """Check the settings, the database, WordNet, the browser and the examples. Nothing is fetched."""
    from bingo.operations.doctor import Level, examine

    errors = 0
    for finding in examine(project):
        errors += finding.level is Level.ERROR
        if json:
            print_json([asdict(finding)])
        else:
            say(f"{finding.level:8} {finding.check:9} {finding.message}", _STYLES.get(finding.level))
    if errors:
        raise BingoError(f"{errors} of the checks failed.")


def metrics(
    output: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Replace this file in one step.")
    ] = None,
    project: ProjectOption = CWD,
) -> None:
    """Print the directory's counts and the last run's, for Prometheus."""
    from bingo.files import write_text
    from bingo.operations.metrics import metrics
    from bingo.operations.status import status

    text = metrics(status(read_project(project)))
    if output:
        write_text(output, text)
    else:
        print(text, end="")


def backup(folder: Annotated[Path, typer.Argument(metavar="DIR")], project: ProjectOption = CWD) -> None:
    """Copy the project into a new folder, which is a project on SQLite. It is safe during a crawl."""
    from bingo.operations.backup import back_up
    from bingo.project import Project
    from bingo.project.opening import IfMissing

    back_up(Project(project, if_missing=IfMissing.FAIL), folder)
    say(f"The backup is in {folder}.")


def move(database: Annotated[str, typer.Argument(metavar="URL")], project: ProjectOption = CWD) -> None:
    """Copy the project into an empty database, as from SQLite to MySQL, and use that from now on."""
    from bingo.operations.backup import move

    counts = move(open_project(project), database)
    say(f"{sum(counts.values())} rows were copied, with {counts['documents']} documents.")
    say("bingo.toml names the new database. The old one is left as it was.")
    if os.environ.get("BINGO_DATABASE"):
        warn("BINGO_DATABASE still names the old one, and overrides bingo.toml.")


def sql_index(
    drop: Annotated[bool, typer.Option("--drop", help="Delete it, which makes crawls write less.")] = False,
    project: ProjectOption = CWD,
) -> None:
    """Keep a full-text index of the plain texts, for searches written in SQL. bingo's own needs none."""
    from bingo.store.search import plain_words

    current = open_project(project)
    with current.lock(), current.store.transaction() as db:
        plain_words.set_indexed(db, not drop)
    say("The index for SQL searches is gone." if drop else "The index for SQL searches is kept from now on.")


def prune(
    older_than: Annotated[str, typer.Option(metavar="TIME", help="Such as 90d.")] = "90d",
    rejected: Annotated[
        bool, typer.Option("--rejected", help="Also the texts of pages that fit no topic.")
    ] = False,
    json: JsonOption = False,
    project: ProjectOption = CWD,
) -> None:
    """Delete old log lines and changes, and the texts and links of gone pages and copies."""
    from bingo.operations.pruning import prune
    from bingo.settings import typed_seconds

    age = timedelta(seconds=typed_seconds("--older-than", older_than))
    counts = prune(open_project(project), age, rejected=rejected)
    if json:
        print_json([{kind.replace(" ", "_"): count for kind, count in counts.items()}])
    else:
        say("Pruned: " + ", ".join(f"{count} {kind}" for kind, count in counts.items()) + ".")
