"""Opening the database, and working in it through transactions."""

import random
import re
import time
import weakref
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path
from typing import TypeVar

from sqlalchemy import URL, ColumnElement, Connection, func, make_url, select
from sqlalchemy.exc import ArgumentError, DBAPIError, IntegrityError, ProgrammingError

from bingo.errors import BingoError, InputError
from bingo.store.sql import upgrading
from bingo.store.sql.mysql_engine import mysql_engine
from bingo.store.sql.sqlite_engine import sqlite_engine
from bingo.store.sql.watchdog import Watchdog

RETRY_SECONDS = 15

# A lock wait, a deadlock, a server that shuts down, and connections that fail, drop or are killed.
_TRANSIENT_CODES = [(code,) for code in (1205, 1213, 1053, 2003, 2006, 2013, 1927)]
_HINTS = {
    "malformed|not a database": " It is damaged: restore a backup.",
    "disk|space|is full": " Is its disk full?",
}

T = TypeVar("T")


class TransientError(BingoError):
    """The same transaction may succeed in a moment."""


class Store:
    def __init__(
        self, address: str, folder: Path, *, create: bool = True, facts: Mapping[str, object] | None = None
    ) -> None:
        """A relative SQLite path starts at `folder`. `facts` are the settings that migrations need."""
        url = _parse(address, folder)
        self.name = _without_secrets(url)
        self.is_shared = url.get_backend_name() != "sqlite"  # whether several workers can crawl into it
        self._watchdog = Watchdog()
        self._engine = mysql_engine(url, self.name, self._watchdog) if self.is_shared else sqlite_engine(url)
        weakref.finalize(self, self._engine.dispose)  # on closing, SQLite merges its write-ahead log
        weakref.finalize(self, self._watchdog.stop)
        self._reconnect_seconds = 0.0  # how many seconds to wait for an unreachable database
        self._presence: Connection | None = None
        if not self.is_shared:
            upgrading.check_file(Path(url.database or ""), self.name, create=create)
        with self.transaction() as db:
            is_upgraded = upgrading.upgrade(db, self.name, facts or {}, create=create)
        if is_upgraded:
            self._engine.dispose()

    def prepare_for_run(self) -> None:
        """From now on, a server that cannot be reached is tried again for a while, and SQLite caches more."""
        self._reconnect_seconds = RETRY_SECONDS
        if not self.is_shared:
            self._engine.dispose()
            self._engine = sqlite_engine(self._engine.url, is_for_run=True)
            weakref.finalize(self, self._engine.dispose)

    @contextmanager
    def transaction(self) -> Iterator[Connection]:
        try:
            with self._connect() as db, db.begin():
                yield db
        except (IntegrityError, ProgrammingError):
            raise  # a bug in bingo, not a failure of the database
        except DBAPIError as error:
            failed = f"The database {self.name} failed"
            if self._watchdog.is_silent:
                raise TransientError(f"{failed}: {self._watchdog.message}.") from error
            hint = next((text for cause, text in _HINTS.items() if re.search(cause, str(error.orig))), "")
            kind = TransientError if _is_transient(error) else BingoError
            raise kind(f"{failed}: {error.orig}.{hint}") from error

    def retry_transaction(self, work: Callable[[Connection], T]) -> T:
        """Do work in a transaction, and again if that ends in a deadlock or loses its connection."""
        for is_last in _tries(RETRY_SECONDS):
            try:
                with self.transaction() as db:
                    return work(db)
            except TransientError:
                if is_last or self._watchdog.is_silent:
                    raise
        raise AssertionError

    def _connect(self) -> Connection:
        for is_last in _tries(self._reconnect_seconds):
            try:
                return self._engine.connect()
            except DBAPIError as error:
                if is_last or self._watchdog.is_silent or not _is_transient(error):
                    self._reconnect_seconds = 0.0  # wait only once
                    raise
        raise AssertionError

    def hold_worker_lock(self, worker_id: int | None) -> None:
        """Hold a lock that MySQL frees as soon as this process dies. Calling again restores a lost one."""
        if not (self.is_shared and worker_id):
            self._release_presence()
            return
        name = worker_lock_name(worker_id)
        for _ in range(2):  # the second try has a new connection
            with suppress(DBAPIError):
                self._presence = self._presence or self._engine.connect()
                self._presence.execute(select(func.coalesce(func.is_used_lock(name), func.get_lock(name, 0))))
                self._presence.rollback()
                return
            self._release_presence()

    def _release_presence(self) -> None:
        if self._presence:
            self._presence.invalidate()
            self._presence.close()
            self._presence = None

    @contextmanager
    def snapshot(self) -> Iterator[Connection]:
        """For reading the database as it is now, while others go on writing."""
        with self.transaction() as db:
            if db.dialect.name == "sqlite":
                db.exec_driver_sql("BEGIN")
            else:
                db.exec_driver_sql("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ")
                db.exec_driver_sql("START TRANSACTION WITH CONSISTENT SNAPSHOT")
            yield db

    def compact(self) -> None:
        """Shrink SQLite's file. InnoDB reuses its free pages instead."""
        with self.transaction() as db:
            if db.dialect.name == "sqlite":
                db.exec_driver_sql("VACUUM")

    def close(self) -> None:
        self._engine.dispose()
        self._watchdog.stop()


def worker_lock_name(worker_id: ColumnElement[int] | int) -> ColumnElement[str]:
    """The name of a worker's lock. Lock names are server-wide, so it includes the database's."""
    return func.concat("bingo ", func.crc32(func.database()), " ", worker_id)


def _is_transient(error: DBAPIError) -> bool:
    has_code = error.orig is not None and error.orig.args[:1] in _TRANSIENT_CODES
    return error.connection_invalidated or has_code


def _tries(seconds: float) -> Iterator[bool]:
    """Yields whether each try is the last, with exponential backoff and jitter between them."""
    deadline = time.monotonic() + seconds
    for attempt in count():
        yield time.monotonic() >= deadline
        time.sleep(random.uniform(0, min(0.02 * 2**attempt, 1)))


def _parse(address: str, folder: Path) -> URL:
    advice = 'write "sqlite:///bingo.db" or "mysql+pymysql://user:password@host/name"'
    try:
        url = make_url(address)
    except (ArgumentError, ValueError) as error:
        raise InputError(f"database is not a database URL: {advice}.") from error
    if url.database and url.get_backend_name() == "sqlite":
        return URL.create("sqlite", database=str(folder / url.database))
    if url.database and re.fullmatch("mysql|mariadb", url.get_backend_name()):
        return url.set(drivername="mysql+pymysql").update_query_dict({"charset": "utf8mb4"})
    raise InputError(f'database is "{_without_secrets(url)}": {advice}.')


def _without_secrets(url: URL) -> str:
    return url.set(query={}).render_as_string(hide_password=True)
