"""Page arguments. Paths are typed relative to the current folder and stored relative to the project."""

import os
import re
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from bingo.errors import InputError

if TYPE_CHECKING:
    from bingo.project import Project

PageArgument = Annotated[str, typer.Argument(metavar="URL|FILE")]
PagesArgument = Annotated[list[str], typer.Argument(metavar="URL|FILE...")]

_WITHOUT_SCHEME = re.compile(r"www\.|[\w-]+(\.[\w-]+)+(:\d+)?/")


def as_setting(project: "Project", typed: str) -> str:
    """An example as it is written in bingo.toml."""
    from bingo.model.urls import is_web

    if is_web(typed):
        return typed
    path = Path(os.path.abspath(typed))  # noqa: PTH100 - resolving would lose the name of a symbolic link
    if not os.path.exists(path):  # noqa: PTH110 - never raises
        hint = " If it is a web page, begin it with https://." if _WITHOUT_SCHEME.match(typed) else ""
        raise InputError(f'The file "{typed}" does not exist.{hint}')
    return (path.relative_to(project.folder) if path.is_relative_to(project.folder) else path).as_posix()


def as_address(project: "Project", typed: str) -> str:
    """The URL a page is stored under. A file may also be given as it is listed, as in `file:notes/a.pdf`."""
    from bingo.model.urls import is_web, normalize

    if typed.startswith("file:"):
        return typed
    if not is_web(typed):
        return f"file:{as_setting(project, typed)}"
    if url := normalize(typed):
        return project.settings.url_secrets.redact(url)
    raise InputError(f'"{typed}" is not a URL that can be requested.')
