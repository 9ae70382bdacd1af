"""Rows in the order of their arrival, and no second full-text index unless it is wanted.

Ids are hashes. A table that is ordered by them gets each new row on another page of the disk.
"""

import re
from typing import Any

import sqlalchemy as sa
from alembic import context, op

from bingo.progress import Advance, progress

revision = "0013"
down_revision = "0012"

_KEYS = {"urls": ["id"], "documents": ["id"], "texts": ["document_id"], "links": ["source_id", "target_id"]}
_NEW_SQLITE = ("DROP TRIGGER entry_words_add", "DROP TRIGGER entry_words_remove", "DROP TABLE entry_words")
_NEW_MYSQL = (
    "DROP INDEX entry_words ON entries",
    "ALTER TABLE entries ROW_FORMAT=COMPRESSED KEY_BLOCK_SIZE=8",  # or a text of 6 KB takes a page of 16
)
_BY_HOST = "(host_id, state)"  # without the priority, which changes often
_PARTS = 64  # in which a table is copied


def upgrade() -> None:
    is_sqlite = op.get_bind().dialect.name == "sqlite"
    counts = {name: _run(f"SELECT count(*) FROM {name}").scalar_one() for name in _KEYS}
    with progress("Rewriting the largest tables", sum(counts.values())) as advance:
        for name, key in _KEYS.items():
            if is_sqlite:
                _order_in_sqlite(name, key[0], advance)
            else:
                _order_in_mysql(name, key)
                advance(counts[name])
    if context.config.attributes["is_new"]:
        for statement in _NEW_SQLITE if is_sqlite else _NEW_MYSQL:
            _run(statement)


def _run(statement: str) -> sa.CursorResult[Any]:
    return op.get_bind().exec_driver_sql(statement)


def _order_in_mysql(name: str, key: list[str]) -> None:
    """InnoDB orders rows by their primary key. No statement sees an invisible column unless it names it."""
    changes = [
        f"ADD UNIQUE {name}_by_key ({', '.join(key)})",
        "DROP PRIMARY KEY",
        "ADD arrival BIGINT NOT NULL AUTO_INCREMENT INVISIBLE PRIMARY KEY",
        *(["DROP INDEX urls_by_host", f"ADD INDEX urls_by_host {_BY_HOST}"] if name == "urls" else []),
    ]
    _run(f"ALTER TABLE {name} {', '.join(changes)}")


def _order_in_sqlite(name: str, key: str, advance: Advance) -> None:
    """Only a key of the type INTEGER is the row id. With BIGINT, SQLite numbers the rows, and indexes it."""
    own = f"SELECT sql FROM sqlite_master WHERE tbl_name = '{name}' AND sql IS NOT NULL"
    table, *indexes = _run(f"{own} ORDER BY type = 'index'").scalars()
    table = re.sub(rf"\b{key} INTEGER\b", f"{key} BIGINT", table, count=1).replace("WITHOUT ROWID", "")
    _run(table.replace(name, "new_table", 1))
    width = 2**64 // _PARTS
    for low in range(-(2**63), 2**63, width):
        rows = f"SELECT * FROM {name} WHERE {key} BETWEEN {low} AND {low + width - 1}"
        advance(_run(f"INSERT INTO new_table {rows}").rowcount)
    _run(f"DROP TABLE {name}")
    _run("PRAGMA legacy_alter_table = ON")  # or the views of the dropped table would count as faults
    _run(f"ALTER TABLE new_table RENAME TO {name}")
    _run("PRAGMA legacy_alter_table = OFF")
    for index in indexes:
        _run(index.replace("(host_id, state, priority)", _BY_HOST))
