import contextlib
import shutil

import pytest

from bingo.store import Store
from tests.bingo.portals.archive import Harvests
from tests.fetching import jobs


@pytest.fixture(scope="session")
def empty_database(tmp_path_factory):
    folder = tmp_path_factory.mktemp("empty")
    Store("sqlite:///bingo.db", folder).close()
    return folder / "bingo.db"


@pytest.fixture
def harvests_of(tmp_path, serve, empty_database):
    """Makes the project that harvests an archive."""
    made = []
    shutil.copy(empty_database, tmp_path)  # quicker than the migrations

    def make(archive, *database):
        made.append(Harvests(tmp_path, serve({"*": lambda hit: archive.answer(hit)}), *database))
        return made[-1]

    yield make
    for each in made:
        each.project.store.close()


@pytest.fixture
def jobs_for(tmp_path, empty_database):
    """Makes the project that may reach the given sites."""
    shutil.copy(empty_database, tmp_path)
    with contextlib.ExitStack() as stack:
        yield lambda *sites, **settings: stack.enter_context(jobs(tmp_path, sites, **settings))
