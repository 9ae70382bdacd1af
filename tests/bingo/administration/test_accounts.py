from datetime import timedelta

import pytest
from sqlalchemy import text

from bingo.administration import accounts
from bingo.errors import InputError
from bingo.project import Project
from tests.bingo.portals.commands import bingo, rows
from tests.projects import configure

PASSWORD = "Tür an Tür mit Alice"


@pytest.fixture
def project(database, tmp_path):
    opened = Project(configure(tmp_path, [], {}, top={"database": database}))
    yield opened
    opened.store.close()


def test_a_login_ends_with_its_time_its_password_or_its_account(project, monkeypatch):
    monkeypatch.setattr(accounts, "_SCRYPT", "scrypt:16:8:1")  # the next test has the real cost
    assert accounts.log_in(project, "admin", "") is None
    with pytest.raises(InputError, match="10 to 1000 characters"):
        accounts.set_password(project, "admin", "admin")
    accounts.set_password(project, "Admin", PASSWORD)
    first = accounts.log_in(project, "admin ", PASSWORD.replace("ü", "u\N{COMBINING DIAERESIS}"))
    assert accounts.logged_in(project, first) == "admin"

    accounts.set_password(project, "admin", PASSWORD.upper())
    assert accounts.logged_in(project, first) is accounts.log_in(project, "admin", PASSWORD) is None
    second = accounts.log_in(project, "admin", PASSWORD.upper())
    monkeypatch.setattr(accounts, "LOGIN_DURATION", timedelta(0))
    assert accounts.logged_in(project, accounts.log_in(project, "admin", PASSWORD.upper())) is None
    assert accounts.logged_in(project, second) == "admin"
    bingo(project.folder, "admin", "remove", "admin")
    assert accounts.logged_in(project, second) is None


def test_a_token_replaces_its_namesake_and_no_secret_is_stored(project):
    old, new = (bingo(project.folder, "admin", "token", "cron").stdout.strip() for _ in range(2))
    accounts.set_password(project, "admin", PASSWORD)
    login = accounts.log_in(project, "admin", PASSWORD)
    assert [accounts.is_token(project, each) for each in (old, new, login, "")] == [False, True, False, False]
    assert accounts.logged_in(project, new) is None
    listed = rows(project.folder, "admin", "list", "--json")
    assert [(each["name"], each["kind"]) for each in listed] == [("admin", "password"), ("cron", "token")]
    with project.store.transaction() as db:
        stored = str(
            [db.execute(text(f"SELECT * FROM {t}")).all() for t in ("administrators", "logins", "tokens")]
        )
    assert "scrypt" in stored and not any(secret in stored for secret in (PASSWORD, new, login))
