"""Opening a project's database. A misspelt or lost one is an error, and is not created anew."""

import os
import shutil
import tempfile
import weakref
from contextlib import suppress
from enum import Enum, auto
from pathlib import Path

from bingo.errors import BingoError
from bingo.project.publishing import published_scopes
from bingo.settings import Settings
from bingo.store import Store
from bingo.store.sql.upgrading import EmptyFileError, NoDatabaseError

LOCK = ".bingo.lock"
_MARKER = ".bingo.database"  # names the database that the project last used
_DEFAULT_FILE = "bingo.db"


class IfMissing(Enum):
    """What to do if a project has never had a database."""

    CREATE = auto()
    READ_BLANK = auto()
    FAIL = auto()


class BlankStore(Store):
    """An empty temporary database, for a read-only command in a project that has none yet."""

    def __init__(self, missing: NoDatabaseError) -> None:
        self.reason, self.is_emptied = str(missing), isinstance(missing, EmptyFileError)
        folder = tempfile.mkdtemp(prefix="bingo-")
        weakref.finalize(self, shutil.rmtree, folder, ignore_errors=True)
        super().__init__(f"sqlite:///{_DEFAULT_FILE}", Path(folder))


def open_store(folder: Path, settings: Settings, if_missing: IfMissing) -> Store:
    try:
        store = Store(_address(settings), folder, create=False, facts=_facts(settings))
    except NoDatabaseError as error:
        if earlier := _earlier_database(folder):
            raise BingoError(
                f"{error} {earlier}, so no new one is made. "
                "Correct `database` in bingo.toml, or restore a backup.",
                tip="To start again with an empty one, run `bingo init --new-database`.",
            ) from error
        if if_missing is IfMissing.FAIL:
            raise
        return BlankStore(error) if if_missing is IfMissing.READ_BLANK else create_store(folder, settings)
    _remember(folder, store)
    return store


def create_store(folder: Path, settings: Settings) -> Store:
    """An existing database is opened unchanged."""
    store = Store(_address(settings), folder, facts=_facts(settings))
    _remember(folder, store)
    return store


def _address(settings: Settings) -> str:
    return os.environ.get("BINGO_DATABASE") or settings.database


def _facts(settings: Settings) -> dict[str, object]:
    """The parts of the settings that migrations need."""
    hosts = settings.host
    return {
        "published": published_scopes(settings),
        "with_credentials": [host.name for host in hosts if host.has_credentials],
        "without_credentials": [host.name for host in hosts if not (host.has_credentials or host.publish)],
        "secrets": settings.url_secrets.pairs,
    }


def _earlier_database(folder: Path) -> str | None:
    """Says that the project had a database. Without a marker, the lock or bingo.db is the evidence."""
    if name := _remembered(folder):
        return f"This project has used {name} before"
    default = folder / _DEFAULT_FILE
    if (folder / LOCK).exists() or (default.is_file() and default.stat().st_size):
        return "This project has had a database before"
    return None


def _remembered(folder: Path) -> str | None:
    with suppress(OSError):
        return (folder / _MARKER).read_text("utf-8", errors="replace").strip()
    return None


def _remember(folder: Path, store: Store) -> None:
    with suppress(OSError):  # a reader may have no right to write here
        if _remembered(folder) != store.name:
            (folder / _MARKER).write_text(f"{store.name}\n", "utf-8", errors="replace")
