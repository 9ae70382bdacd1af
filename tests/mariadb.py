"""A MariaDB server of one's own, on loopback."""

import contextlib
import getpass
import os
import shutil
import subprocess
import time
import uuid
from urllib.parse import urlsplit

import pymysql

from tests.servers import free_ports

_PATH = f"{os.environ['PATH']}:/usr/sbin"
DAEMON, INSTALL = (shutil.which(name, path=_PATH) for name in ("mariadbd", "mariadb-install-db"))


@contextlib.contextmanager
def server(home, *settings):
    """Yields its port. With BINGO_TEST_MYSQLD, the server is that program, as Oracle's `mysqld`."""
    daemon = os.environ.get("BINGO_TEST_MYSQLD")
    options = ["--no-defaults", f"--datadir={home}/data", f"--user={getpass.getuser()}", f"--tmpdir={home}"]
    if daemon:
        options.append("--mysqlx=OFF")
        install = [daemon, *options, "--initialize-insecure"]
    else:
        install = [INSTALL, *options, "--auth-root-authentication-method=normal"]
    subprocess.run(install, check=True, capture_output=True)
    (port,) = free_ports(1)
    options += [
        "--bind-address=127.0.0.1",
        f"--port={port}",
        "--socket=socket",
        f"--log-error={home}/log.err",
    ]
    with subprocess.Popen(
        [daemon or DAEMON, *options, "--innodb-flush-log-at-trx-commit=0", *settings]
    ) as process:
        try:
            _wait_for(port, process, home / "log.err")
            yield port
        finally:
            process.terminate()


def new_database(port):
    """The URL of an empty database."""
    name = f"test_{uuid.uuid4().hex}"
    with pymysql.connect(host="127.0.0.1", port=port, user="root") as connection:
        connection.query(f"CREATE DATABASE {name}")
    return f"mysql+pymysql://root@127.0.0.1:{port}/{name}"


def emptied(url):
    """The same URL, once the database has nothing but its schema."""
    address = urlsplit(url)
    login = {"host": "127.0.0.1", "port": address.port, "user": "root", "database": address.path[1:]}
    with pymysql.connect(**login, autocommit=True) as connection, connection.cursor() as cursor:
        cursor.execute("SET foreign_key_checks = 0")
        cursor.execute("SHOW FULL TABLES WHERE table_type = 'BASE TABLE'")
        for name in {name for name, _ in cursor.fetchall()} - {"alembic_version", "changes"}:
            cursor.execute(f"DELETE FROM `{name}`")
        cursor.execute("TRUNCATE changes")  # a gap before the first number would hold them back
    return url


def _wait_for(port, process, log):
    deadline = time.monotonic() + 60
    while process.poll() is None and time.monotonic() < deadline:
        with (
            contextlib.suppress(pymysql.OperationalError),
            pymysql.connect(host="127.0.0.1", port=port, user="root"),
        ):
            return
        time.sleep(0.1)
    raise RuntimeError(f"The database server did not start:\n{log.read_text()}")
