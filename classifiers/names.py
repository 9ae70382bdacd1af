"""Evidence from a page's name: its URL and the anchor texts of links to it."""

import re
from collections.abc import Callable, Collection, Sequence
from urllib.parse import unquote

import numpy as np
from scipy import sparse

from classifiers.features import Floats
from classifiers.tables import Membership, Numbering, mean, peak, smoothed, total
from classifiers.terms import Analyzer, Bag, words

_MAX_WORDS = 12
_LONGEST_PHRASE = 4
_NOVELTY_SCALE = 6
_NUMBER = re.compile(r"\d+")
_EXTENSION = re.compile(r"\.[a-z0-9]{1,5}$")

_Score = Callable[[Sequence[Bag]], Floats]


def own_name(anchor: str, url: str) -> str:
    """The words of a URL's last part, and those that the anchor adds."""
    return " ".join(dict.fromkeys(word for word in words(f"{_split(url)[2]} {anchor}") if not word.isdigit()))


def _split(url: str) -> tuple[str, str, str, str]:
    """A normalized URL's host and folder, its last part without the extension, and its query."""
    address, _, query = url.partition("#")[0].partition("?")
    host, slash, path = address.partition("//")[2].partition("/")
    folder, _, last = unquote(slash + path).rstrip("/").rpartition("/")
    return host, folder, _EXTENSION.sub("", last), query


