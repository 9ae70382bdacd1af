from datetime import date

from sqlalchemy import select

from bingo.model.document import StoredDocument
from bingo.model.frontier_entry import Source
from bingo.store import Store
from bingo.store.content import documents
from bingo.store.search import changes, index
from bingo.store.tables.values import field_values


def test_values_have_rows_while_their_document_is_in_the_directory(database, tmp_path):
    def add(**values):
        index.add(db, [index.IndexEntry(1, "Owl", "", ["owl"], values=values)])
        return {row[1:] for row in db.execute(select(field_values))}, changes.latest(db)

    store = Store(database, tmp_path)
    with store.transaction() as db:
        documents.save(db, [StoredDocument(1, None, "Owl", "", Source.PORTAL)], None)
        values = {"by": ["Zoë", "zoe", "Bo"], "price": 2.5, "date": "2019-05-04", "plot": "long " * 50}
        rows = {
            ("by", "zoe", "zoe", None, None),
            ("by", "bo", "Bo", None, None),
            ("price", "2.5", "2.5", 2.5, None),
            ("published", "2019-05-04", "2019-05-04", None, date(2019, 5, 4)),
            ("date", "2019-05-04", "2019-05-04", None, date(2019, 5, 4)),
        }
        assert add(**values) == add(**values) == (rows, 1)
        assert add(year=1984) == ({("year", "1984", "1984", 1984, None)}, 2)
        index.remove(db, [1])
        assert not db.execute(select(field_values)).all()
    store.close()
