"""Each test runs on SQLite and on MariaDB."""

import re
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import replace
from uuid import uuid4

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import text
from sqlalchemy.exc import IntegrityError

from bingo.errors import BingoError, InputError
from bingo.model.document import StoredDocument
from bingo.model.frontier_entry import FrontierEntry, Source, UrlState
from bingo.store import Store
from bingo.store.content import directory, documents, models, topics
from bingo.store.content.directory import FilingRow
from bingo.store.content.models import Phase
from bingo.store.content.topics import Example, Origin
from bingo.store.crawl import frontier
from bingo.store.crawl.frontier import FrontierFilter
from bingo.store.search import plain_words
from bingo.store.sql.copying import all_tables, copy
from bingo.store.sql.statements import update_by_id
from bingo.store.tables.core import metadata, urls


@pytest.fixture
def store(database, tmp_path):
    opened = Store(database, tmp_path)
    yield opened
    opened.close()


@pytest.fixture
def db(store):
    with store.transaction() as connection:
        yield connection


def page(id_, content="text"):
    return StoredDocument(id_, f"http://h/{id_}", f"Page {id_}", content, Source.LINK)


def test_the_migrations_build_the_declared_tables(db):
    all_tables()
    of_one_engine = re.compile(r"entry_.*|arrival|.*_by_key")
    options = {"include_name": lambda name, *_: not of_one_engine.fullmatch(name or "")}
    assert compare_metadata(MigrationContext.configure(db, opts=options), metadata) == []


def test_a_database_of_a_newer_version_is_refused(store, database, tmp_path):
    with store.transaction() as db:
        db.execute(text("UPDATE alembic_version SET version_num = '9999'"))
    with pytest.raises(BingoError, match="newer bingo"):
        Store(database, tmp_path)


def test_a_failed_transaction_leaves_nothing(store):
    with pytest.raises(ZeroDivisionError), store.transaction() as db:
        documents.save(db, [page(1)], None)
        raise ZeroDivisionError
    with store.transaction() as db:
        assert documents.count(db) == 0


def test_long_texts_odd_letters_and_extreme_keys_come_back_whole(db):
    saved = [
        page(2**63 - 1, "".join(map(chr, range(0x10000, 0x30000)))),
        replace(page(-(2**63)), title="🦉 Bär"),
    ]
    documents.save(db, saved, None)
    assert list(documents.load(db, [2**63 - 1, 5, -(2**63)]).values()) == saved


def test_urls_that_differ_in_case_or_far_out_are_kept_apart(db):
    entries = [
        FrontierEntry(f"http://h/{path}")
        for path in ("Bar", "bar", "B%C3%A4r", "x" * 1900 + "1", "x" * 1900 + "2")
    ]
    frontier.add(db, entries)
    frontier.add(db, [replace(entries[0], depth=9)])
    assert frontier.best(db, FrontierFilter(), 10) == entries


def test_the_frontier_offers_the_best_of_each_topic_and_other_hosts(db):
    topics.keep_only(db, ["Rich", "Poor"])
    rich = [FrontierEntry(f"http://big/{number}") for number in range(20)]
    poor, elsewhere = FrontierEntry("http://big/poor"), FrontierEntry("http://small/")
    frontier.add(db, [*rich, poor, elsewhere])
    ranks = {entry.id: ("Rich", 0.5 + number / 100) for number, entry in enumerate(rich)}
    frontier.rank(db, ranks | {poor.id: ("Poor", 0.1), elsewhere.id: ("Rich", 0.01)})
    assert frontier.best(db, FrontierFilter(), 12) == [*rich[-11:], poor, elsewhere]


@pytest.mark.parametrize(
    "reach", [FrontierFilter(hosts=frozenset({"near"})), FrontierFilter(depth=3), FrontierFilter(tunnel=1)]
)
def test_a_frontier_filter_means_the_same_in_the_store_and_in_memory(db, reach):
    near, far = (
        FrontierEntry("http://near/", depth=3, tunnel=1),
        FrontierEntry("http://far/", depth=4, tunnel=2),
    )
    frontier.add(db, [near, far])
    assert frontier.best(db, reach, 10) == list(filter(reach.covers, [near, far])) == [near]


def test_a_transient_failure_is_tried_three_times(db):
    entry, queued = FrontierEntry("http://h/"), []
    for _ in range(3):
        frontier.save_outcomes(db, [replace(entry, state=UrlState.POSTPONED)])
        frontier.requeue(db)
        queued.append(len(frontier.best(db, FrontierFilter(), 10)))
    assert queued == [1, 1, 0]


def test_a_topic_keeps_its_id_and_its_corrections_through_moves_and_retirement(db):
    topics.keep_only(db, ["A", "A/b", "A/B", "Z"])
    before = topics.ids(db)
    documents.save(db, [page(1)], None)
    topics.save_labels(db, [Example("A/B", 1, Origin.SETTINGS), Example("A/B", 1, Origin.CORRECTION, False)])
    topics.keep_only(db, [])
    assert topics.labels(db) == []
    topics.keep_only(db, ["A", "A/b", "A/B"])
    topics.move(db, "A", "Z")
    assert topics.ids(db) == {"Z": before["A"], "Z/b": before["A/b"], "Z/B": before["A/B"]}
    assert topics.labels(db) == [Example("Z/B", 1, Origin.CORRECTION, False)]


