"""Reads a result page without a wrapper, by comparing it with the response to a nonsense query."""

import re
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice

from lxml import etree

from ontology.relations import words_of
from portal_wrapping.service import Values

_MIN_NEW_WORDS = 10
_MIN_NEW_LINKS = 2
_MIN_WORD_RATIO = 2
_COUNT = r"(?<![\w.,-])([0-9]{1,3}(?:[., ][0-9]{3}){1,2}|[0-9]{1,9})(?![0-9])"
_HITS = r"(?:results?|hits?|match(?:es|ing)?|rows|records|items|entries|treffer|ergebnisse|einträge)\b"
_SPAN = r"[0-9] ?(?:-|\N{EN DASH}|to|bis|\.\.) ?[0-9]{1,9}"
_TOTALS = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        rf"{_SPAN} (?:\w+ )?(?:of|von|out of) (?:[^\W\d]+\.? ){{0,3}}{_COUNT}",
        rf"{_COUNT} (?:[^\W\d]+ ){{0,2}}(?:found|gefunden|{_HITS})(?! (?:per|pro|a) )",
        rf"\b(?:found|total|gefunden|insgesamt|{_HITS}:):? (?:about )?{_COUNT}(?! ?- ?[0-9])",
    )
]
_NONE_FOUND = re.compile(
    rf"(?<![\w.,-])(?:no|0|zero|keine?n?) (?:[^\W\d]+ ){{0,3}}(?:found|gefunden|{_HITS})|\b{_HITS}: 0\b"
    r"|\bnothing (?:was )?(?:found|match)|\b(?:returned|found|matched|yielded) (?:nothing|no )"
    r"|\bnichts gefunden|\b(?:did|could|can) ?n.t (?:match|find|return) any|\bdid you mean\b|\bmeinten sie\b",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class _Contents:
    words: frozenset[str]
    anchors: frozenset[str]  # link texts rather than URLs, since many URLs contain the query
    totals: tuple[int, ...]  # the likeliest first
    says_none: bool


def has_results(html: str, empty: str | None, values: Values) -> bool:
    """Whether a page has clearly more content than the `empty` one. The status is 200 for both."""
    page, usual = _contents(html), _contents(empty or "")
    asked = {word for _, value in values for word in words_of(value)}
    new_words, new_links = page.words - usual.words - asked, page.anchors - usual.anchors
    return len(new_words) >= _MIN_NEW_WORDS or len(new_links) >= _MIN_NEW_LINKS


def has_more_than(html: str, other: str, values: Values) -> bool:
    """A stricter `has_results`, which is not fooled by a "nothing found" page with rotating teasers."""
    page, usual = _contents(html).words, _contents(other).words
    return has_results(html, other, values) and len(page - usual) >= _MIN_WORD_RATIO * len(usual - page)


def says_none_found(html: str) -> bool:
    return _contents(html).says_none


def have_same_text(html: str, other: str, values: Values) -> bool:
    """Whether two answers differ only in numbers, and in the `values` that they were asked for."""
    asked = {word for _, value in values for word in words_of(value)}
    differing = (_contents(html).words ^ _contents(other).words) - asked
    return not any(word.isalpha() for word in differing)


def claimed_total(html: str, empty: str | None, least: int) -> int | None:
    """The total that a page claims, often an estimate. It must be at least `least`, the hits seen so far."""
    usual = _contents(empty or "").totals
    return next((total for total in _contents(html).totals if total >= least and total not in usual), None)


@lru_cache(maxsize=16)
def _contents(html: str) -> _Contents:
    tree = etree.fromstring(f"<html>{html}".encode(errors="replace"), etree.HTMLParser(encoding="utf-8"))
    etree.strip_elements(tree, "script", "style", "select", etree.Comment, with_tail=False)
    text = _text(tree)
    counts = (found[1] for pattern in _TOTALS for found in islice(pattern.finditer(text), 5))
    totals = tuple(int(re.sub(r"\D", "", count)) for count in counts)
    anchors = frozenset(map(_text, tree.iterfind(".//a[@href]")))
    return _Contents(frozenset(words_of(text)), anchors, totals, bool(_NONE_FOUND.search(text)))


def _text(element: etree._Element) -> str:
    return " ".join(" ".join(map(str, element.itertext())).split())
