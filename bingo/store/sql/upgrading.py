"""Bringing a database's schema up to date, and refusing one that a newer bingo has written."""

import logging
import os
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from sqlalchemy import URL, Connection, NullPool, create_engine, event, inspect, text
from sqlalchemy.exc import DBAPIError

from bingo.errors import BingoError
from bingo.progress import MIN_STEPS

log = logging.getLogger(__name__)

MIGRATIONS = Path(__file__).parents[1] / "migrations"

_ALREADY_EXISTS = (1050, 1060, 1061, 1359)  # a table or view, a column, an index, a trigger


class NoDatabaseError(BingoError):
    """There is no database at the address, or nothing in it."""


class EmptyFileError(NoDatabaseError):
    """The file exists, and is empty."""


def check_file(path: Path, name: str, *, create: bool) -> None:
    """Read-only, since SQLite's usual connection may rewrite a file merely by opening or closing it."""
    if not (create or os.path.exists(path)):  # noqa: PTH110 - never raises
        raise NoDatabaseError(f"The database {name} does not exist.")
    if not (create or path.stat().st_size):
        raise EmptyFileError(f"The database {name} is a file of 0 bytes.")
    url = URL.create("sqlite", database=path.absolute().as_uri(), query={"mode": "ro", "uri": "true"})
    with suppress(DBAPIError), create_engine(url, poolclass=NullPool).connect() as db:
        _is_current(db, name)


def upgrade(db: Connection, name: str, facts: Mapping[str, object], *, create: bool) -> bool:
    """Returns whether there was anything to do. Then the connection must not be used again."""
    if _is_current(db, name):
        return False
    if not (create or _is_versioned(db)):
        raise NoDatabaseError(f"The database {name} has none of bingo's tables.")
    is_new = not _is_versioned(db)
    if _is_large(db):
        log.warning("The database %s is being upgraded. If this is stopped, the next command goes on.", name)
    if db.dialect.name == "sqlite":
        db.exec_driver_sql("PRAGMA foreign_keys = OFF")  # so that a table can be replaced
        db.exec_driver_sql("BEGIN IMMEDIATE")  # the driver would commit each CREATE by itself
    elif not is_new:
        event.listen(db.engine, "do_execute", _skip_what_is_done)
    _migrate(db, {"is_new": is_new, **facts})
    return True


def _migrate(db: Connection, facts: Mapping[str, object]) -> None:
    from alembic import command, config  # slow to import, and seldom needed

    alembic = config.Config(attributes={"connection": db, **facts})
    alembic.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
    command.upgrade(alembic, "head")


def _is_current(db: Connection, name: str) -> bool:
    """Raises if a newer bingo wrote the database."""
    known = sorted(path.name.partition("_")[0] for path in MIGRATIONS.glob("versions/[0-9]*.py"))
    version = db.scalar(text("SELECT version_num FROM alembic_version")) if _is_versioned(db) else None
    if version and version not in known:
        raise BingoError(
            f"The database {name} was written by a newer bingo, and is left as it is. "
            "Upgrade bingo to open it."
        )
    return version == known[-1]


def _is_large(db: Connection) -> bool:
    further = text(f"SELECT 1 FROM documents LIMIT 1 OFFSET {MIN_STEPS}")
    return inspect(db).has_table("documents") and db.scalar(further) is not None


def _is_versioned(db: Connection) -> bool:
    return inspect(db).has_table("alembic_version")


def _skip_what_is_done(cursor: Any, statement: str, parameters: Any, _: object) -> bool:
    """MySQL commits each step of a migration by itself, so a killed migration must be able to resume."""
    try:
        cursor.execute(statement, parameters)
    except Exception as error:
        if not (statement.lstrip().startswith(("CREATE", "ALTER")) and error.args[0] in _ALREADY_EXISTS):
            raise
    return True
