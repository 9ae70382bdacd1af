"""A MySQL server that keeps its connections open, but does not answer."""

import signal
import threading
from contextlib import closing, suppress

import pytest
from sqlalchemy import make_url, text

from bingo.errors import BingoError
from bingo.store import Store
from bingo.store.content import models, topics
from bingo.store.content.models import Phase
from bingo.store.sql import watchdog
from tests.bingo.crawl.birds import EXAMPLES, articles
from tests.commands import Running, bingo
from tests.projects import configure
from tests.relay import Relay
from tests.waiting import wait_for

pytestmark = pytest.mark.parametrize("database", ["mariadb"], indirect=True)

QUICK = {"bingo.store.sql.watchdog.SILENCE_SECONDS": 1.5, "bingo.store.sql.watchdog.PING_SECONDS": 0.1}
SILENT = "its server has not answered"


@pytest.fixture
def relay(database):
    with closing(Relay(make_url(database).port)) as opened:
        opened.url = str(make_url(database).set(port=opened.port))
        yield opened


@pytest.fixture
def store(relay, tmp_path, monkeypatch):
    for name, value in QUICK.items():
        monkeypatch.setattr(name, value)
    with closing(Store(relay.url, tmp_path)) as opened:
        yield opened


def freeze_at(relay, words):
    """The event is set once the relay has frozen, at the first statement with these words."""
    frozen = threading.Event()

    def see(data):
        if words in data and not frozen.is_set():
            relay.freeze()
            frozen.set()

    relay.see = see
    return frozen


def crawl(serve, folder, relay, patched):
    site = serve(articles(20))
    configure(folder, [site], {"Birds": [site.url(path) for path in EXAMPLES]}, top={"database": relay.url})
    return Running(folder, "crawl", patched=patched)


def test_a_command_ends_if_the_server_does_not_even_greet(relay, tmp_path):
    relay.freeze()
    configure(tmp_path, [], {}, top={"database": relay.url})
    assert SILENT in bingo(tmp_path, "status", code=1, patched=QUICK).stderr


def test_a_crawl_ends_and_does_not_try_again(relay, serve, tmp_path):
    freeze_at(relay, b"INSERT INTO filings")
    with crawl(serve, tmp_path, relay, QUICK | {"bingo.store.sql.database.RETRY_SECONDS": 600}) as running:
        assert SILENT in running.end(1, seconds=60).stderr


def test_a_backup_ends_in_the_middle_of_a_table(relay, store, tmp_path):
    store.retry_transaction(
        lambda db: models.add(db, "", Phase.LEARNING, 0, bytes(2**19) + b"frozen" * 2**16)
    )
    freeze_at(relay, b"frozen")
    configure(tmp_path, [], {}, top={"database": relay.url})
    assert SILENT in bingo(tmp_path, "backup", "copy", code=1, patched=QUICK).stderr


def test_a_signal_ends_a_crawl_that_waits_for_the_server(relay, serve, tmp_path):
    frozen = freeze_at(relay, b"INSERT INTO workers")
    patched = {"bingo.store.sql.watchdog.SILENCE_SECONDS": 600, "spiders.runner.EXIT_SECONDS": 0.2}
    with crawl(serve, tmp_path, relay, patched) as running:
        assert frozen.wait(60)
        running.signal(signal.SIGTERM)
        assert "Stopped without saving" in running.end(128 + signal.SIGTERM, seconds=60).stderr


def test_a_slow_statement_is_not_cut_off(store):
    with store.transaction() as db:
        assert db.scalar(text(f"SELECT SLEEP({watchdog.SILENCE_SECONDS + 1})")) == 0


def test_a_store_works_again_when_its_server_does(relay, store):
    def answers():
        with suppress(BingoError):
            return store.retry_transaction(topics.ids) == {}

    relay.freeze()
    with pytest.raises(BingoError, match=SILENT):
        store.retry_transaction(topics.ids)
    relay.thaw()
    wait_for(answers)
