import contextlib
import getpass
import os
import shutil
import socket
import subprocess
import time
import uuid

import pymysql
import pytest
from hypothesis import settings

from tests import servers

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")
os.environ.pop("BINGO_DATABASE", None)


@pytest.fixture
def serve():
    """Starts sites that last until the test ends."""
    with contextlib.ExitStack() as stack:
        yield lambda pages, **options: stack.enter_context(servers.serve(pages, **options))


@pytest.fixture(params=["sqlite", "mariadb"])
def database(request):
    """The URL of an empty database, of each kind in turn."""
    if request.param == "sqlite":
        return "sqlite:///bingo.db"
    port, name = request.getfixturevalue("mariadb_port"), f"test_{uuid.uuid4().hex}"
    with pymysql.connect(host="127.0.0.1", port=port, user="root") as connection:
        connection.query(f"CREATE DATABASE {name}")
    return f"mysql+pymysql://root@127.0.0.1:{port}/{name}"


@pytest.fixture(scope="session")
def mariadb_port(tmp_path_factory):
    path = f"{os.environ['PATH']}:/usr/sbin"
    daemon, install = (shutil.which(name, path=path) for name in ("mariadbd", "mariadb-install-db"))
    if not (daemon and install):
        pytest.skip("MariaDB is not installed (on Debian: apt-get install mariadb-server)")
    home = tmp_path_factory.mktemp("mariadb")
    options = ["--no-defaults", f"--datadir={home}/data", f"--user={getpass.getuser()}", f"--tmpdir={home}"]
    subprocess.run(
        [install, *options, "--auth-root-authentication-method=normal"], check=True, capture_output=True
    )
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    options += ["--bind-address=127.0.0.1", f"--port={port}", "--socket=socket", f"--log-error={home}/log"]
    with subprocess.Popen([daemon, *options, "--innodb-flush-log-at-trx-commit=0"]) as server:
        try:
            _wait_for(port, server, home / "log")
            yield port
        finally:
            server.terminate()


def _wait_for(port, server, log):
    deadline = time.monotonic() + 60
    while server.poll() is None and time.monotonic() < deadline:
        with (
            contextlib.suppress(pymysql.OperationalError),
            pymysql.connect(host="127.0.0.1", port=port, user="root"),
        ):
            return
        time.sleep(0.1)
    pytest.fail(f"MariaDB did not start:\n{log.read_text()}")
