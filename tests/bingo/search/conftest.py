import pytest

from tests.bingo.search.directories import SampleDirectory


@pytest.fixture
def sample(tmp_path, database):
    made = SampleDirectory(tmp_path, database)
    yield made
    made.project.store.close()
