import contextlib
import shutil

import pytest

from bingo.store import Store


@pytest.fixture(scope="session")
def empty_database(tmp_path_factory):
    folder = tmp_path_factory.mktemp("empty")
    Store("sqlite:///bingo.db", folder).close()
    return folder / "bingo.db"


@pytest.fixture(scope="module")
def shared_browser():
    from tests.fetching import SharedBrowser

    with contextlib.closing(SharedBrowser()) as browser:
        yield browser


@pytest.fixture
def jobs_for(tmp_path, empty_database, shared_browser):
    """Makes the project that may reach the given sites."""
    from tests.fetching import jobs

    shutil.copy(empty_database, tmp_path)
    with contextlib.ExitStack() as stack:
        yield lambda *sites, **settings: stack.enter_context(
            jobs(tmp_path, sites, shared_browser, **settings)
        )
