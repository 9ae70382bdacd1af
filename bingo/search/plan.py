"""Validating a query, and translating it for the store."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from bingo.project import Project
from bingo.search import field_syntax, fields, filtering, ranking, readings, syntax
from bingo.search.expansion import Expander
from bingo.search.lexicon import Lexicon, analyzer_of, indexed_language
from bingo.search.query import Query, QueryError
from bingo.search.readings import Clause, QueryReader, Reading
from bingo.search.spelling import Speller
from bingo.store import Db
from bingo.store.search.details import Document
from bingo.store.search.fields import FieldOrder
from bingo.store.search.filters import Filters
from bingo.store.search.fulltext import Phrase
from bingo.store.search.signals import SignalMix

MAX_SHORT = 4  # words

_COMPARED_CHARACTERS = 60_000


@dataclass(frozen=True)
class SearchPlan:
    query: Query  # with its slips corrected, and the fields taken out of its words
    corrected: str | None  # its words as typed, if they had slips, with these corrected
    conditions: Sequence[Reading]  # its words in each language
    readings: Sequence[Reading]  # those that ask for something, or else the key terms of a similar document
    filters: Filters
    text_weights: Mapping[str, float]
    signals: SignalMix
    sort: FieldOrder | None

    @property
    def similar_to(self) -> int | None:
        return self.query.similar_to

    @property
    def order(self) -> SignalMix | FieldOrder:
        return self.sort or self.signals

    @property
    def is_by_text(self) -> bool:
        return bool(self.text_weights) and not self.sort

    @property
    def is_by_relevance(self) -> bool:
        return self.text_weights == {"relevance": 1} and not self.sort

    @property
    def is_loose(self) -> bool:
        """Whether a hit may lack words, and the order makes up for that."""
        return self.query.match == "best" and self.is_by_text

    @property
    def is_short(self) -> bool:
        """Whether those hits come first that have all words. A stop word makes it a question sooner."""
        typed = len(syntax.plain_words(self.query.text).split())
        stopped = typed - min((reading.size for reading in self.readings), default=0)
        return self.is_loose and self.similar_to is None and typed + (stopped > 0) <= MAX_SHORT


def make(project: Project, db: Db, typed: Query) -> SearchPlan:
    readings.check_length(typed.texts)
    lexicon, query = Lexicon(project, db), fields.taken_from_words(project, db, typed)
    filters = filtering.filters_of(project, db, query)
    conditions, corrected = _read(lexicon, query), None
    may_correct = query.match == "best" and query.correct
    if may_correct and (words := Speller(lexicon).corrected(query.words)) != query.words:
        read = _read(lexicon, replace(query, words=words))
        if any(each.texts for each in read):  # not if only a stop word is left
            corrected = f"{words} {field_syntax.written(query.fields[len(typed.fields) :])}".strip()
            query, conditions = replace(query, words=words), read
    weights = ranking.weights(query)
    text = {name: weight for name, weight in weights.items() if name in ranking.TEXT_SIGNALS}
    others = {name: weight for name, weight in weights.items() if name not in text}
    signals = SignalMix(others, {id_ for ids in filters.topics for id_ in ids})
    wanted = _wanted(lexicon, query, conditions)
    return SearchPlan(
        query, corrected, conditions, wanted, filters, text, signals, fields.order(project, db, query.sort)
    )


def _read(lexicon: Lexicon, query: Query) -> list[Reading]:
    if not query.texts:
        return []
    is_strict = query.match == "all" or query.similar_to is not None
    readers = [
        QueryReader(analyzer, language, is_strict, lexicon.has_anywhere)
        for language, analyzer in lexicon.analyzers.items()
    ]
    read = zip(readers, readings.read(query.texts, readers), strict=True)
    return [
        Expander(lexicon, reader.analyzer, is_strict).expanded(each, query.texts) for reader, each in read
    ]


def _wanted(lexicon: Lexicon, query: Query, conditions: Sequence[Reading]) -> list[Reading]:
    if query.similar_to is not None:
        return [_like(lexicon, filtering.known_document(lexicon.db, query.similar_to), conditions)]
    if (found := [reading for reading in conditions if reading.texts]) or not query.texts:
        return found
    if any(reading.excluded for reading in conditions):
        raise QueryError("A search needs a word to look for, beside those to leave out.")
    raise QueryError(
        '"{words}" has nothing to search for: words as common as "the" are not indexed.', words=query.text
    )


def _like(lexicon: Lexicon, model: Document, conditions: Sequence[Reading]) -> Reading:
    language = indexed_language(lexicon.project, model)
    terms = analyzer_of(lexicon.project, language).terms(
        f"{model.title}\n{model.text[:_COMPARED_CHARACTERS]}"
    )
    if not terms:
        raise QueryError("That document has no words by which to find others.")
    weights = lexicon.statistics.key_terms(terms, language)
    clauses = [Clause("", (Phrase((term,)),), False, weight) for term, weight in weights.items()]
    own = next((each for each in conditions if each.language == language), Reading(language, []))
    return replace(own, texts=[*own.texts, clauses])
