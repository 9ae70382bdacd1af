import re
from unittest import mock
from urllib.parse import urljoin

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bingo.model import urls
from bingo.model.urls import fits, host_patterns, normalize, resolve, url_key


@pytest.mark.parametrize(
    ("reference", "url"),
    [
        ("HTTP://Example.ORG:80", "http://example.org/"),
        ("../b c#part", "https://example.org/b%20c"),
        ("//user:secret@example.org:8443/?b=1&a=2", "https://example.org:8443/?b=1&a=2"),
        ("http://bücher.example./Bär", "http://xn--bcher-kva.example/B%C3%A4r"),
        ("http://[::1]:8000/", "http://[::1]:8000/"),
        *(
            (bad, None)
            for bad in ["file:///etc/hosts", "ftp://example.org/", "javascript:go()", "mailto:a@b"]
        ),
        *((bad, None) for bad in ["http://[", "http://example.org:port/", "http://a b/", "/" + "x" * 2000]),
    ],
)
def test_a_link_has_one_spelling(reference, url):
    assert resolve("https://example.org/a/page", reference) == url


def test_a_key_ignores_the_order_of_parameters_but_not_case():
    assert url_key("http://h/?a=1&b=2") == url_key("http://h/?b=2&a=1")
    assert len({url_key(f"http://h/{path}") for path in ("Bar", "bar", "B%C3%A4r")}) == 3


@pytest.mark.parametrize(
    ("url", "pattern", "matches"),
    [
        ("https://www.example.org:8443/", "example.org", True),
        ("https://badexample.org/", "example.org", False),
        ("https://example.org.example.net/", "example.org", False),
        ("https://example.org/", "example.org:443", True),
        ("http://[::1]/", "[::1]:80", True),
        ("http://127.0.0.1:8001/", "127.0.0.1:8000", False),
    ],
)
def test_an_allowed_host_covers_its_subdomains(url, pattern, matches):
    assert (pattern in host_patterns(url)) is matches


@given(st.sampled_from(["http://", "https://h/", "http://h/?", ""]), st.text())
def test_normalizing_twice_changes_nothing(start, rest):
    if url := normalize(start + rest):
        assert url.isascii()
        assert url_key(normalize(url)) == url_key(url)


PIECES = st.lists(st.sampled_from("a B 1 . .. / / - _ ~ : ? # %41 é 443 8000".split()), max_size=7).map(
    "".join
)


def assert_short_cuts_change_nothing(answers):
    def anew():
        normalize.cache_clear()
        url_key.cache_clear()
        return answers()

    quick = anew()
    with mock.patch.object(urls, "_PLAIN", re.compile("(?!)")):
        assert anew() == quick


@given(st.sampled_from(["http://h", "https://a.b", "https://h:8000/"]), PIECES, PIECES)
def test_the_short_cut_for_plain_urls_changes_no_answer(site, rest, reference):
    def answers():
        url = resolve(normalize(site + rest) or site, reference)
        return url, url and url_key(url)

    assert_short_cuts_change_nothing(answers)


NAMES = st.sampled_from(["a", "a-b", "a.b", "B", "@a", "~", "a:/,", "utm_source", "", "%41", "a+b"])
QUERIES = st.lists(st.lists(NAMES, min_size=1, max_size=3).map("=".join), max_size=3).map("&".join)
PAIRS = st.lists(st.tuples(NAMES, NAMES).map("=".join), min_size=1, max_size=3).map("&".join)


@given(st.sampled_from(["http://a.b/", "https://a.b:8000/c/d.php"]), PAIRS | QUERIES)
def test_the_short_cut_for_plain_queries_changes_no_answer(page, query):
    def answers():
        return resolve("http://h/", f"{page}?{query}"), url_key(f"{page}?{query}")

    assert_short_cuts_change_nothing(answers)


@given(st.text("ab/", max_size=8), st.text("ab/*", max_size=6))
def test_a_star_stands_for_any_text(url, pattern):
    assert fits(url, pattern) == bool(re.fullmatch(pattern.replace("*", ".*"), url))


STEPS = st.lists(st.sampled_from(["..", ".", "", "a", "b.html", "c?d", ".e"]), max_size=5).map("/".join)


@given(STEPS, STEPS)
def test_a_link_leads_where_the_standard_library_says(path, reference):
    base = normalize(f"http://example.org:8080/{path}")
    assert resolve(base, reference) == normalize(urljoin(base, reference))


def test_an_overlong_reference_stays_out_of_the_cache():
    before = normalize.cache_info()
    assert resolve("http://example.org/", f"data:image/png;base64,{'A' * 100_000}") is None
    assert normalize.cache_info() == before
