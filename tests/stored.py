"""What a project's database holds, and what of it a stranger can read."""

import contextlib
import json

import sqlalchemy

from bingo.project import Project
from bingo.store.columns import unpacked
from bingo.store.sql.copying import all_tables


@contextlib.contextmanager
def connected(folder):
    store = Project(folder).store
    with contextlib.closing(store), store.transaction() as db:
        yield db


def in_directory(folder):
    """Each URL with its text."""
    with connected(folder) as db:
        return dict(db.exec_driver_sql("SELECT url, text FROM bingo_documents").all())


def stored_texts(folder):
    with connected(folder) as db:
        rows = db.exec_driver_sql("SELECT url, compressed FROM documents JOIN texts ON document_id = id")
        return {url: unpacked(text) for url, text in rows}


def views(folder):
    with connected(folder) as db:
        names = sqlalchemy.inspect(db).get_view_names()
        return {name: sorted(map(repr, db.exec_driver_sql(f"SELECT * FROM {name}"))) for name in names}


def everything(folder):
    """All rows as one text, unpacked. SQLite's files are added, with their free pages."""
    with connected(folder) as db:
        rows = [dict(row) for table in all_tables() for row in db.execute(table.select()).mappings()]
    texts = [unpacked(row.pop("compressed")) for row in rows if "compressed" in row]
    files = [path.read_bytes().decode("latin-1") for path in folder.glob("bingo.db*")]
    return "\n".join([json.dumps(rows, default=str), *texts, *files]).lower()
