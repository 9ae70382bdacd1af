import shutil

import pytest

from bingo.store import Store
from tests import mariadb
from tests.bingo.search.directories import SampleDirectory


@pytest.fixture(scope="session")
def shared_mariadb(mariadb_port, tmp_path_factory):
    url = mariadb.new_database(mariadb_port)
    Store(url, tmp_path_factory.getbasetemp()).close()
    return url


@pytest.fixture(params=["sqlite", "mariadb"])
def database(request, tmp_path, empty_database):
    """Empty, and already migrated, since that takes longer than most of these tests."""
    if request.param == "sqlite":
        shutil.copy(empty_database, tmp_path)
        return "sqlite:///bingo.db"
    return mariadb.emptied(request.getfixturevalue("shared_mariadb"))


@pytest.fixture
def sample(tmp_path, database):
    made = SampleDirectory(tmp_path, database)
    yield made
    made.project.store.close()
