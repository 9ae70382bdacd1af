"""The search syntax: words, "phrases", and a leading minus to exclude either. It has no other operators."""

import math
import re
from collections.abc import Iterator, Mapping, Sequence
from functools import cache

from bingo.search.query import QueryError
from bingo.search.snippets import Matcher
from bingo.store.search.fulltext import Phrase, Words
from classifiers.letters import is_unspaced, runs
from classifiers.letters import words as split_words
from classifiers.terms import SHORTEST_PART, Analyzer

MAX_CHARACTERS = 1000
MAX_TERMS = 32

_GRAMS_A_WORD = 6
_QUOTES = '"\u201c\u201d\u201e\u00ab\u00bb'  # phones and word processors put in the typographic ones
_MINUS = "-\u2013\u2212"
_PART = re.compile(rf"((?<!\S)[{_MINUS}])?(?:[{_QUOTES}]([^{_QUOTES}]*)[{_QUOTES}]?|([^\s{_QUOTES}]+))")


def parse(texts: Sequence[str], analyzer: Analyzer) -> Words:
    """Combine all texts into one search. An unclosed phrase ends with its text."""
    return readings(texts, {"": analyzer})[0]


def readings(texts: Sequence[str], analyzers: Mapping[str, Analyzer]) -> list[Words]:
    """The search as it reads in each language of the index, since its own is not known."""
    if (length := sum(map(len, texts))) > MAX_CHARACTERS:
        raise QueryError(
            "The search has {count} characters, and the limit is {limit}.",
            count=length,
            limit=MAX_CHARACTERS,
        )
    found = [_read(texts, analyzer, language) for language, analyzer in analyzers.items()]
    if (count := min(size([*words.all_of, *words.none_of]) for words in found)) > MAX_TERMS:
        raise QueryError(
            "The search has {count} different words, and the limit is {limit}.", count=count, limit=MAX_TERMS
        )
    return found


def _read(texts: Sequence[str], analyzer: Analyzer, language: str) -> Words:
    parts = dict.fromkeys(part for text in texts for part in _parts(text, analyzer))
    return Words(
        all_of=[phrase for phrase, excluded in parts if not excluded],
        none_of=[phrase for phrase, excluded in parts if excluded],
        language=language,
    )


def size(phrases: Sequence[Phrase]) -> int:
    """About how many words they have."""
    terms = [term for phrase in phrases for term in phrase.terms]
    grams = sum(map(is_unspaced, terms))
    return len(terms) - grams + math.ceil(grams / _GRAMS_A_WORD)


def plain_words(text: str) -> str:
    """The plain words of a search, without syntax and exclusions, since a portal has a syntax of its own."""
    return " ".join(quoted or word for minus, quoted, word in _PART.findall(text) if not minus).strip()


def excludes(words: Words, text: str, analyzer: Analyzer) -> bool:
    """Whether a text outside the index contains a word or phrase that the search excludes."""
    terms = f" {' '.join(analyzer.terms(text))} " if words.none_of else ""
    return any((p.terms[0] if p.as_prefix else f" {' '.join(p.terms)} ") in terms for p in words.none_of)


def matcher(words: Words, analyzer: Analyzer) -> Matcher:
    phrases = [*words.all_of, *words.any_of]
    whole = {term for phrase in phrases for term in phrase.terms if not is_unspaced(term)}
    parts = [phrase.terms[0] for phrase in phrases if phrase.as_prefix]
    initials = {term[0] for term in whole}
    by_initial = analyzer.language == "en"  # stemming is slow, and in English never changes the first letter

    @cache
    def term_of(word: str) -> str | None:
        if by_initial and word.isascii() and word.isalnum() and word[0].lower() not in initials:
            return None
        for term in (*analyzer.terms(word), *analyzer.plain_terms(word)):
            if found := term if term in whole else next((part for part in parts if part in term), None):
                return found
        return None

    unspaced = {run for phrase in phrases for run in runs(phrase.terms)}
    return Matcher(term_of, len(whole) + len(unspaced), sorted(unspaced, key=len, reverse=True))


def _parts(text: str, analyzer: Analyzer) -> Iterator[tuple[Phrase, bool]]:
    """Each phrase, and whether it is excluded. "e-mail" asks for two words, and "-e-mail" excludes one."""
    for minus, quoted, word in _PART.findall(text):
        terms = analyzer.terms(quoted or word)
        if terms and (quoted or (minus and len(terms) > 1)):
            yield Phrase(tuple(terms)), bool(minus)
            continue
        for own in filter(None, map(analyzer.terms_of_word, split_words(word))):
            as_prefix = analyzer.has_compounds and len(own[0]) >= SHORTEST_PART
            yield Phrase(tuple(own), as_prefix and len(own) == 1), bool(minus)
