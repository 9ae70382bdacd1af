"""The database, which is the whole state of a crawl. Only this package speaks SQL.

Each module holds the queries of one subject, as functions of the `Db` that `Store.transaction`
yields, so that a caller can commit a page, its links and its frontier together.
"""

from sqlalchemy import Connection as Db

from bingo.store.columns import now
from bingo.store.sql.database import Store

__all__ = ["Db", "Store", "now"]
