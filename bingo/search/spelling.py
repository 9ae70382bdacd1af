"""Correcting slips: a word that no document has is replaced by the likeliest one that the directory shows."""

import math
import re
from collections.abc import Iterator
from functools import cache, partial
from string import ascii_lowercase

from rapidfuzz import process
from rapidfuzz.distance import OSA, LCSseq

from bingo.search import syntax
from bingo.search.lexicon import Lexicon
from bingo.search.readings import QueryReader
from bingo.search.synonyms import synonyms_of
from bingo.search.vocabulary import MAX_DOCUMENTS, Vocabulary
from bingo.store.search.fulltext import Phrase, Words
from classifiers.letters import MARKS, is_unspaced, plain, words

MIN_LETTERS = 4
MIN_LETTERS_FOR_TWO_SLIPS = 7
MAX_LETTERS = 30
MAX_LOOK_UPS = 3  # in the whole index, for the words of one search

_WORD = re.compile(rf"(?<![^\W_])(?:[^\W\d_][{MARKS}]*)++(?![^\W_]|\+\+)")
# What makes a correction less likely, as a logarithm of how much commoner its word must be.
_EACH_SLIP, _WRONG_LETTER, _FIRST_LETTER = 6.0, 2.0, 2.0
_MIN_COMMON = 20  # documents
_MIN_PART = 3  # letters, of two words that were run together


class Speller:
    def __init__(self, lexicon: Lexicon) -> None:
        self._lexicon = lexicon
        self._look_ups = 0
        self._correct = cache(self._correction)

    def corrected(self, text: str) -> str:
        """Phrases, prefixes and exclusions stay as they are."""
        return syntax.rewritten(text, partial(_WORD.sub, lambda found: self._correct(found[0]) or found[0]))

    def _correction(self, typed: str) -> str | None:
        word = "".join(words(typed))
        if not MIN_LETTERS <= len(word) <= MAX_LETTERS or any(map(is_unspaced, word)):
            return None
        if self._is_known(word):
            return self._instead_of_a_rare_stem(word)
        form = plain(word)
        near = self._nearest(self._lexicon.vocabulary, form, 1) or self._in_the_index(form)
        is_likely = near is not None and _cost(form, plain(near)) == _EACH_SLIP
        if not is_likely and self._is_a_noun(word):  # "gull" does not mean "full"
            return None
        return near or self._split(form) or self._with_two_slips(form)

    def _with_two_slips(self, form: str) -> str | None:
        is_long = len(form) >= MIN_LETTERS_FOR_TWO_SLIPS
        return self._nearest(self._lexicon.vocabulary, form, 2) if is_long else None

    def _is_known(self, word: str) -> bool:
        """A stop word is known too."""
        readers = (QueryReader(analyzer, language) for language, analyzer in self._lexicon.analyzers.items())
        return any(
            all(self._lexicon.has(clause.phrases[0], reading.language) for clause in reading.clauses)
            for reading in (reader.read([word]) for reader in readers)
        ) or synonyms_of(self._lexicon.project).knows(word)

    def _instead_of_a_rare_stem(self, word: str) -> str | None:
        """A slip may have the stem of some rare word. In a sample, it cannot be told from a rare word."""
        statistics, term = self._lexicon.statistics, self._lexicon.project.analyzer.term(word)
        is_rare = term and statistics.frequency((Phrase((term,)),), "") == 1
        if not is_rare or statistics.total > MAX_DOCUMENTS or self._lexicon.is_sampled:
            return None
        known = self._lexicon.vocabulary
        near = None if plain(word) in known.spellings else self._nearest(known, plain(word), 1)
        return near if near and known.counts[near] >= _MIN_COMMON and not self._is_a_noun(word) else None

    def _is_a_noun(self, word: str) -> bool:
        wordnet = self._lexicon.project.wordnet
        return bool(wordnet and wordnet.describe(word))

    def _nearest(self, known: Vocabulary, form: str, slips: int) -> str | None:
        near = process.extract(form, known.forms, scorer=OSA.distance, score_cutoff=slips, limit=None)
        costs = {
            word: _cost(form, other) - math.log(known.counts[word])
            for other, *_ in near
            if len(other) >= MIN_LETTERS - 1 and other.isalpha()
            for word in known.spellings[other]
        }
        return next(known.shown(self._lexicon.db, sorted(costs, key=lambda word: (costs[word], word))), None)

    def _in_the_index(self, form: str) -> str | None:
        """A word too rare for the vocabulary's sample is sought among all that are one slip away."""
        if self._look_ups >= MAX_LOOK_UPS or not (form.isascii() and self._lexicon.is_sampled):
            return None
        self._look_ups += 1
        statistics, wanted = self._lexicon.statistics, []
        for language, analyzer in self._lexicon.analyzers.items():
            phrases = (Phrase((term,)) for term in sorted(set(map(analyzer.term, _slips(form)))) if term)
            if rare := tuple(each for each in phrases if statistics.frequency((each,), language) <= 1):
                wanted.append(Words([rare], language=language))
        return self._nearest(self._lexicon.vocabulary_with(wanted), form, 1)

    def _split(self, form: str) -> str | None:
        known = self._lexicon.vocabulary
        pairs = ((form[:at], form[at:]) for at in range(_MIN_PART, len(form) - _MIN_PART + 1))
        counts = {pair: min(known.counts.get(part, 0) for part in pair) for pair in pairs}
        best = max(counts, key=counts.__getitem__, default=None)
        if best and counts[best] and len(list(known.shown(self._lexicon.db, best))) == len(best):
            terms = tuple(self._lexicon.project.analyzer.terms(" ".join(best)))
            return " ".join(best) if len(terms) > 1 and self._lexicon.has(Phrase(terms), "") else None
        return None


def _cost(typed: str, meant: str) -> float:
    """A letter can be left out or swapped in one way, and mistyped in many."""
    has_wrong_letter = LCSseq.similarity(typed, meant) < len(typed) and set(typed) != set(meant)
    slips = OSA.distance(typed, meant)
    return _EACH_SLIP * slips + _WRONG_LETTER * has_wrong_letter + _FIRST_LETTER * (typed[0] != meant[0])


def _slips(word: str) -> Iterator[str]:
    for at in range(len(word) + 1):
        before, after = word[:at], word[at:]
        yield before + after[1:]
        yield before + after[1:2] + after[:1] + after[2:]
        yield from (before + letter + rest for letter in ascii_lowercase for rest in (after, after[1:]))