class Names:
    """The words and phrases that name pages, and the terms of their dictionary definitions.

    A word is scored by its definition and by the relevance of the fetched pages that it names. So
    "Kestrel" is recognised as a bird, and "Peru" as one more country, before either is fetched.
    """

    def __init__(self, analyzer: Analyzer, score: _Score, describe: Callable[[str], str] | None) -> None:
        self._analyzer = analyzer
        self._score = score
        self._describe = describe
        self._tokens = Numbering()  # terms, and folder paths with their numbers masked
        self._entries = Numbering()  # words and phrases that the dictionary has
        self._concepts = Numbering()  # the terms of their definitions
        self._by_token, self._by_word, self._by_phrase, self._by_concept = (Membership() for _ in range(4))
        self._named: dict[int, list[str]] = {}  # the phrases of each page
        self._words: dict[str, tuple[int | None, int | None]] = {}
        self._places: dict[tuple[str, str, str], list[int]] = {}
        self._texts: dict[tuple[int, str], str] = {}
        self._unscored: list[Bag] = []
        self._meanings = score([])

    def add(self, page: int, anchor: str, url: str) -> str:
        """Index the name that one link gives a page. Returns the name as text."""
        if known := self._texts.get((page, anchor)):
            return known
        host, folder, own, query = _split(url)
        if not (named := self._named.setdefault(page, [])):
            named.append("")
            self._by_token.add_all(self._tokens_of_place(host, folder, query), page)
        for name in (words(own)[:_MAX_WORDS], words(anchor)[:_MAX_WORDS]):
            if (phrase := " ".join(name)) not in named:
                named.append(phrase)
                self._add_name(page, name, phrase)
        text = self._texts[page, anchor] = f"{anchor} {own} {folder} {unquote(query)}"
        return text

    def _tokens_of_place(self, host: str, folder: str, query: str) -> list[int]:
        if not (tokens := self._places.get((host, folder, query))):
            shape = _NUMBER.sub("0", f"{host}{folder}/")
            terms = self._analyzer.terms(f"{folder} {query}")[:_MAX_WORDS]
            tokens = self._places[host, folder, query] = [self._tokens[one] for one in (shape, *terms)]
        return tokens

    def _add_name(self, page: int, name: Sequence[str], phrase: str) -> None:
        has_content = False
        for word in name:
            token, entry = self._words.get(word) or self._new_word(word)
            if token is not None:
                has_content = True
                self._by_token.add(token, page)
            if entry is not None:
                self._by_word.add(entry, page)
        if has_content and len(name) <= _LONGEST_PHRASE and (entry := self._entry(phrase)) is not None:
            self._by_phrase.add(entry, page)

    def _new_word(self, word: str) -> tuple[int | None, int | None]:
        """The numbers of its token and its entry. A stop word has neither."""
        term = self._analyzer.term(word)
        numbers = (self._tokens["0" if word.isdigit() else term], self._entry(word)) if term else (None, None)
        self._words[word] = numbers
        return numbers

    def _entry(self, name: str) -> int | None:
        if name not in self._entries:
            if not (self._describe and (definition := self._describe(name))):
                return None
            terms = dict.fromkeys(self._analyzer.terms(definition), 1.0)
            self._unscored.append(terms)
            self._by_concept.add_all(map(self._concepts.__getitem__, terms), self._entries[name])
        return self._entries[name]

    def token_means(self, outcomes: Floats, fetched: Floats) -> Floats:
        """For each page, the smoothed mean outcome of the fetched pages that share its tokens."""
        tokens = self._by_token.matrix(len(self._tokens), len(fetched))
        return mean(tokens.T, smoothed(tokens, outcomes, fetched))

    def named_with(self, terms: Sequence[Collection[str]], pages: int) -> Floats:
        """For each page and each topic's terms, the share of those that its names have."""
        tokens = self._by_token.matrix(len(self._tokens), pages)
        return np.minimum(total(tokens.T, _indicators(self._tokens, terms)), 1)

    def defined_with(self, terms: Sequence[Collection[str]], pages: int) -> Floats:
        """The same for the definitions of its names: a kestrel is a kind of "bird"."""
        entries = len(self._entries)
        concepts = self._by_concept.matrix(len(self._concepts), entries)
        having = total(concepts.T, _indicators(self._concepts, terms))
        by_word, by_phrase = (pairs.matrix(entries, pages) for pairs in (self._by_word, self._by_phrase))
        return mean(by_word.T, having) + mean(by_phrase.T, having)

    def novelty(self, fetched: Floats) -> Floats:
        """Near 1 for a page that shares a token with many pages, none of which has been fetched."""
        tokens = self._by_token.matrix(len(self._tokens), len(fetched))
        untried = (total(tokens, fetched) == 0) * np.tanh((total(tokens, 1 - fetched) - 1) / _NOVELTY_SCALE)
        return np.minimum(peak(tokens.T, untried), 1)

    def evidence(self, residuals: Floats, fetched: Floats) -> dict[str, Floats]:
        """Evidence by kind. `residuals` is each fetched page's relevance minus the mean."""
        if self._unscored:
            self._meanings = np.vstack([self._meanings, self._score(self._unscored)])
            self._unscored = []
        entries, pages = len(self._entries), len(fetched)
        concepts = self._by_concept.matrix(len(self._concepts), entries)
        by_word, by_phrase = (pairs.matrix(entries, pages) for pairs in (self._by_word, self._by_phrase))
        ones = np.ones((entries, 1), np.float32)

        def similar(names: sparse.coo_array) -> Floats:
            share = np.maximum(total(names.T, ones), 1) ** -0.5
            sums, counts = (total(concepts, total(names, values * share)) for values in (residuals, fetched))
            return mean(names.T, mean(concepts.T, sums / (counts + 1.5)))

        return {
            "tokens": self.token_means(residuals, fetched),
            "defined": mean(by_phrase.T, ones),
            "phrase meaning": mean(by_phrase.T, self._meanings),
            "word meaning": peak(by_word.T, self._meanings),
            "similar phrases": similar(by_phrase),
            "similar words": similar(by_word),
        }


def _indicators(numbering: Numbering, terms: Sequence[Collection[str]]) -> Floats:
    """A column for each set of terms, which share the value 1."""
    columns = np.zeros((len(numbering), len(terms)), np.float32)
    for column, own in enumerate(terms):
        columns[[numbering[term] for term in own if term in numbering], column] = 1 / max(len(own), 1)
    return columns
