"""A topic with examples in two languages files pages in both, and none for its language alone."""

import random

import pytest

from tests.bingo.crawl.birds import crawl, exported
from tests.commands import bingo, rows
from tests.texts import foreign_prose
from tests.webs import html, prose


def site_in_three_languages():
    dice, pages = random.Random(0), {}
    for language in ("en", "fr", "de"):
        for subject in ("birds", "town", "bread"):
            for number in range(12):
                text = prose(dice, subject) if language == "en" else foreign_prose(dice, language, subject)
                pages[f"/{language}/{subject}/{number}"] = text
    return {path: html("", text, [(to, "") for to in pages]) for path, text in pages.items()}


@pytest.mark.parametrize(("english", "french"), [(8, 1), (8, 2), (2, 8)])
def test_pages_are_filed_in_the_languages_of_the_examples(serve, tmp_path, english, french):
    site = serve(site_in_three_languages())
    examples = [
        f"/{code}/birds/{n}" for code, count in (("en", english), ("fr", french)) for n in range(count)
    ]
    said = crawl(tmp_path, [site], examples).stderr
    assert ("is the only one in French" in said) == (french == 1)
    filed = exported(tmp_path, site)
    assert {path.rpartition("/")[0] for path in filed} == {"/en/birds", "/fr/birds"}
    for code in ("en", "fr"):
        assert sum(row["language"] == code for row in filed.values()) >= 10

    assert "Its language is German" in bingo(tmp_path, "why", site.url("/de/birds/0")).stdout
    assert "language" not in rows(tmp_path, "why", site.url("/fr/town/0"), "--json")[0]["filing"]["reason"]
