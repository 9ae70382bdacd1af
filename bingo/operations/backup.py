"""Backing a project up to a folder, and moving it to another database."""

import os
import re
import secrets
import shutil
import signal
import subprocess
import sys
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from filelock import FileLock

from bingo import settings
from bingo.errors import BingoError, InputError
from bingo.project import Project
from bingo.store import Store
from bingo.store.sql.copying import copy

_DATABASE = "sqlite:///bingo.db"
_DRAFT = re.compile(r"\..+\.[0-9]+\.draft")
_LOCK = "lock"
_DELETER = """
import shutil, signal, sys
signal.signal(signal.SIGTERM, signal.SIG_IGN)  # systemd sends it to all processes of a service
sys.stdin.read()
shutil.rmtree(sys.argv[1], ignore_errors=True)
"""


def back_up(project: Project, folder: Path) -> None:
    """Write a project on SQLite. The folder is renamed into place last, so it is never half written."""
    folder = folder.resolve()
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise InputError(f"{folder} exists already. Name a new folder, such as one with the date.")
    try:
        _delete_stale_drafts(folder.parent)
        with _draft(folder) as draft:
            _fill(draft, project)
            draft.rename(folder)
    except OSError as error:
        raise BingoError(f"Cannot write the backup {folder}: {error.strerror or error}.") from error


def move(project: Project, address: str) -> dict[str, int]:
    """Copy the project to an empty database, and use that from now on. The old one is left as it is."""
    with project.lock(), closing(Store(address, project.folder)) as target:
        if target.name == project.store.name:
            raise InputError(f"The project is in {target.name} already.")
        counts = copy(project.store, target)
        with settings.edit(project.folder) as document:
            document["database"] = address
    project.store.close()  # SQLite then merges its write-ahead log, so the file alone can be copied
    return counts


def _fill(draft: Path, project: Project) -> None:
    for path in _own_files(project):
        _copy_file(path, draft / path.relative_to(project.folder))
    with settings.edit(draft) as document:
        document.pop("database", None)
    with closing(Store(_DATABASE, draft)) as target:
        copy(project.store, target)


@contextmanager
def _draft(folder: Path) -> Iterator[Path]:
    """An empty folder, inside a hidden one that is locked while it is in use."""
    hidden = folder.with_name(f".{folder.name}.{secrets.randbelow(10**9)}.draft")
    with _deleted_at_end(hidden):
        hidden.mkdir(mode=0o700, parents=True)
        with FileLock(hidden / _LOCK):
            (hidden / "backup").mkdir(mode=0o700)  # it may hold passwords
            yield hidden / "backup"


@contextmanager
def _deleted_at_end(folder: Path) -> Iterator[None]:
    """A child process deletes the folder when its stdin closes, so also if this process is killed."""
    command = [sys.executable, "-I", "-S", "-c", _DELETER, str(folder)]
    with subprocess.Popen(command, stdin=subprocess.PIPE, start_new_session=True), _exiting_on_sigterm():
        try:
            yield
        finally:
            shutil.rmtree(folder, ignore_errors=True)


@contextmanager
def _exiting_on_sigterm() -> Iterator[None]:
    """Turn SIGTERM into an exception, so that clean-up finishes before the process ends."""
    before = signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, before)


def _delete_stale_drafts(parent: Path) -> None:
    """Delete the drafts that no process has locked, as after a power loss."""
    for hidden in parent.glob(".*.draft"):
        with suppress(OSError):  # it is locked, or another user's, or a file
            is_draft = _DRAFT.fullmatch(hidden.name) and not hidden.is_symlink()
            # A draft with nothing but the lock file may be about to be locked.
            if is_draft and any(path.name != _LOCK for path in hidden.iterdir()):
                with FileLock(hidden / _LOCK, blocking=False):
                    shutil.rmtree(hidden)


def _own_files(project: Project) -> Iterator[Path]:
    """The files and folders that the settings name, if they are inside the project's folder."""
    given = project.settings
    cookies = (host.cookies for host in given.host)
    named = ["bingo.toml", *given.example_entries, *given.portals.ontologies, given.site.logo, *cookies]
    for path in {Path(os.path.normpath(project.path(entry))) for entry in named if entry}:
        if project.folder in path.parents and os.path.exists(path):  # noqa: PTH110 - never raises
            yield path


def _copy_file(source: Path, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    if source.is_dir():
        shutil.copytree(source, target, dirs_exist_ok=True)
    else:
        shutil.copy2(source, target)
