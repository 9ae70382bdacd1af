"""Administrators, their logins, and the tokens of programs."""

from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import Connection, select

from bingo.store.columns import now
from bingo.store.sql.statements import upsert
from bingo.store.tables.accounts import administrators, logins, tokens


@dataclass(frozen=True)
class Account:
    name: str
    kind: str  # "password" or "token"
    made_at: datetime


def listed(db: Connection) -> list[Account]:
    return [
        Account(row.name, kind, row.made_at)
        for kind, table in (("password", administrators), ("token", tokens))
        for row in db.execute(select(table).order_by(table.c.name))
    ]


def remove(db: Connection, name: str) -> bool:
    """False if there is neither a password nor a token of this name."""
    results = [db.execute(table.delete().where(table.c.name == name)) for table in (administrators, tokens)]
    return any(result.rowcount for result in results)


def set_password(db: Connection, name: str, password_hash: str) -> None:
    """Whoever logged in with the old one is logged out."""
    row = {"name": name, "password_hash": password_hash, "made_at": now()}
    upsert(db, administrators, [row], ["password_hash", "made_at"])
    db.execute(logins.delete().where(logins.c.name == name))


def password_hash(db: Connection, name: str) -> str | None:
    query = select(administrators.c.password_hash).where(administrators.c.name == name)
    return db.execute(query).scalar_one_or_none()


def add_login(db: Connection, digest: str, name: str, expires_at: datetime) -> None:
    db.execute(logins.delete().where(logins.c.expires_at <= now()))
    db.execute(logins.insert().values(digest=digest, name=name, expires_at=expires_at))


def login_name(db: Connection, digest: str) -> str | None:
    query = select(logins.c.name).where(logins.c.digest == digest, logins.c.expires_at > now())
    return db.execute(query).scalar_one_or_none()


def end_login(db: Connection, digest: str) -> None:
    db.execute(logins.delete().where(logins.c.digest == digest))


def set_token(db: Connection, name: str, digest: str) -> None:
    upsert(db, tokens, [{"name": name, "digest": digest, "made_at": now()}], ["digest", "made_at"])


def token_name(db: Connection, digest: str) -> str | None:
    return db.execute(select(tokens.c.name).where(tokens.c.digest == digest)).scalar_one_or_none()
