import shutil

import pytest

from tests.bingo.portals.archive import Harvests


@pytest.fixture
def harvests_of(tmp_path, serve, empty_database):
    """Makes the project that harvests an archive."""
    made = []

    def make(archive, *database):
        if not (made or "mysql" in "".join(database)):
            shutil.copy(empty_database, tmp_path)  # quicker than the migrations
        made.append(Harvests(tmp_path, serve({"*": lambda hit: archive.answer(hit)}), *database))
        return made[-1]

    yield make
    for each in made:
        each.project.store.close()