def test_a_document_is_filed_once_in_each_hierarchy(db):
    topics.keep_only(db, ["A", "B", "C"])
    ids = topics.ids(db)
    documents.save(db, [page(1), page(2)], None)
    directory.refile(db, [1], [FilingRow(1, 0, ids["A"], 0.6), FilingRow(1, ids["C"], ids["C"], 0.7)])
    directory.add_filing(db, FilingRow(1, 0, ids["B"], 0.123456789012))
    (listing,) = directory.all_pages(db, filed_only=True)
    assert (listing.topics, listing.confidence) == (["C", "B"], 0.7)
    assert len(list(directory.all_pages(db, filed_only=False))) == 2


def test_model_versions_know_the_first_with_the_same_labels(db):
    for number, digest in enumerate("aabaaaa"):
        latest = models.add(db, digest, Phase.LEARNING, 0, bytes([number]) * 100_000)
    assert (latest.id, latest.first_id) == (7, 4)
    assert models.data(db, latest) == bytes([6]) * 100_000


@pytest.mark.parametrize("address", ["bingo.db", "postgresql://host/name", "sqlite://"])
def test_an_unusable_address_gets_advice(address, tmp_path):
    with pytest.raises(InputError, match='write "sqlite:///bingo'):
        Store(address, tmp_path)


@pytest.mark.parametrize("database", ["mariadb"], indirect=True)
def test_the_victim_of_a_deadlock_tries_again(store):
    def cross(first, second):
        def work(db):
            tries.append(first)
            db.execute(text(f"UPDATE topics SET retired = NOT retired WHERE path = '{first}'"))
            if tries.count(first) == 1:
                both.wait(60)
            db.execute(text(f"UPDATE topics SET retired = NOT retired WHERE path = '{second}'"))

        store.retry_transaction(work)

    tries, both = [], threading.Barrier(2)
    store.retry_transaction(lambda db: topics.keep_only(db, ["A", "B"]))
    with ThreadPoolExecutor(2) as pool:
        list(pool.map(cross, "AB", "BA"))
    assert len(tries) == 3
    assert store.retry_transaction(topics.ids).keys() == {"A", "B"}


def test_many_rows_are_updated_at_once_with_their_values_unchanged(store):
    entries = [FrontierEntry(f"http://example.org/{number}") for number in range(450)]
    values = {
        entry.id: {"priority": number / 7, "outcome": f"100% 'ü🦉' {number}" if number % 2 else None}
        for number, entry in enumerate(entries[1:])
    }
    with store.transaction() as db:
        frontier.add(db, entries)
        update_by_id(db, urls, values)
        found = {
            row.id: {"priority": row.priority, "outcome": row.outcome} for row in db.execute(urls.select())
        }
    assert found == values | {entries[0].id: {"priority": 1.0, "outcome": None}}


def test_the_index_of_plain_words_is_made_on_demand_and_goes_with_a_copy(store, tmp_path):
    assert not store.retry_transaction(plain_words.is_indexed)
    for is_wanted in (True, True, False):
        with store.transaction() as db:
            plain_words.set_indexed(db, is_wanted)
        with closing(Store(f"sqlite:///{uuid4().hex}.db", tmp_path)) as target:
            copy(store, target)
            assert target.retry_transaction(plain_words.is_indexed) == is_wanted


def test_the_index_of_plain_words_has_the_rows_that_were_there_before(store, tmp_path):
    with closing(Store("sqlite:///source.db", tmp_path)) as source:
        with source.transaction() as db:
            documents.save(db, [page(1), page(2)], None)
            rows = [
                {"document_id": n, "title": "Owl", "text": "feathers", "terms": "feather"} for n in (1, 2)
            ]
            db.execute(metadata.tables["entries"].insert(), rows)
        with source.transaction() as db:
            plain_words.set_indexed(db, True)
        copy(source, store)
    found = "entries WHERE MATCH (title, text) AGAINST ('+feathers' IN BOOLEAN MODE)"
    query = text(f"SELECT count(*) FROM {found if store.is_shared else 'entry_words(:word)'}")
    assert store.retry_transaction(lambda db: db.scalar(query, {"word": "feathers"})) == 2


def test_foreign_keys_hold_after_an_upgrade(store):
    with pytest.raises(IntegrityError), store.transaction() as db:
        db.execute(text("INSERT INTO texts (document_id, compressed) VALUES (1, '')"))


def test_a_run_keeps_one_connection_to_sqlite_and_waits_for_none(tmp_path):
    def used_at_once():
        with store.transaction() as one, store.transaction() as other:
            return {db.connection.dbapi_connection for db in (one, other)}

    with closing(Store("sqlite:///bingo.db", tmp_path)) as store:
        store.prepare_for_run()
        first, second = used_at_once(), used_at_once()
    assert (len(first), len(second), len(first & second)) == (2, 2, 1)
