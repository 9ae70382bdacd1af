"""The further forms in which a document may have what a search asks for."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice, product

from bingo.search import syntax
from bingo.search.lexicon import Lexicon
from bingo.search.readings import Clause, Reading
from bingo.search.synonyms import MAX_SYNONYMS, synonyms_of
from bingo.store.search.fulltext import Alternatives, Phrase
from classifiers.letters import plain, words
from classifiers.terms import Analyzer
from ontology import RelationKind

MAX_FORMS = 16
MAX_NAME_WORDS = 4  # of a name with synonyms


@dataclass(frozen=True)
class Expander:
    lexicon: Lexicon
    analyzer: Analyzer
    is_strict: bool  # a search for all words gets no synonyms

    def expanded(self, reading: Reading, typed: Sequence[str]) -> Reading:
        texts = [list(map(self._with_forms, text)) for text in reading.texts]
        if len(typed) == 1 and (homograph := self._homograph(typed[0], is_alone=not texts)):
            texts = [[*(clause for text in texts for clause in text), homograph]]
        if not self.is_strict:
            texts = [self._with_synonyms(text, reading.language) for text in texts]
        return replace(reading, texts=texts)

    def _with_forms(self, clause: Clause) -> Clause:
        parts = (part for group in syntax.groups(clause.typed) for part in group)
        texts = (form for part in parts for form in self._forms(part))
        return replace(clause, phrases=tuple(dict.fromkeys(clause.phrases + self._phrases(texts))))

    def _forms(self, part: syntax.Part) -> Iterable[str]:
        if part.is_prefix and len(found := words(part.text)) == 1:
            return self._with_shorter_stems(found[0])
        return self._accented(words(part.text)) if part.is_quoted and self.analyzer.language != "en" else ()

    def _with_shorter_stems(self, prefix: str) -> Iterator[str]:
        """The index has stems, and "configura*" is longer than that of "configuration"."""
        stems = {
            self.analyzer.term(word): word for word in [prefix, *self.lexicon.vocabulary.beginning(prefix)]
        }
        return islice((word for stem, word in stems.items() if not stem.startswith(plain(prefix))), MAX_FORMS)

    def _accented(self, typed: Sequence[str]) -> Iterator[str]:
        """An accent in a word's ending can change its stem."""
        spellings = self.lexicon.vocabulary.spellings
        choices = (
            {self.analyzer.term(each): each for each in [word, *spellings.get(word, ())]} for word in typed
        )
        return map(" ".join, islice(product(*(each.values() for each in choices)), MAX_FORMS))

    def _homograph(self, text: str, *, is_alone: bool) -> Clause | None:
        """A stop word at the end is none: French "mais" there means "maïs"."""
        groups = syntax.groups(text)
        if self.analyzer.language == "en" or not groups or (self.is_strict and not is_alone):
            return None
        last = groups[-1][0]
        word = last.text.lower()
        if last.is_excluded or not word.isalpha() or self.analyzer.term(word):
            return None
        phrases = self._phrases(self.lexicon.vocabulary.spellings.get(word, ()))
        return Clause(word, phrases, self.is_strict) if phrases else None

    def _with_synonyms(self, text: Sequence[Clause], language: str) -> list[Clause]:
        """The synonym of several words in a row stands for each of them."""
        known, names = synonyms_of(self.lexicon.project), [list[str]() for _ in text]
        for start, size in product(range(len(text)), range(1, MAX_NAME_WORDS + 1)):
            row = text[start : start + size]
            if len(row) == size and not any(clause.is_strict or "*" in clause.typed for clause in row):
                found = known.of(" ".join(clause.typed for clause in row))
                for own in names[start : start + size]:
                    own += found
        return [
            replace(clause, synonyms=self._phrases(own or self._in_place_of(clause, text, language)))
            for clause, own in zip(text, names, strict=True)
        ]

    def _in_place_of(self, clause: Clause, text: Sequence[Clause], language: str) -> list[str]:
        """WordNet has too many senses to widen every word. It only helps with one that no document has."""
        if (
            language
            or clause.is_strict
            or not clause.typed.isalpha()
            or self.lexicon.has_anywhere(clause.phrases[0])
        ):
            return []
        wordnet = self.lexicon.project.wordnet
        if not (wordnet and wordnet.describe(clause.typed)):
            return []
        related = wordnet.relations(clause.typed, [each.typed for each in text])
        return [each.other for each in related if each.kind is RelationKind.SYNONYM][:MAX_SYNONYMS]

    def _phrases(self, texts: Iterable[str]) -> Alternatives:
        return tuple(
            dict.fromkeys(Phrase(tuple(terms)) for terms in map(self.analyzer.terms, texts) if terms)
        )
