"""Connecting to MySQL, with a clear message for each thing that the driver cannot do."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import pymysql
from sqlalchemy import URL, Engine, create_engine, event

from bingo.errors import BingoError, InputError
from bingo.store.sql.watchdog import Watchdog


def mysql_engine(url: URL, name: str, watchdog: Watchdog) -> Engine:
    """`name` is the URL as messages show it."""
    with _reading_options(url, name):
        engine = create_engine(url, pool_pre_ping=True, isolation_level="READ COMMITTED")

    @event.listens_for(engine, "do_connect")
    def connect(_dialect: object, _record: object, _arguments: object, given: dict[str, Any]) -> Any:
        options = given | {"defer_connect": True}
        with _reading_options(url, name):
            connection = pymysql.Connection(**options)
        try:
            watchdog.connect(connection, options)
        except (pymysql.OperationalError, pymysql.InternalError):
            raise  # the store knows which of these are worth another try
        except Exception as error:  # such as a login plugin that needs a further package
            raise BingoError(f"Cannot log in to the database {name}: {_cause(error)}.") from error
        return connection

    return engine


@contextmanager
def _reading_options(url: URL, name: str) -> Iterator[None]:
    try:
        yield
    except UnicodeEncodeError:  # its text would quote from the password
        raise InputError(f"The password for the database {name} has a character beyond Latin-1.") from None
    except Exception as error:  # the driver raises many kinds, and has no list of its options
        options = ", ".join(option for option in url.query if option != "charset") or "none"
        raise InputError(
            f"The URL of the database {name} cannot be used (its options: {options}): {_cause(error)}."
        ) from error


def _cause(error: Exception) -> str:
    return str(error).removeprefix("Connection.__init__() ").rstrip(".")
