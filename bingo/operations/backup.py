"""A project's copy in a folder of its own, and its move to another database."""

import os
import shutil
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

from bingo import settings
from bingo.errors import BingoError, InputError
from bingo.project import Project
from bingo.store import Store
from bingo.store.copying import copy

_DATABASE = "sqlite:///bingo.db"


def back_up(project: Project, folder: Path) -> None:
    """The folder becomes a project on SQLite. It gets its name last, so a broken backup never has it."""
    folder = folder.resolve()
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise InputError(f"{folder} exists already. Name a new folder, such as one with the date.")
    draft = folder.with_name(f".{folder.name}.{os.getpid()}.draft")
    try:
        draft.mkdir(mode=0o700, parents=True)  # it may hold passwords
        for path in _own_files(project):
            _copy_file(path, draft / path.relative_to(project.folder))
        with settings.edit(draft) as document:
            document.pop("database", None)
        with closing(Store(_DATABASE, draft)) as target:
            copy(project.store, target)
        draft.rename(folder)
    except OSError as error:
        raise BingoError(f"Cannot write the backup {folder}: {error.strerror or error}.") from error
    finally:
        shutil.rmtree(draft, ignore_errors=True)


def move(project: Project, address: str) -> dict[str, int]:
    """Copy the project to an empty database, and use that from now on. The old one is left as it is."""
    with project.lock(), closing(Store(address, project.folder)) as target:
        if target.name == project.store.name:
            raise InputError(f"The project is in {target.name} already.")
        counts = copy(project.store, target)
        with settings.edit(project.folder) as document:
            document["database"] = address
    project.store.close()  # SQLite then puts its write-ahead log into the file, which may be carried off
    return counts


def _own_files(project: Project) -> Iterator[Path]:
    """The files and folders that the settings name, where they lie in the project's folder."""
    given = project.settings
    examples = (entry for topic in given.topic for entry in (*topic.examples, *topic.counterexamples))
    named = [
        "bingo.toml",
        *examples,
        *given.portals.ontologies,
        given.site.logo,
        *(host.cookies for host in given.host),
    ]
    for path in {Path(os.path.normpath(project.path(entry))) for entry in named if entry}:
        if project.folder in path.parents and os.path.exists(path):  # noqa: PTH110 - never raises
            yield path


def _copy_file(source: Path, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    if source.is_dir():
        shutil.copytree(source, target, dirs_exist_ok=True)
    else:
        shutil.copy2(source, target)
