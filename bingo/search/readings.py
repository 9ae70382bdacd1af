"""A search's words as they read in each language of the index, since their own language is not known."""

import math
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain

from bingo.search import syntax
from bingo.search.query import QueryError
from bingo.search.syntax import Part
from bingo.store.search import index
from bingo.store.search.fulltext import Alternatives, Phrase, Words
from classifiers import identifiers
from classifiers.letters import is_unspaced, plain
from classifiers.letters import words as split_words
from classifiers.terms import SHORTEST_PART, Analyzer

MAX_CHARACTERS = 1000
MAX_TERMS = 32

_GRAMS_A_WORD = 6
_DOTTED_NUMBER = re.compile(r"\W*([0-9]+(?:\.[0-9]+)+)[.,;:?!)]*")


@dataclass(frozen=True)
class Clause:
    """One thing that a search asks for: a word, a phrase, or any of several."""

    typed: str
    phrases: Alternatives
    is_strict: bool = True  # otherwise a hit may lack it
    weight: float = 1.0
    synonyms: Alternatives = ()  # these count less

    @property
    def alternatives(self) -> Alternatives:
        return self.phrases + self.synonyms


@dataclass(frozen=True)
class Reading:
    language: str  # as the index writes it
    texts: Sequence[Sequence[Clause]]  # a hit has something of each
    excluded: Sequence[Phrase] = ()

    @property
    def clauses(self) -> list[Clause]:
        return list({clause.phrases: clause for clause in chain(*self.texts)}.values())

    @property
    def size(self) -> int:
        """About how many words it asks for."""
        return _size([clause.phrases[0] for clause in self.clauses])

    def words(self, *more: Alternatives) -> Words:
        """What every hit has, and `more`. That is nothing for a single text without a strict clause."""
        strict = [clause.alternatives for clause in chain(*self.texts) if clause.is_strict]
        loose = [text for text in self.texts if not any(clause.is_strict for clause in text)]
        some = [any_of(text) for text in loose] if len(self.texts) > 1 else []
        return Words(list(dict.fromkeys([*strict, *some, *more])), self.excluded, self.language)

    def excludes(self, text: str, analyzer: Analyzer) -> bool:
        """Whether a text outside the index has a word or phrase that the search excludes."""
        terms = analyzer.terms(identifiers.with_signs_spelled(text)) if self.excluded else []
        return not Words([], self.excluded).admit(
            index.spelled(terms + [tail for t in terms for tail in analyzer.tails(t)])
        )


def any_of(clauses: Sequence[Clause]) -> Alternatives:
    return tuple(dict.fromkeys(phrase for clause in clauses for phrase in clause.alternatives))


