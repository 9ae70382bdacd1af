"""The tables of administrators and tokens. They hold hashes, never a secret."""

from sqlalchemy import Column, ForeignKey, String

from bingo.store.columns import TIME
from bingo.store.tables.core import table

administrators = table(
    "administrators",
    Column("name", String(64), primary_key=True),
    Column("password_hash", String(200), nullable=False),
    Column("made_at", TIME, nullable=False),
)

logins = table(
    "logins",
    Column("digest", String(64), primary_key=True),
    Column("name", String(64), ForeignKey("administrators.name", ondelete="CASCADE"), nullable=False),
    Column("expires_at", TIME, nullable=False),
)

tokens = table(
    "tokens",
    Column("name", String(64), primary_key=True),
    Column("digest", String(64), nullable=False, unique=True),
    Column("made_at", TIME, nullable=False),
)
