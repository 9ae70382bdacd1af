"""Noticing that a MySQL server has stopped answering, without a time limit on statements.

A server that works on a slow statement still answers a ping on another connection. A frozen one does not.
"""

import socket
import threading
import weakref
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

import pymysql

SILENCE_SECONDS = 15
PING_SECONDS = 1


class Watchdog:
    """Opens a store's connections, and breaks them all when the server is silent."""

    def __init__(self) -> None:
        self.is_silent = False
        self._connections: weakref.WeakSet[Any] = weakref.WeakSet()
        self._lock = threading.RLock()  # the garbage collector may call `stop` at any point
        self._stopped: threading.Event | None = None

    @property
    def message(self) -> str:
        return f"its server has not answered for {SILENCE_SECONDS} seconds"

    def connect(self, connection: Any, options: Mapping[str, Any]) -> None:
        """Open a PyMySQL connection that was made with these options and `defer_connect`."""
        if self.is_silent:
            raise pymysql.OperationalError(self.message)
        with self._lock:
            self._connections.add(connection)
            if self._stopped is None:
                self._stopped = threading.Event()
                threading.Thread(target=self._watch, args=(options, self._stopped), daemon=True).start()
        # The socket cannot be shut down during a TLS handshake, so the login has its own timeout.
        usual, connection._read_timeout = connection._read_timeout, SILENCE_SECONDS + 3 * PING_SECONDS
        connection.connect()
        connection._read_timeout = usual

    def stop(self) -> None:
        """Stop watching until the next connection is opened."""
        with self._lock:
            if self._stopped:
                self._stopped.set()
            self._stopped, self.is_silent = None, False

    def _watch(self, options: Mapping[str, Any], stopped: threading.Event) -> None:
        limits = dict.fromkeys(("connect_timeout", "read_timeout", "write_timeout"), SILENCE_SECONDS)
        own = pymysql.Connection(**{**options, **limits, "init_command": None})
        while not stopped.wait(PING_SECONDS):
            self.is_silent = _times_out(own) and not stopped.is_set()
            if self.is_silent:
                self._break_connections()
        with suppress(pymysql.Error):
            own.close()

    def _break_connections(self) -> None:
        with self._lock:
            sockets = [connection._sock for connection in self._connections]
        for each in filter(None, sockets):
            with suppress(OSError):
                socket.socket.shutdown(each, socket.SHUT_RDWR)  # a TLS socket's own is not thread-safe


def _times_out(connection: Any) -> bool:
    """Other failures mean that the server answers. The store's own connections will report them."""
    try:
        if connection.open:
            connection.ping(reconnect=False)
        else:
            connection.connect()
    except Exception as error:
        return isinstance(error.__context__, TimeoutError)
    return False