@dataclass(frozen=True)
class QueryReader:
    analyzer: Analyzer
    language: str = ""  # as the index writes it
    is_strict: bool = True  # whether a hit needs all words
    has_identifier: Callable[[Phrase], bool] = lambda _: (
        False
    )  # one that the index lacks is read as its parts

    def read(self, texts: Sequence[str]) -> Reading:
        check_length(texts)
        parsed = list(map(syntax.groups, texts))
        clauses = (
            [c for group in text if not group[0].is_excluded for c in self._clauses(group)] for text in parsed
        )
        excluded = (self._whole(part) for part, *_ in chain(*parsed) if part.is_excluded)
        return Reading(
            self.language, list(filter(None, clauses)), list(dict.fromkeys(filter(None, excluded)))
        )

    def _clauses(self, group: Sequence[Part]) -> Iterator[Clause]:
        if len(group) == 1 and not group[0].is_quoted:
            yield from (Clause(typed, (phrase,), self.is_strict) for typed, phrase in self._words(group[0]))
        elif phrases := tuple(dict.fromkeys(filter(None, map(self._whole, group)))):
            typed = " OR ".join(f'"{part.text}"' if part.is_quoted else part.text for part in group)
            yield Clause(typed, phrases, self.is_strict or any(part.is_quoted for part in group))

    def _whole(self, part: Part) -> Phrase | None:
        """A part as one phrase: "-e-mail" excludes a word, and not each of two."""
        if not part.is_quoted and len(words := list(self._words(part))) == 1:
            return words[0][1]
        terms = self.analyzer.terms(identifiers.with_signs_spelled(part.text))
        return Phrase(tuple(terms)) if terms else None

    def _words(self, part: Part) -> Iterator[tuple[str, Phrase]]:
        """Each word with its phrase. "e-mail" has two."""
        text = part.text
        if not self.is_strict and (number := _DOTTED_NUMBER.fullmatch(text)):
            yield number[1], Phrase(tuple(number[1].split(".")))
            return
        while found := identifiers.IDENTIFIER.search(text):
            before, text = text[: found.start()], text[found.end() :]
            is_prefix = part.is_prefix and text.lstrip(".").startswith("*")
            yield from self._plain_words(before, is_prefix=False)
            if self.has_identifier(phrase := Phrase((identifiers.term(found[0]),), is_prefix)):
                yield found[0] + "*" * is_prefix, phrase
            else:
                yield from self._plain_words(found[0], is_prefix=is_prefix)
        yield from self._plain_words(text, is_prefix=part.is_prefix)

    def _plain_words(self, text: str, *, is_prefix: bool) -> Iterator[tuple[str, Phrase]]:
        words = split_words(identifiers.with_signs_spelled(text))
        for number, word in enumerate(words, 1):
            terms = self.analyzer.terms_of_word(word)
            if is_unspaced(word):
                yield from self._in_unspaced(word, terms)
            elif is_prefix and number == len(words):
                yield f"{word}*", Phrase((plain(word),), as_prefix=True)
            elif terms:
                in_compounds = (
                    self.analyzer.has_compounds and len(terms) == 1 and len(terms[0]) >= SHORTEST_PART
                )
                yield identifiers.written(word), Phrase(tuple(terms), in_compounds)

    def _in_unspaced(self, run: str, grams: Sequence[str]) -> list[tuple[str, Phrase]]:
        """Where the words of a run end is not known, so each pair of characters stands for one."""
        pairs = [] if self.is_strict else grams[1::2]
        return [(pair, Phrase((pair,))) for pair in pairs] or [(run, Phrase(tuple(grams)))]


def check_length(texts: Sequence[str]) -> None:
    if (length := sum(map(len, texts))) > MAX_CHARACTERS:
        raise QueryError(
            "The search has {count} characters, and the limit is {limit}.", count=length, limit=MAX_CHARACTERS
        )


def read(texts: Sequence[str], readers: Sequence[QueryReader]) -> list[Reading]:
    """The first reader is that of the project's language."""
    readings = [reader.read(texts) for reader in readers]
    sizes = (_size([*any_of(each.clauses), *each.excluded]) for each in readings)
    if (count := min(sizes)) > MAX_TERMS:
        raise QueryError(
            "The search has {count} different words, and the limit is {limit}.", count=count, limit=MAX_TERMS
        )
    return readings if len(readers) == 1 else _without_function_words(texts, readings, readers)


def _without_function_words(
    texts: Sequence[str], readings: Sequence[Reading], readers: Sequence[QueryReader]
) -> list[Reading]:
    """Stop words give away the language of a question, and then tell nothing in the others either."""
    typed = set(split_words(" ".join(texts)))
    stopped = [{word for word in typed if not reader.analyzer.terms_of_word(word)} for reader in readers]
    own = max(stopped, key=len)
    if own == typed or not (len(own) > 1 or own is stopped[0]):
        return list(readings)

    def telling(text: Sequence[Clause]) -> list[Clause]:
        return [clause for clause in text if clause.is_strict or clause.typed not in own]

    return [replace(each, texts=list(filter(None, map(telling, each.texts)))) for each in readings]


def _size(phrases: Sequence[Phrase]) -> int:
    terms = [term for phrase in phrases for term in phrase.terms]
    grams = sum(map(is_unspaced, terms))
    return len(terms) - grams + math.ceil(grams / _GRAMS_A_WORD)
