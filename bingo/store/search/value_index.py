"""Writing the rows by which the directory's values are filtered, sorted and counted."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping

from sqlalchemy import Connection, select

from bingo.model.values import Values, as_day, folded, own_day, scalars
from bingo.store.sql.statements import delete_in, insert_plain, select_in
from bingo.store.tables.values import MAX_NAME, MAX_TEXT, field_values

_PROSE = ("description", "snippet")

ValueRow = tuple[int, str, str, str, float | None, str | None]


def replace(db: Connection, batch: Mapping[int, Values], indexed: Collection[int]) -> set[int]:
    """Write the values of documents, of which the `indexed` may have rows. Returns those that changed."""
    wanted = {id_: list(rows_of(id_, values)) for id_, values in batch.items()}
    present = defaultdict(set)
    query = select(*field_values.c["document_id", "name", "text"])
    for id_, name, text in select_in(db, query, field_values.c.document_id, indexed):
        present[id_].add((name, text))
    changed = {id_ for id_, rows in wanted.items() if {(row[1], row[3]) for row in rows} != present[id_]}
    remove(db, changed.intersection(indexed))
    insert_plain(db, field_values, [row for id_ in sorted(changed) for row in wanted[id_]])
    return changed


def remove(db: Connection, ids: Collection[int]) -> None:
    delete_in(db, field_values.c.document_id, ids)


def rows_of(document_id: int, values: Values) -> Iterator[ValueRow]:
    """Long texts have none. A document's own day is `published` too, whatever its field is called."""
    day = own_day(values)
    for name, value in {**({"published": day.isoformat()} if day else {}), **values}.items():
        if name not in _PROSE and len(name) <= MAX_NAME:
            distinct = {folded(str(one)): one for one in scalars(value) if len(str(one)) <= MAX_TEXT}
            for key, one in distinct.items():
                if 0 < len(key) <= MAX_TEXT:
                    number = None if isinstance(one, str) else float(one)
                    yield document_id, name, key, str(one), number, str(one) if as_day(one) else None
