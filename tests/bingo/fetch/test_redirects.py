import pytest

from bingo.fetch.redirects import redirected
from bingo.model.http import Reply, Request

HEADERS = {"Content-Type": "text/xml", "Referer": "http://a.test/form", "If-None-Match": "x"}
POST = Request("https://a.test/in/search", method="POST", body=b"q=owl", headers=HEADERS)


def following(status, location):
    return redirected(POST, Reply(POST.url, status, {"Location": [location]}))


@pytest.mark.parametrize(
    ("location", "url"),
    [
        (b"next?a=1", "https://a.test/in/next?a=1"),
        (b"///b.test/x", "https://b.test/x"),
        ("/grün".encode(), "https://a.test/gr%C3%BCn"),
        (b"ftp://a.test/", None),
        (b"file:///etc/passwd", None),
        (b"http://[broken/", None),
    ],
)
def test_where_a_redirect_leads(location, url):
    assert getattr(following(302, location), "url", None) == url


def test_only_307_and_308_send_the_body_again():
    for status in (301, 302, 303):
        assert following(status, b"/") == Request("https://a.test/")
    for status in (307, 308):
        again = following(status, b"/")
        assert (again.method, again.body, again.headers) == ("POST", b"q=owl", {"Content-Type": "text/xml"})
    assert following(200, b"/") is following(304, b"/") is None
