"""Integrity checks of the database."""

from collections.abc import Iterator

from sqlalchemy import ColumnElement, Connection, Table, exists, func, select

from bingo.model.document import DocumentKind
from bingo.model.frontier_entry import UrlState
from bingo.store.content.privacy import IS_PUBLIC
from bingo.store.sql.copying import all_tables
from bingo.store.tables.core import citations, documents, entries, filings, texts, urls
from bingo.store.tables.portals import records


def faults(db: Connection) -> Iterator[str]:
    """What the engine finds wrong with its files, and where our own tables disagree."""
    if db.dialect.name == "sqlite":
        yield from (line for line in db.exec_driver_sql("PRAGMA integrity_check").scalars() if line != "ok")
        orphans = db.exec_driver_sql("PRAGMA foreign_key_check")
        yield from (f"a row of {row[0]} refers to none of {row[2]}" for row in orphans)
    else:
        checked = db.exec_driver_sql(f"CHECK TABLE {', '.join(table.name for table in all_tables())}")
        yield from (f"{name}: {message}" for name, _, _, message in checked if message != "OK")
    for fault, (table, *conditions) in _inconsistencies().items():
        if count := db.scalar(select(func.count()).select_from(table).where(*conditions)):
            yield f"{count} {fault}"


def _inconsistencies() -> dict[str, tuple[Table, *tuple[ColumnElement[bool], ...]]]:
    is_withheld = exists().where(documents.c.id == filings.c.document_id, documents.c.withheld.is_not(None))
    return {
        "documents lack their text": (documents, ~exists().where(texts.c.document_id == documents.c.id)),
        "filed documents are not indexed": (
            filings,
            exists().where(documents.c.id == filings.c.document_id, IS_PUBLIC),
            ~exists().where(entries.c.document_id == filings.c.document_id),
        ),
        "private documents are in the directory": (
            entries,
            exists().where(documents.c.id == entries.c.document_id, ~IS_PUBLIC),
        ),
        "filed documents should be withheld": (filings, is_withheld),
        "links lead to no known URL": (citations, ~exists().where(urls.c.id == citations.c.target_id)),
        "fetched URLs lack their page": (
            urls,
            urls.c.state == UrlState.FETCHED,
            ~exists().where(documents.c.id == urls.c.id),
        ),
        "records lack their fields": (
            documents,
            documents.c.kind == DocumentKind.RECORD,
            ~exists().where(records.c.document_id == documents.c.id),
        ),
    }
