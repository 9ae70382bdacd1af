import random
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st
from w3lib.url import canonicalize_url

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


@pytest.mark.parametrize(
    ("reference", "encoding", "url"),
    [
        ("/web/2020/http://example.org//owl", "utf-8", "http://h/web/2020/http://example.org//owl"),
        ("x/%2e%2E/./y/..", "utf-8", "http://h/a/"),
        ("\\b\\c\n?d[]=1|2", "utf-8", "http://h/b/c?d[]=1|2"),
        ("//straße.example/", "utf-8", "http://xn--strae-oqa.example/"),
        ("http://0x7f.1/", "utf-8", "http://127.0.0.1/"),
        ("ö?q=ö€я", "windows-1252", "http://h/a/%C3%B6?q=%F6%80%26%231103%3B"),
        ("?q=ö", "UTF-16LE", "http://h/a/page?q=%C3%B6"),
        ("#part", "utf-8", "http://h/a/page?x=/1"),
    ],
)
def test_a_link_leads_where_a_browser_goes(reference, encoding, url):
    assert urls.resolver("http://h/a/page?x=/1", encoding)(reference) == url


PIECES = st.lists(st.sampled_from("a B 1 . .. / / - _ ~ : ? # %41 é http: \\ [ |".split()), max_size=7).map(
    "".join
)


@given(PIECES, PIECES)
def test_caching_by_folder_changes_no_answer(path, reference):
    base = normalize(f"http://example.org:8080/{path}")
    assert resolve(base, reference) == normalize(urls.join(base, reference) or "")


@given(PIECES)
def test_the_short_cut_changes_no_key(path):
    url = normalize(f"http://example.org:8080/{path}")
    assert url_key(url) == urls.key(canonicalize_url(url))


def test_urls_that_were_stored_with_more_escapes_keep_their_ids_and_their_exclusions():
    stored, now = "http://h/%5Ba%5D%7C?b%5B%5D=%7B1%7D", normalize("http://h/[a]|?b[]={1}")
    assert stored != now
    assert url_key(stored) == url_key(now)
    assert fits(now, stored)


@pytest.mark.parametrize("content", ["0; /b", "5;URL='/b'x", '0 , url = "/b"', "1.5 /b"])
def test_a_refresh_names_its_target_in_many_ways(content):
    assert urls.refresh_target("http://h/a", content) == "http://h/b"
    assert urls.refresh_target("http://h/a", "30") is None


@given(st.text("ab/", max_size=8), st.text("ab/*", max_size=6))
def test_a_star_stands_for_any_text(url, pattern):
    assert fits(url, pattern) == bool(re.fullmatch(pattern.replace("*", ".*"), url))


def test_an_overlong_reference_stays_out_of_the_cache():
    before = urls._resolve.cache_info()
    assert resolve("http://example.org/", f"data:image/png;base64,{'A' * 100_000}") is None
    assert urls._resolve.cache_info() == before


def test_the_short_cut_for_plain_names_agrees_with_the_standard():
    dice = random.Random(0)
    parts = [
        *"/ / / // . .. a b.html ~x -1 %2e %41 ; ? # @ : \\ http: https: http:// ;sid=1 80 [::1]".split(),
        "\t",
        " ",
    ]
    parts += ["EXAMPLE.org", "/(S(" + "a" * 24 + "))", "ü"]
    for base in ("http://example.org/a/b/", "https://example.org/", "http://example.org", "file:///a/"):
        for _ in range(5000):
            reference = "".join(dice.choices(parts, k=dice.randint(1, 6)))
            assert urls._resolve(base, reference) == urls._parse(base, reference), (base, reference)
