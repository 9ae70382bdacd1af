import pytest

from tests.bingo.search.shelves import Shelves


@pytest.fixture
def shelves(tmp_path, database):
    made = Shelves(tmp_path, database)
    yield made
    made.project.store.close()
