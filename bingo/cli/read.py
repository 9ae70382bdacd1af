from pathlib import Path
from typing import TYPE_CHECKING, Any

import typer

from bingo.cli.classify import read_file, read_page
from bingo.cli.examples import PagesArgument
from bingo.cli.options import CWD, JsonOption, ProjectOption
from bingo.cli.output import print_json, say, warn
from bingo.errors import BingoError

if TYPE_CHECKING:
    from bingo.fetch.http import HttpFetcher
    from bingo.model.document import ParsedDocument

_Row = dict[str, Any]


def read(pages: PagesArgument, json: JsonOption = False, project: ProjectOption = CWD) -> None:
    """Print what bingo reads from pages or files. They are not stored, and files need no project."""
    from bingo.model.urls import is_web

    if any(map(is_web, pages)):
        successes = _read_with_fetcher(project, pages, json)
    else:
        successes = [_print(_file_row(page), json) for page in pages]
    if not (json or all(successes)):
        raise typer.Exit(1)


def _read_with_fetcher(folder: Path, pages: list[str], json: bool) -> list[bool]:
    from bingo.model.urls import is_web
    from bingo.project import Project
    from spiders.runner import run_job

    async def job(_: Project, fetcher: "HttpFetcher") -> list[bool]:
        return [
            _print(await _url_row(fetcher, one) if is_web(one) else _file_row(one), json) for one in pages
        ]

    return run_job(Project(folder), job)


async def _url_row(fetcher: "HttpFetcher", page: str) -> _Row:
    try:
        return _row(page, await read_page(fetcher, page))
    except BingoError as error:
        return _failure(page, str(error))


def _file_row(page: str) -> _Row:
    try:
        return _row(page, read_file(page))
    except BingoError as error:
        return _failure(page, str(error))
    except Exception as error:  # one bad file must not cost the others
        return _failure(page, f"{page} could not be read ({error!r}).")


def _row(page: str, document: "ParsedDocument") -> _Row:
    from classifiers.languages import language_of

    return {
        "page": page,
        "title": document.title,
        "text": document.text,
        "language": language_of(document.title, document.text),
        "published": document.metadata.published,
        "values": document.metadata.values,
    }


def _failure(page: str, why: str) -> _Row:
    blank = {"title": "", "text": "", "language": None, "published": None}
    return {"page": page, **blank, "values": {}, "error": why}


def _print(row: _Row, json: bool) -> bool:
    """Returns whether the page could be read."""
    from bingo.model.records import field_text

    if json:
        print_json([row])
    elif "error" in row:
        warn(row["error"])
    else:
        facts = {"page": row["page"], "language": row["language"], **row["values"]}
        say(row["title"], "bold")
        say("\n".join(f"{name}: {field_text(value)}" for name, value in facts.items() if value), "cyan")
        say(f"\n{row['text']}\n")
    return "error" not in row
