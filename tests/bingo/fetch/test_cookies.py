import pytest

from bingo.fetch.cookies import SessionCookies
from bingo.model.http import Reply


def after(url, *lines, scope=None):
    cookies = SessionCookies()
    for line in lines:
        cookies.store(url, Reply(url, 200, {"Set-Cookie": [line.encode()]}, private_scope=scope))
    return cookies


@pytest.mark.parametrize(
    ("setter", "attributes", "asked", "is_sent"),
    [
        ("a.example.org", "", "a.example.org:8080", True),
        ("a.example.org", "", "b.example.org", False),
        ("a.example.org", "Domain=example.org", "b.example.org", True),
        ("a.example.org", "Domain=.EXAMPLE.org", "example.org", True),
        ("a.example.org", "Domain=b.example.org", "b.example.org", False),
        ("a.example.org", "Domain=other.org", "other.org", False),
        ("a.co.uk", "Domain=co.uk", "b.co.uk", False),
        ("a.github.io", "Domain=github.io", "b.github.io", False),
        ("a.site.test", "Domain=site.test", "b.site.test", True),
        ("127.0.0.1", "", "127.0.0.1", True),
        ("127.0.0.1", "Domain=0.1", "10.0.0.1", False),
        ("localhost:8000", "", "localhost:8000", True),
        ("[::1]:8000", "", "[::1]:8000", True),
        ("example.org", "Secure", "example.org", False),
        ("example.org", "Path=/inner", "example.org", False),
    ],
)
def test_where_a_cookie_goes(setter, attributes, asked, is_sent):
    cookies = after(f"http://{setter}/", f"id=grün; {attributes}")
    assert cookies.for_url(f"http://{asked}/") == (["id=grün"] if is_sent else [])


def test_a_server_can_replace_and_delete_its_cookies():
    url = "http://www.example.org/"
    lines = ("a=1", "b=1; Domain=example.org", "a=2", "b=; Domain=example.org; Max-Age=0")
    assert after(url, *lines).for_url(url) == ["a=2"]


def test_a_cookie_of_a_private_reply_makes_other_hosts_private_too():
    cookies = after("http://a.example.org/", "login=x; Domain=example.org", scope="a.example.org")
    assert cookies.private_scope(cookies.for_url("http://b.example.org/")) == "a.example.org"
    assert cookies.private_scope(cookies.for_url("http://example.net/")) is None


def test_cookies_go_back_as_they_came():
    cookies = after("http://example.org/", "id=root; Path=/", "token; Path=/", "id=deep; Path=/in")
    assert sorted(cookies.for_url("http://example.org/in/")) == ["id=deep", "id=root", "token"]
