"""Reloading the project when `bingo.toml` changes, for long-running processes."""

import logging
import threading
import time
from collections.abc import Callable
from contextlib import suppress

from bingo.errors import BingoError, InputError
from bingo.project.opening import BlankStore
from bingo.project.project import Project
from bingo.settings.file import NAME

log = logging.getLogger(__name__)

_SECONDS_BETWEEN_EXPIRIES = 5


class Reloader:
    """If the edited file is invalid, the last good settings stay in force."""

    def __init__(self, project: Project, adopt: Callable[[Project], None] = lambda _: None) -> None:
        """`adopt` is given each new project, and may refuse it by raising."""
        self._project, self._adopt = project, adopt
        self._store = project.store
        self._seen: tuple[int, ...] | None = None  # the file may have changed since it was read
        self._expired_at = time.monotonic()
        self._lock = threading.Lock()

    def if_current(self) -> Project | None:
        """The project, or None if getting it would need SQL or waiting."""
        is_recent = time.monotonic() - self._expired_at < _SECONDS_BETWEEN_EXPIRIES
        return self._project if is_recent and self._stamp() == self._seen else None

    def project(self) -> Project:
        with self._lock:
            if (stamp := self._stamp()) != self._seen or isinstance(self._store, BlankStore):
                self._seen = stamp if self._reload() else None
            is_due = time.monotonic() - self._expired_at >= _SECONDS_BETWEEN_EXPIRIES
            self._expired_at = time.monotonic() if is_due else self._expired_at
        if is_due:  # a failure is reported by the next read
            with suppress(BingoError), self._store.transaction() as db:
                self._project.publisher.apply_expiry(db)
        return self._project

    def close(self) -> None:
        self._store.close()

    def _reload(self) -> bool:
        """False if the database failed, so that the same file is worth another try."""
        old = self._project
        try:
            new = Project.for_reading(old.folder)
            if new.settings.database == old.settings.database and not isinstance(self._store, BlankStore):
                new.reuse(self._store)
            store = new.store
            self._adopt(new)
        except BingoError as error:
            log.warning("%s\nThe earlier settings stay in force.", error)
            return isinstance(error, InputError)
        self._project, self._store = new, store
        return True

    def _stamp(self) -> tuple[int, ...]:
        try:
            stat = (self._project.folder / NAME).stat()
        except OSError:
            return ()
        return stat.st_ino, stat.st_mtime_ns, stat.st_size
