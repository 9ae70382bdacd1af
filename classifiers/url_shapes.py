"""Evidence from the form of a link, whatever its host and words: pages of one kind are linked alike."""

import re
from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from classifiers.features import Floats
from classifiers.tables import Membership, Numbering, mean, peak, smoothed, total

_LETTER = r"[^\W\d]|%[0-9A-Fa-f]{2}"
_WORDS = re.compile(rf"(?:{_LETTER})(?:{_LETTER}|[-(),'+])*")
_NUMBERS = re.compile(r"\d+")
_INDEX = re.compile(r"(?<=/)(?:index|home|default)\.\w+$")
_MAX_ANCHOR_WORDS = 4
_MAX_LEVELS = 2  # of difference in depth that count


def url_shape(url: str) -> str:
    """That of https://example.org/~ann/cs101/notes.html is ~a/a0/a.a."""
    return _NUMBERS.sub("0", _WORDS.sub("a", _INDEX.sub("", url).split("/", 3)[-1]))


@lru_cache(10_000)
def anchor_shape(anchor: str) -> tuple[str, ...]:
    """Tells a person's name from "CS 101" and from "more"."""
    return tuple(map(_word_shape, anchor.split(maxsplit=_MAX_ANCHOR_WORDS)))


def _word_shape(word: str) -> str:
    return "0" if word[0].isdigit() else "AA" if word.isupper() else "Aa" if word[0].isupper() else "a"


class Shapes:
    def __init__(self) -> None:
        self._shapes, self._lists, self._folders = Numbering(), Numbering(), Numbering()
        self._by_url, self._by_anchor, self._by_list = Membership(), Membership(), Membership()
        self._contents, self._front_pages = Membership(), Membership()  # of folders
        self._url_shapes: dict[int, str] = {}
        self._depths: dict[int, int] = {}

    def add_page(self, page: int, url: str, anchor: str) -> None:
        """Only its first anchor counts."""
        if page in self._url_shapes:
            return
        shape = self._url_shapes[page] = url_shape(url)
        self._by_url.add_all([self._shapes[shape], self._shapes["end", *shape.split("/")[-2:]]], page)
        self._by_anchor.add(self._shapes["anchor", anchor_shape(anchor)], page)
        folder, _, name = _INDEX.sub("", url).rpartition("/")
        self._depths[page] = folder.count("/") + bool(name)
        (self._contents if name else self._front_pages).add(self._folders[folder], page)

    def add_links(self, sources: Sequence[int], targets: Sequence[int]) -> None:
        """One page's links to URLs of one shape count as a list."""
        lists = zip(sources, map(self._url_shapes.__getitem__, targets), strict=True)
        self._by_list.extend(map(self._lists.__getitem__, lists), targets)

    def evidence(self, relevance: Floats, residuals: Floats, fetched: Floats) -> dict[str, Floats]:
        pages = len(fetched)
        urls, anchors = (each.matrix(len(self._shapes), pages) for each in (self._by_url, self._by_anchor))
        contents, fronts = (
            each.matrix(len(self._folders), pages) for each in (self._contents, self._front_pages)
        )
        lists = self._by_list.matrix(len(self._lists), pages)
        deeper = self._levels_below_topic(relevance)
        return {
            "url shape": mean(urls.T, smoothed(urls, residuals, fetched)),
            "anchor shape": mean(anchors.T, smoothed(anchors, residuals, fetched)),
            "list": peak(lists.T, smoothed(lists, relevance, fetched)),
            "part of a relevant page": total(contents.T, total(fronts, relevance)),
            "deeper": np.maximum(deeper, 0),
            "higher": np.maximum(-deeper, 0),
        }

    def _levels_below_topic(self, relevance: Floats) -> Floats:
        """From -1 to 1. A list lies higher in a site's folders than its items, and their parts lie deeper."""
        depths = np.zeros((len(relevance), 1), np.float32)
        depths[list(self._depths), 0] = list(self._depths.values())
        known = relevance * (depths > 0)
        typical = (depths * known).sum(axis=0) / np.maximum(known.sum(axis=0), 1e-6)
        return np.asarray(np.clip((depths - typical) / _MAX_LEVELS, -1, 1))
