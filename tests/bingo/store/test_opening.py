"""Each thing that a driver cannot do gives one clear message."""

import sqlite3
import uuid
from importlib.util import find_spec

import pymysql
import pytest

from bingo.errors import BingoError, InputError
from bingo.store import Store


@pytest.mark.parametrize(
    "option",
    ["colour=red", "connect_timeout=soon", "read_timeout=0", "ssl_ca=missing.pem", "plugin=x", "compress=1"],
)
def test_an_unusable_option_is_named_without_the_password(option, mariadb_port, tmp_path):
    with pytest.raises(InputError, match=option.partition("=")[0]) as caught:
        Store(f"mysql+pymysql://me:secret@127.0.0.1:{mariadb_port}/name?{option}", tmp_path)
    assert "secret" not in str(caught.value)


def test_a_password_that_cannot_be_sent_is_not_quoted(mariadb_port, tmp_path):
    with pytest.raises(InputError, match=r"has a character beyond Latin-1\.$"):
        Store(f"mysql+pymysql://me:€uro@127.0.0.1:{mariadb_port}/name", tmp_path)


@pytest.mark.skipif(bool(find_spec("nacl")), reason="PyNaCl is installed")
def test_a_login_plugin_that_needs_a_package_is_named(mariadb_port, tmp_path):
    user = uuid.uuid4().hex[:16]
    with pymysql.connect(host="127.0.0.1", port=mariadb_port, user="root") as root:
        if "MariaDB" not in root.get_server_info():
            pytest.skip("only MariaDB has ed25519")
        root.query("INSTALL SONAME 'auth_ed25519'")
        root.query(f"CREATE USER '{user}'@localhost IDENTIFIED VIA ed25519 USING PASSWORD('secret')")
    with pytest.raises(BingoError, match=r"Cannot log in.*pynacl.*ed25519") as caught:
        Store(f"mysql+pymysql://{user}:secret@127.0.0.1:{mariadb_port}/name", tmp_path)
    assert "secret" not in str(caught.value)


def test_an_old_sqlite_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(sqlite3, "sqlite_version_info", (3, 34, 1))
    with pytest.raises(BingoError, match=r"SQLite 3\.34\.1, and bingo needs 3\.35"):
        Store("sqlite:///bingo.db", tmp_path)
