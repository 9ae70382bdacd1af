"""Models that are larger than the 16 MB that MariaDB takes in one statement."""

import random
import sqlite3
from contextlib import closing

import pytest
from sqlalchemy import func, select

from bingo.store import Store
from bingo.store.content import models
from bingo.store.content.models import Phase
from bingo.store.tables.models import model_parts
from tests.commands import bingo
from tests.compatibility import releases
from tests.projects import configure

LARGE = random.Random(0).randbytes(17 * 2**20)


def add(db, data):
    return models.add(db, "digest", Phase.LEARNING, 0, data)


def latest_data(address, folder):
    with closing(Store(address, folder)) as store, store.transaction() as db:
        return models.data(db, models.latest(db))


def test_a_large_model_is_stored_and_backed_up(database, tmp_path):
    with closing(Store(database, tmp_path)) as store, store.transaction() as db:
        add(db, LARGE)
    configure(tmp_path, [], {}, top={"database": database})
    bingo(tmp_path, "backup", "copy")
    assert latest_data(database, tmp_path) == latest_data("sqlite:///bingo.db", tmp_path / "copy") == LARGE


@pytest.mark.parametrize("database", ["mariadb"], indirect=True)
def test_a_large_model_of_the_first_release_can_be_moved(database, tmp_path):
    releases.restore(releases.RELEASES / "0.1.0", tmp_path, "sqlite")
    with closing(sqlite3.connect(tmp_path / "bingo.db")) as db, db:
        db.execute("UPDATE models SET data = ? WHERE id = (SELECT max(id) FROM models)", [LARGE])
    bingo(tmp_path, "move", database)
    assert latest_data(database, tmp_path) == LARGE


def test_only_the_latest_models_keep_their_parts(database, tmp_path):
    data = LARGE[:600_000]
    with closing(Store(database, tmp_path)) as store, store.transaction() as db:
        versions = [add(db, data) for _ in range(7)]
        assert [models.data(db, version) for version in versions] == [b""] * 2 + [data] * 5
        assert db.scalar(select(func.min(model_parts.c.model_id))) == versions[2].id
        db.execute(model_parts.delete().where(model_parts.c.number == 1))
        assert 0 < len(models.data(db, versions[-1])) < len(data)
