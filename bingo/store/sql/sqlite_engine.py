"""Connections to SQLite."""

import sqlite3

from sqlalchemy import URL, Engine, create_engine, event

from bingo.errors import BingoError

OLDEST_SQLITE = (3, 35)

_CACHE_KILOBYTES, _RUN_CACHE_KILOBYTES = 64_000, 160_000


def sqlite_engine(url: URL, *, is_for_run: bool = False) -> Engine:
    """Each connection has a cache of its own, so a run keeps only one open, with a large cache."""
    _check_version()
    # A connection loses its cache when another one writes, so reuse the most recent connection.
    pool = {"pool_size": 1, "max_overflow": -1} if is_for_run else {"pool_use_lifo": True}
    engine = create_engine(url, connect_args={"timeout": 60}, **pool)

    @event.listens_for(engine, "connect")
    def configure(connection: sqlite3.Connection, _: object) -> None:
        for pragma in (
            "page_size = 2048",  # of a new file: most pages are written for the sake of one small row
            "journal_mode = WAL",
            "synchronous = NORMAL",
            "foreign_keys = ON",
            "secure_delete = ON",  # so that a removed text is not left in a free page
            f"cache_size = -{_RUN_CACHE_KILOBYTES if is_for_run else _CACHE_KILOBYTES}",
            "wal_autocheckpoint = 150000",  # so that a page that many batches change is copied only once
        ):
            connection.execute(f"PRAGMA {pragma}")

    return engine


def _check_version() -> None:
    if sqlite3.sqlite_version_info < OLDEST_SQLITE:
        found, needed = (".".join(map(str, each)) for each in (sqlite3.sqlite_version_info, OLDEST_SQLITE))
        raise BingoError(
            f"This Python has SQLite {found}, and bingo needs {needed} or later. "
            "Install bingo with a newer Python, or use MySQL."
        )
