"""`entry_words`: the full-text index of the plain titles and texts, which only those who write SQL use."""

from sqlalchemy import Connection, inspect

_IN_SQLITE = (
    "CREATE VIRTUAL TABLE entry_words USING fts5(title, text, content=entries, content_rowid=id)",
    "INSERT INTO entry_words (entry_words, rank) VALUES ('automerge', 8)",
    """CREATE TRIGGER entry_words_add AFTER INSERT ON entries BEGIN
        INSERT INTO entry_words (rowid, title, text) VALUES (new.id, new.title, new.text); END""",
    """CREATE TRIGGER entry_words_remove AFTER DELETE ON entries BEGIN
        INSERT INTO entry_words (entry_words, rowid, title, text)
        VALUES ('delete', old.id, old.title, old.text); END""",
    "INSERT INTO entry_words (entry_words) VALUES ('rebuild')",
)
_OUT_OF_SQLITE = ("DROP TRIGGER entry_words_add", "DROP TRIGGER entry_words_remove", "DROP TABLE entry_words")


def is_indexed(db: Connection) -> bool:
    if db.dialect.name == "sqlite":
        return inspect(db).has_table("entry_words")
    return inspect(db).has_index("entries", "entry_words")


def set_indexed(db: Connection, is_wanted: bool) -> None:
    """In a transaction of its own."""
    if is_wanted == is_indexed(db):
        return
    if db.dialect.name == "sqlite":
        for statement in ("BEGIN IMMEDIATE", *(_IN_SQLITE if is_wanted else _OUT_OF_SQLITE)):
            db.exec_driver_sql(statement)
    elif is_wanted:
        # Built in place, it may find none of the rows that MariaDB already has.
        db.exec_driver_sql("CREATE FULLTEXT INDEX entry_words ON entries (title, text) ALGORITHM=COPY")
    else:
        db.exec_driver_sql("DROP INDEX entry_words ON entries")
