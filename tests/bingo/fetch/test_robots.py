"""robots.txt, by RFC 9309."""

import json
import lzma
import os
import time
from pathlib import Path

import pytest

from bingo.fetch.robots import MAX_BYTES, Rules
from bingo.model.urls import normalize
from tests.bingo.crawl.birds import crawl, fate, page
from tests.commands import bingo
from tests.servers import Answer, redirect


def test_the_cases_of_the_specification():
    if not (folder := os.environ.get("BINGO_TEST_DATA")):
        pytest.skip("BINGO_TEST_DATA is not set")
    with lzma.open(Path(folder, "robots.jsonl.xz"), "rt", encoding="utf-8") as file:
        cases = list(map(json.loads, file))
    differing = [
        (case["robots"].split()[-1], case["url"].removeprefix("http://foo.bar"))
        for case in cases
        if Rules(case["robots"].encode(), case["agent"]).allow(normalize(case["url"])) != case["allowed"]
    ]
    # These cases compare bytes as given. By 2.2.2, a URL is percent-encoded before it is compared, and
    # unreserved characters are decoded, so each of these rules does match its path.
    assert differing == [
        ("/foo/bar/ツ", "/foo/bar/ツ"),
        ("/foo/bar/%E3%83%84", "/foo/bar/ツ"),
        ("/foo/bar/%62%61%7A", "/foo/bar/baz"),
    ]


def test_a_rule_that_the_size_limit_cuts_is_not_read_as_a_shorter_one():
    start = b"User-agent: *\nDisallow: /\n#"
    rules = Rules(start.ljust(MAX_BYTES - len(b"\nAllow: /"), b"#") + b"\nAllow: /public\n")
    assert not rules.allow("http://example.org/private")


@pytest.mark.parametrize(("name", "is_ours"), [("Bingo/1.0", True), ("bing", False), ("bingo-bot", False)])
def test_a_group_is_ours_only_by_the_whole_name(name, is_ours):
    rules = Rules(f"User-agent: {name}\nAllow: /\n\nUser-agent: *\nDisallow: /".encode())
    assert rules.allow("http://example.org/") == is_ours


def test_what_each_kind_of_answer_means(serve, tmp_path):
    def hang_up(_):
        raise OSError

    answers = {
        "allowed": [Answer("Disallow: /", 403), Answer(status=410), redirect("/robots.txt")],
        "postponed": [Answer(status=500), Answer(status=429), hang_up],
        "refused": [redirect("/rules")],
    }
    pages = {"/rules": "User-agent: BINGO\nDisallow: /", "/": page()}
    sites = {kind: [serve({"/robots.txt": one, **pages}) for one in some] for kind, some in answers.items()}
    others = [site for some in sites.values() for site in some]
    crawl(tmp_path, [serve({"/": page(*(site.url("/") for site in others))}), *others])
    for kind, some in sites.items():
        assert ["/" in site.requested for site in some] == [kind == "allowed"] * len(some)
    assert fate(tmp_path, sites["postponed"][0].url("/")).startswith("postponed")


def test_the_rules_are_read_again_when_they_are_old(serve, tmp_path):
    def first(_):
        site.pages["/robots.txt"] = "User-agent: *\nDisallow: /closed"
        time.sleep(0.6)
        return page("/closed", "/open")

    site = serve({"/robots.txt": "", "/": first, "*": page()})
    crawl(tmp_path, [site], variables={"patched": {"bingo.fetch.robots.KEPT_SECONDS": 0.5}})
    assert site.requested == ["/", "/open"]


def test_a_crawl_delay_past_the_limit_puts_the_host_off_beyond_the_run(serve, tmp_path):
    slow = serve({"/robots.txt": "User-agent: *\nCrawl-delay: 3600", "*": page()})
    site = serve({"/": page(*map(slow.url, ("/a", "/b", "/c")), "/1", "/2"), "*": page()})
    crawl(tmp_path, [site, slow])
    assert f"{slow.host} waits: its host asked for a long pause" in bingo(tmp_path, "crawl").stderr
    assert (len(slow.requested), len(site.requested)) == (1, 3)
