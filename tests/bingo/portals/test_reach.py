"""Portals whose pagers or query languages stand in the way."""

from html import escape
from urllib.parse import urlencode

from tests.bingo.portals.archive import Archive, held, shown


def test_a_pager_that_turns_another_list_is_given_up(harvests_of):
    def with_news(query):
        news = escape(urlencode(query | {"news_page": int(query.get("news_page", 1)) + 1}))
        return f'<div class="news"><a href="?{news}">Next</a></div>{results(query)}'

    archive = Archive()
    results, archive.results = archive.results, with_news
    assert shown(harvests_of(archive).run(), "title") == held(archive, "title")
    assert sum("news_page" in target for target in archive.asked) == 1


def test_a_search_that_the_session_keeps_is_sent_again_before_its_next_page(harvests_of):
    def from_session(query):
        if "page" not in query:
            kept.clear()
            kept.update(query)
        return results(kept | query).replace(f"q={kept.get('q', '')}&amp;", "")

    archive, kept = Archive(size=64), {}
    hits, archive.hits = (
        archive.hits,
        lambda words: hits(words) if words in ("chart", "survey", "plan", "atlas", "of", "a") else [],
    )
    results, archive.results = archive.results, from_session
    harvests = harvests_of(archive)
    assert shown(harvests.run(), "title") == held(archive, "title")


def test_prefixes_reach_what_no_common_word_does(harvests_of):
    def by_whole_words(typed):
        words = {n: one["title"].lower().split()[-1] for n, one in archive.maps.items()} | {0: "new"}
        found = [
            n for n, word in words.items() if word == typed or (typed[1:] == "*" and word[0] == typed[0])
        ]
        return [0, 1, 2, 3] if typed == "new" else found

    archive = Archive(size=64)
    archive.hits = by_whole_words
    for number, one in archive.maps.items():
        one["title"] = (
            f"{number} {'abc'[number % 3]}{'xyz'[number % 2]}{chr(97 + number // 8)}{chr(97 + number % 8)}ney"
        )
    assert shown(harvests_of(archive).run(), "title") == held(archive, "title")
    assert sum("+OR+" in target for target in archive.asked) == 1
