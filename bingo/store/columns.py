"""Column types that behave alike in SQLite and MySQL. Migrations use them too, so they never change."""

import sys
from datetime import UTC, datetime
from typing import Any

from sqlalchemy import BigInteger, DateTime, Integer, LargeBinary, Text
from sqlalchemy.dialects import mysql

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

KEY = BigInteger().with_variant(Integer(), "sqlite")  # as INTEGER, it is SQLite's own row id
HASH = BigInteger()  # as a key, it leaves SQLite's rows in the order of their arrival
LONG_TEXT = Text().with_variant(mysql.LONGTEXT(), "mysql")
LONG_BYTES = LargeBinary().with_variant(mysql.LONGBLOB(), "mysql")
TIME = DateTime().with_variant(mysql.DATETIME(fsp=6), "mysql")


def table_options(collation: str = "utf8mb4_bin") -> dict[str, Any]:
    return {"mysql_engine": "InnoDB", "mysql_charset": "utf8mb4", "mysql_collate": collation}


def packed(text: str) -> bytes:
    return zstd.compress(text.encode(errors="replace"), 1)


def unpacked(data: bytes) -> str:
    return zstd.decompress(data).decode()


def now() -> datetime:
    """Times are stored in UTC, without a zone."""
    return datetime.now(UTC).replace(tzinfo=None)
