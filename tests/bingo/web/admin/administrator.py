"""An HTTP client that is logged in to the administration."""

from unittest import mock
from urllib.parse import urlencode

import lxml.html

from bingo.administration import accounts
from bingo.project import Project
from bingo.web.admin.access import LOGIN_COOKIE, csrf_token
from tests.browser import client

PASSWORD = "correct horse battery"
ATTACK = "\"'></title></textarea><img id=planted src=x onerror=alert(1)><script>alert(2)</script>"


def set_password(project):
    """With a cheap hash. A hash names its own cost, so the server checks it as cheaply."""
    with mock.patch.object(accounts, "_SCRYPT", "scrypt:16:8:1"):
        accounts.set_password(project, "admin", PASSWORD)


def new_login(folder):
    project = Project(folder)
    secret = accounts.log_in(project, "admin", PASSWORD)
    project.store.close()
    return secret


class Administrator:
    """Gets and posts as the pages' forms do. The answers have their parsed `page`."""

    def __init__(self, url, folder):
        self.secret = new_login(folder)
        self.http = client(url, cookies={LOGIN_COOKIE: self.secret}, follow_redirects=True)

    def get(self, path, status=200, **query):
        return _parsed(self.http.get(path, params=query), status)

    def post(self, path, fields=(), files=(), status=200, **query):
        action = f"{path}?{urlencode(query, doseq=True)}" if query else path
        data = {"csrf": csrf_token(self.secret), "form": action, **dict(fields)}
        return _parsed(self.http.post(action, data=data, files=[("files", file) for file in files]), status)


def _parsed(answer, status):
    assert answer.status_code == status, answer.text
    answer.page = lxml.html.fromstring(answer.text or "<p>")
    return answer


def problem(answer):
    """The message, which must appear in the form that was sent."""
    (message,) = answer.page.xpath("//form//*[@role='alert']")
    return message.text_content()
