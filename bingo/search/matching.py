"""Finding a search's words in a text as it is written."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import chain
from unicodedata import normalize

from bingo.search.readings import Reading, any_of
from bingo.search.statistics import TermStatistics
from bingo.store.search.fulltext import Phrase
from classifiers import identifiers
from classifiers.letters import MARKS, RUN, is_unspaced, plain, runs
from classifiers.terms import Analyzer

_WORD = rf"[\w\u00ad\u200d{MARKS}]+(?:\+\+|#(?<=\b\w#))?"
_FOLDED = bytes(ord(plain(chr(code).lower())[:1]) for code in range(256))

Match = tuple[int, int, str]  # start, end and search term


@dataclass(frozen=True)
class Matcher:
    term_of: Callable[[str], str | None]  # the search term that a word matches, if any
    weights: Mapping[str, float]  # of each search term
    runs: Sequence[str] = ()  # those in scripts without spaces, which match inside a word
    dotted: Sequence[str] = ()  # patterns of identifiers, which may span several words
    beginnings: Sequence[str] = ()  # if given, nearly all words that match begin with one of these

    @cached_property
    def _words(self) -> re.Pattern[str]:
        return re.compile("|".join([*self.dotted, _WORD]))

    def matches(self, text: str) -> Iterator[Match]:
        for word in self._words.finditer(text):
            if not word[0].isascii() and RUN.search(word[0]):
                yield from self._in_unspaced(word[0], word.start())
            elif term := self.term_of(word[0]):
                yield *word.span(), term

    def skim(self, text: str) -> Iterator[Match]:
        """For a long text: quicker where the beginnings are known, but may miss a word with rare letters."""
        folded = text.encode("latin-1", "replace").translate(_FOLDED)
        starts = {m.start() for one in self.beginnings for m in re.finditer(re.escape(one.encode()), folded)}
        words = (self._words.match(text, at) for at in sorted(starts) if not folded[at - 1 : at].isalnum())
        found = ((*word.span(), term) for word in words if word and (term := self.term_of(word[0])))
        return chain([first], found) if (first := next(found, None)) else self.matches(text)

    def _in_unspaced(self, word: str, start: int) -> Iterator[Match]:
        for part in filter(None, RUN.split(word)):
            if is_unspaced(part):
                yield from self._in_run(part, start)
            elif term := self.term_of(part):
                yield start, start + len(part), term
            start += len(part)

    def _in_run(self, run: str, start: int) -> Iterator[Match]:
        if not any(sought in normalize("NFKC", run) for sought in self.runs):
            return
        normal = [normalize("NFKC", character) for character in run]  # one may become two
        positions = [at for at, each in enumerate(normal, start) for _ in each]
        for found in re.finditer(f"(?=({'|'.join(self.runs)}))", "".join(normal)):
            yield positions[found.start()], positions[found.end(1) - 1] + 1, found[1]


def matcher_of(reading: Reading, analyzer: Analyzer, known: TermStatistics | None = None) -> Matcher:
    """Without statistics, all terms weigh the same."""
    phrases = any_of(reading.clauses)
    whole = {term for phrase in phrases for term in phrase.terms if not is_unspaced(term)}
    prefixes = [phrase.terms[0] for phrase in phrases if phrase.as_prefix]
    initials = {term[0] for term in whole}
    by_initial = analyzer.language == "en"  # stemming is slow, and in English never changes the first letter
    has_prefix = str.__contains__ if analyzer.has_compounds else str.startswith

    @cache
    def term_of(word: str) -> str | None:
        if by_initial and word.isascii() and word.isalnum() and word[0].lower() not in initials:
            return None
        own = analyzer.terms(identifiers.with_signs_spelled(word))
        for term in (*identifiers.terms(word), *own, *analyzer.plain_terms(word)):
            if found := term if term in whole else next((p for p in prefixes if has_prefix(term, p)), None):
                return found
        return None

    def weight(term: str) -> float:
        phrase = Phrase((term,), term in prefixes)
        return known.idf(known.frequency((phrase,), reading.language)) if known else 1.0

    unspaced = sorted(
        {run for phrase in phrases for run in runs(phrase.terms)}, key=lambda run: (-len(run), run)
    )
    names = sorted((name for name in map(identifiers.written, whole) if "." in name), key=len, reverse=True)
    dotted = [rf"(?i:{re.escape(name)})\w*" for name in names]
    is_skimmable = by_initial and not unspaced and all(map(str.isascii, whole))
    beginnings = (
        [identifiers.written(term)[: max(len(term) - 2, 2)] for term in whole] if is_skimmable else []
    )
    return Matcher(
        term_of, {term: weight(term) for term in (*whole, *unspaced)}, unspaced, dotted, beginnings
    )
