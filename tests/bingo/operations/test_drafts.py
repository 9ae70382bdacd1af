"""A backup that does not finish leaves nothing behind."""

import signal
import threading
from contextlib import closing, contextmanager

import pytest
from sqlalchemy import make_url

from bingo.store import Store
from tests.commands import Running, bingo
from tests.projects import configure
from tests.relay import Relay
from tests.waiting import wait_for

pytestmark = pytest.mark.parametrize("database", ["mariadb"], indirect=True)


@contextmanager
def blocked_backup(folder, database):
    """A backup to `backups/held`, blocked in the middle of copying until the relay thaws."""
    reached = threading.Event()

    def see(data):
        if b"CONSISTENT SNAPSHOT" in data:
            relay.freeze()
            reached.set()

    Store(database, folder).close()
    with closing(Relay(make_url(database).port)) as relay:
        relay.see = see
        configure(folder, [], {}, top={"database": str(make_url(database).set(port=relay.port))})
        patched = {"bingo.store.sql.watchdog.SILENCE_SECONDS": 600}
        with Running(folder, "backup", "backups/held", patched=patched) as running:
            assert reached.wait(60)
            assert len(names(folder)) == 1
            yield running, relay


def names(folder):
    return {path.name for path in (folder / "backups").iterdir()}


def test_a_terminated_backup_has_deleted_its_draft_when_it_ends(tmp_path, database):
    with blocked_backup(tmp_path, database) as (running, _):
        running.signal(signal.SIGTERM)
        running.end(128 + signal.SIGTERM, seconds=60)
        assert not names(tmp_path)


def test_the_draft_of_a_killed_backup_is_deleted(tmp_path, database):
    with blocked_backup(tmp_path, database) as (running, _):
        running.signal(signal.SIGKILL)
        wait_for(lambda: not names(tmp_path), seconds=60)


def test_a_backup_sweeps_old_drafts_but_not_one_in_use(tmp_path, database):
    with blocked_backup(tmp_path, database) as (running, relay):
        for name in (".monday.123.draft", ".notes.draft"):
            (tmp_path / "backups" / name / "backup").mkdir(parents=True)
        bingo(tmp_path, "backup", "backups/other", BINGO_DATABASE=database)
        relay.thaw()
        running.end()
    assert names(tmp_path) == {"held", "other", ".notes.draft"}
