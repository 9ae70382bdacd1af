import shutil

import pytest

from bingo.store import Store
from tests.bingo.portals.archive import Harvests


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
