"""Passwords for people and tokens for programs. They can only be created on the command line."""

import hashlib
import hmac
import re
import secrets
import unicodedata
from datetime import timedelta

from bingo.errors import InputError
from bingo.project import Project
from bingo.store import now
from bingo.store.site import accounts
from bingo.store.site.accounts import Account

SHORTEST_PASSWORD = 10
LONGEST_PASSWORD = 1000
LOGIN_DURATION = timedelta(hours=12)

_NAME = re.compile(r"[\w.@+-]{1,64}")
_SCRYPT = "scrypt:16384:8:5"  # cost, block size and rounds; stored with each hash, so they can be raised
_DUMMY_HASH = f"{_SCRYPT}:00:"  # as slow to check as a real hash, so timing does not reveal which names exist


def listed(project: Project) -> list[Account]:
    with project.store.transaction() as db:
        return accounts.listed(db)


def set_password(project: Project, name: str, password: str) -> None:
    if not SHORTEST_PASSWORD <= len(password) <= LONGEST_PASSWORD:
        raise InputError(f"A password has {SHORTEST_PASSWORD} to {LONGEST_PASSWORD} characters.")
    method = f"{_SCRYPT}:{secrets.token_hex(16)}"
    with project.store.transaction() as db:
        accounts.set_password(db, _checked(name), f"{method}:{_hash(password, method)}")


def new_token(project: Project, name: str) -> str:
    """Replaces any token of this name. Only its hash is stored, so it cannot be shown again."""
    token = f"bingo_{new_secret()}"
    with project.store.transaction() as db:
        accounts.set_token(db, _checked(name), _digest(token))
    return token


def remove(project: Project, name: str) -> None:
    with project.store.transaction() as db:
        if not accounts.remove(db, _checked(name)):
            raise InputError(f'There is no password or token named "{name}". `bingo admin list` shows all.')


def log_in(project: Project, name: str, password: str) -> str | None:
    """The secret of a new login, or None if the name or the password is wrong."""
    name = _normalized(name)
    with project.store.transaction() as db:
        stored = accounts.password_hash(db, name) if _NAME.fullmatch(name) else None
    method, _, expected = (stored or _DUMMY_HASH).rpartition(":")
    if not hmac.compare_digest(_hash(password, method), expected):
        return None
    secret = new_secret()
    with project.store.transaction() as db:
        accounts.add_login(db, _digest(secret), name, now() + LOGIN_DURATION)
    return secret


def log_out(project: Project, secret: str) -> None:
    with project.store.transaction() as db:
        accounts.end_login(db, _digest(secret))


def logged_in(project: Project, secret: str) -> str | None:
    """The name of the administrator whose login this is."""
    with project.store.transaction() as db:
        return accounts.login_name(db, _digest(secret))


def is_token(project: Project, token: str) -> bool:
    with project.store.transaction() as db:
        return accounts.token_name(db, _digest(token)) is not None


def new_secret() -> str:
    return secrets.token_urlsafe(32)


def _checked(name: str) -> str:
    if not _NAME.fullmatch(normalized := _normalized(name)):
        raise InputError(f'"{name}" is no name: use up to 64 letters, digits and . _ @ + -, without spaces.')
    return normalized


def _normalized(name: str) -> str:
    return unicodedata.normalize("NFKC", name).strip().lower()


def _hash(password: str, method: str) -> str:
    _, cost, block, rounds, salt = method.split(":")
    typed = unicodedata.normalize("NFKC", password).encode(errors="replace")
    return hashlib.scrypt(typed, salt=salt.encode(), n=int(cost), r=int(block), p=int(rounds), dklen=32).hex()


def _digest(secret: str) -> str:
    """A fast hash is enough for 256 random bits."""
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()
