import contextlib
import gc
import os

import pytest
from hypothesis import settings
from threadpoolctl import threadpool_limits

from tests import mariadb, servers

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")
os.environ.pop("BINGO_DATABASE", None)


def pytest_collection_finish():
    """The tests share the cores, and spare the collector all that their imports made."""
    threadpool_limits(1)
    gc.freeze()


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
    return mariadb.new_database(request.getfixturevalue("mariadb_port"))


@pytest.fixture(scope="session")
def mariadb_port(tmp_path_factory):
    if not (mariadb.DAEMON and mariadb.INSTALL):
        pytest.skip("MariaDB is not installed (on Debian: apt-get install mariadb-server)")
    with mariadb.server(tmp_path_factory.mktemp("mariadb")) as port:
        yield port
