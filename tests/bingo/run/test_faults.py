"""Signals, a full disk and a lost database lose nothing."""

import contextlib
import re
import resource
import signal
import threading
from pathlib import Path

import pytest
from sqlalchemy import NullPool, create_engine, make_url, text

from bingo.store import Store
from bingo.store.sql import integrity
from tests.bingo.crawl.birds import EXAMPLES, articles, crawl, exported
from tests.commands import Running, bingo, rows
from tests.compatibility import releases
from tests.projects import configure
from tests.relay import Relay
from tests.servers import Answer
from tests.waiting import wait_for

PAGES = articles(60)
on_mariadb = pytest.mark.parametrize("database", ["mariadb"], indirect=True)


@contextlib.contextmanager
def held_at(count, serve, folder, grace=1, command="crawl", **settings):
    """A crawl whose request number `count` gets no answer until the block ends."""
    reached, proceed = threading.Event(), threading.Event()

    def answer(hit):
        if len(site.requested) == count:
            reached.set()
            proceed.wait(120)
        return PAGES.get(hit.target, Answer(status=404))

    site = serve({"*": answer})
    configure(folder, [site], {"Birds": [site.url(path) for path in EXAMPLES]}, timeout=120, **settings)
    patched = {"bingo.store.sql.database.RETRY_SECONDS": 1, "spiders.runner.GRACE_SECONDS": grace}
    with Running(folder, command, patched=patched) as running:
        try:
            assert reached.wait(120)
            yield site, running, proceed.set
        finally:
            proceed.set()


def finish(folder, site, repeats):
    bingo(folder, "doctor")
    bingo(folder, "crawl")
    assert set(exported(folder, site, "--all")) == set(PAGES)
    assert len(site.requested) - len(set(site.requested)) <= repeats


@pytest.mark.parametrize(
    ("number", "count"), [(signal.SIGINT, 30), (signal.SIGTERM, 30), (signal.SIGTERM, 2)]
)
def test_a_signal_saves_and_exits_while_an_answer_is_still_awaited(serve, tmp_path, number, count):
    with held_at(count, serve, tmp_path) as (site, running, _):
        assert "Another crawl is running" in bingo(tmp_path, "crawl", code=3).stderr
        running.signal(number)
        running.end(128 + number, seconds=60)
    assert rows(tmp_path, "status", "--json")[0]["runs"][0]["outcome"] == "stopped"
    finish(tmp_path, site, repeats=2)


def catches(process, number):
    mask = re.search(r"SigCgt:\s*(\w+)", Path(f"/proc/{process.pid}/status").read_text())[1]
    return int(mask, 16) >> (number - 1) & 1


def test_a_second_signal_waits_for_nothing(serve, tmp_path):
    with held_at(2, serve, tmp_path, grace=600, command="retrain") as (site, running, _):
        running.signal(signal.SIGINT)
        wait_for(lambda: not catches(running.process, signal.SIGINT))  # or the two would arrive as one
        running.process.join(1)
        assert running.process.is_alive()  # it waits for its example
        running.signal(signal.SIGINT)
        running.end(-signal.SIGINT, seconds=60)
    finish(tmp_path, site, repeats=len(EXAMPLES))


def test_after_a_kill_only_the_last_batch_is_fetched_again(serve, tmp_path, database):
    with held_at(30, serve, tmp_path, top={"database": database}) as (site, running, _):
        running.signal(signal.SIGKILL)
        running.end(-signal.SIGKILL)
    finish(tmp_path, site, repeats=4)
    assert rows(tmp_path, "status", "--json")[0]["warnings"] == [
        "The run before, 1, was killed or lost its database."
    ]


def test_a_full_disk_stops_the_run_and_leaves_a_whole_database(serve, tmp_path):
    with held_at(20, serve, tmp_path) as (site, running, proceed):
        resource.prlimit(running.process.pid, resource.RLIMIT_FSIZE, (2**15, 2**15))
        proceed()
        assert "Is its disk full?" in running.end(1).stderr
    assert len(site.requested) < 30
    finish(tmp_path, site, repeats=8)


@on_mariadb
def test_a_lost_database_stops_the_run(serve, tmp_path, database):
    with contextlib.closing(Relay(make_url(database).port)) as relay:
        relayed = str(make_url(database).set(port=relay.port))
        with held_at(20, serve, tmp_path, top={"database": relayed}) as (site, running, proceed):
            relay.is_open = False
            relay.cut()
            proceed()
            assert f"The database {relayed}" in running.end(1).stderr
        relay.is_open = True
        finish(tmp_path, site, repeats=8)


@on_mariadb
@pytest.mark.parametrize("reached", ["0002", "0012"])
def test_a_migration_that_was_killed_goes_on(tmp_path, database, reached):
    """The steps after the version that was `reached` are done already, but not noted."""
    releases.restore(releases.RELEASES / "0.1.0", tmp_path, database)
    with create_engine(database, poolclass=NullPool).begin() as db:
        links = db.scalar(text("SELECT count(*) FROM links"))
    if reached == "0012":
        Store(database, tmp_path).close()
    with create_engine(database, poolclass=NullPool).begin() as db:
        db.execute(text(f"UPDATE alembic_version SET version_num = '{reached}'"))
        if reached != "0012":
            db.execute(text("DROP TABLE shapes"))
    with contextlib.closing(Store(database, tmp_path)) as store, store.transaction() as db:
        assert list(integrity.faults(db)) == []
        assert db.scalar(text("SELECT count(*) FROM citations")) == links > 0


@on_mariadb
def test_a_first_migration_that_was_killed_goes_on(tmp_path, database):
    with contextlib.closing(Store(database, tmp_path)) as store, store.transaction() as db:
        db.execute(text("DROP TABLE shapes"))
        db.execute(text("DELETE FROM alembic_version"))
    with contextlib.closing(Store(database, tmp_path)) as store, store.transaction() as db:
        assert list(integrity.faults(db)) == []


def test_an_archive_that_cannot_be_written_stops_the_run(serve, tmp_path):
    (tmp_path / "warc").write_text("not a folder")
    assert "Cannot write the archive" in crawl(tmp_path, [serve(PAGES)], EXAMPLES, code=1, warc="warc").stderr
