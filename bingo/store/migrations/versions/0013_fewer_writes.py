"""Rows in the order of their arrival, and no second full-text index unless it is wanted.

Ids are hashes. A table that is ordered by them gets each new row on another page of the disk.
"""

import re
from typing import Any

import sqlalchemy as sa
from alembic import context, op

from bingo.progress import Advance, progress
from bingo.store.columns import KEY, table_options

revision = "0013"
down_revision = "0012"

_KEYS = {"urls": "id", "documents": "id", "texts": "document_id"}
_NEW_SQLITE = ("DROP TRIGGER entry_words_add", "DROP TRIGGER entry_words_remove", "DROP TABLE entry_words")
_NEW_MYSQL = (
    "DROP INDEX entry_words ON entries",
    "ALTER TABLE entries ROW_FORMAT=COMPRESSED KEY_BLOCK_SIZE=8",  # or a text of 6 KB takes a page of 16
)
_NUMBERED = """
    SELECT s.number, l.target_id, l.anchor, l.context, (s.number - s.number % 2000) / 2000
    FROM links l JOIN link_sources s ON s.id = l.source_id"""
_LINKS = """
    SELECT s.id AS source_id, coalesce(u.redirect_id, u.id) AS target_id, u.url AS target_url, c.anchor
    FROM link_sources s JOIN citations c ON c.source_number = s.number
    JOIN urls u ON u.id = c.target_id JOIN documents d ON d.id = s.id
    WHERE d.private_scope IS NULL OR d.private_scope IN (SELECT name FROM published_scopes)"""
_BY_HOST = "(host_id, state)"  # without the priority, which changes often
_PARTS = 64  # in which a table is copied


def upgrade() -> None:
    is_sqlite = op.get_bind().dialect.name == "sqlite"
    tables = {*_KEYS, "links"}.intersection(sa.inspect(op.get_bind()).get_table_names())
    counts = {name: _run(f"SELECT count(*) FROM {name}").scalar_one() for name in tables}
    with progress("Rewriting the largest tables", sum(counts.values())) as advance:
        for name, key in _KEYS.items():
            if is_sqlite:
                _order_in_sqlite(name, key, advance)
            else:
                _order_in_mysql(name, key)
                advance(counts[name])
        _number_links(advance)
    if context.config.attributes["is_new"]:
        for statement in _NEW_SQLITE if is_sqlite else _NEW_MYSQL:
            _run(statement)


def _run(statement: str) -> sa.CursorResult[Any]:
    return op.get_bind().execute(sa.text(statement))


def _order_in_mysql(name: str, key: str) -> None:
    """InnoDB orders rows by their primary key. No statement sees an invisible column unless it names it."""
    changes = [
        f"ADD UNIQUE {name}_by_key ({key})",
        "DROP PRIMARY KEY",
        "ADD arrival BIGINT NOT NULL AUTO_INCREMENT INVISIBLE PRIMARY KEY",
        *(["DROP INDEX urls_by_host", f"ADD INDEX urls_by_host {_BY_HOST}"] if name == "urls" else []),
    ]
    _run(f"ALTER TABLE {name} {', '.join(changes)}")


def _order_in_sqlite(name: str, key: str, advance: Advance) -> None:
    """Only a key of the type INTEGER is the row id. With BIGINT, SQLite numbers the rows, and indexes it."""
    own = f"SELECT sql FROM sqlite_master WHERE tbl_name = '{name}' AND sql IS NOT NULL"
    table, *indexes = _run(f"{own} ORDER BY type = 'index'").scalars()
    table = re.sub(rf"\b{key} INTEGER\b", f"{key} BIGINT", table, count=1)
    _run(table.replace(name, "new_table", 1))
    for part in _parts(key):
        advance(_run(f"INSERT INTO new_table SELECT * FROM {name} WHERE {part}").rowcount)
    _run(f"DROP TABLE {name}")
    _run("PRAGMA legacy_alter_table = ON")  # or the views of the dropped table would count as faults
    _run(f"ALTER TABLE new_table RENAME TO {name}")
    _run("PRAGMA legacy_alter_table = OFF")
    for index in indexes:
        _run(index.replace("(host_id, state, priority)", _BY_HOST))


def _parts(key: str) -> list[str]:
    width = 2**64 // _PARTS
    return [f"{key} BETWEEN {low} AND {low + width - 1}" for low in range(-(2**63), 2**63, width)]


def _number_links(advance: Advance) -> None:
    """MySQL commits all rows with the next change of the schema, so after a kill there are all or none."""
    _add_link_tables()
    if (
        sa.inspect(op.get_bind()).has_table("links")
        and not _run("SELECT 1 FROM link_sources LIMIT 1").first()
    ):
        for part in _parts("source_id"):
            _run(f"INSERT INTO link_sources (id) SELECT DISTINCT source_id FROM links WHERE {part}")
            advance(_run(f"INSERT INTO citations {_NUMBERED} WHERE {part} ORDER BY 1, 2").rowcount)
    for dropped in ("VIEW IF EXISTS bingo_links", "TABLE IF EXISTS links", "TABLE IF EXISTS volumes"):
        _run(f"DROP {dropped}")
    _run(f"CREATE VIEW bingo_links AS {_LINKS}")


def _add_link_tables() -> None:
    op.create_table(
        "link_sources",
        sa.Column("number", KEY, primary_key=True),
        sa.Column("id", KEY, nullable=False, unique=True),
        **table_options(),
    )
    op.create_table(
        "citations",
        sa.Column("source_number", KEY, primary_key=True, autoincrement=False),
        sa.Column("target_id", KEY, primary_key=True, autoincrement=False),
        sa.Column("anchor", sa.Text, nullable=False),
        sa.Column("context", sa.Text, nullable=False),
        sa.Column("volume", sa.Integer, nullable=False),
        sa.Index("citations_by_target", "volume", "target_id"),
        sqlite_with_rowid=False,
        **table_options(),
    )
