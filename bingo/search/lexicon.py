"""What one search asks about the directory's words. Each answer is looked up only when it is needed."""

from collections.abc import Iterable
from functools import cache, cached_property

from bingo.project import Project
from bingo.search.statistics import TermStatistics, term_statistics
from bingo.search.vocabulary import Vocabulary, vocabulary_of
from bingo.store import Db
from bingo.store.search import index, matches
from bingo.store.search.details import Document
from bingo.store.search.filters import Filters
from bingo.store.search.fulltext import Phrase, Words
from classifiers.terms import Analyzer, analyzer_for

_READ_FOR_WORDS = 30  # documents


class Lexicon:
    def __init__(self, project: Project, db: Db) -> None:
        self.project, self.db = project, db
        self.has = cache(self._has)

    @cached_property
    def analyzers(self) -> dict[str, Analyzer]:
        """For each language of the index, with the project's first."""
        return {each: analyzer_of(self.project, each) for each in ["", *index.languages(self.db)]}

    @cached_property
    def statistics(self) -> TermStatistics:
        return term_statistics(self.project.store, self.db)

    @cached_property
    def vocabulary(self) -> Vocabulary:
        return vocabulary_of(self.project.store, self.db)

    @property
    def is_sampled(self) -> bool:
        """Whether the vocabulary lacks the rarer words."""
        return self.vocabulary.documents < index.count(self.db)

    def has_anywhere(self, phrase: Phrase) -> bool:
        return any(self.has(phrase, language) for language in self.analyzers)

    def texts_with(self, wanted: Iterable[Words]) -> dict[int, str]:
        """What may be shown of a few documents that have these words."""
        ids = [id_ for words in wanted for id_ in matches.by_text(self.db, words, Filters(), _READ_FOR_WORDS)]
        return index.shown_texts(self.db, ids)

    def vocabulary_with(self, wanted: Iterable[Words]) -> Vocabulary:
        return Vocabulary.of(self.texts_with(wanted).items())

    def _has(self, phrase: Phrase, language: str) -> bool:
        """The sample may be old, so it only answers for common words, which tell nothing of one page."""
        is_common = len(phrase.terms) == 1 and self.statistics.frequency((phrase,), language) > 1
        return is_common or matches.exist(self.db, Words([(phrase,)], language=language))


def indexed_language(project: Project, document: Document) -> str:
    """As the index writes it."""
    return document.language if document.language and document.language != project.analyzer.language else ""


def analyzer_of(project: Project, indexed: str) -> Analyzer:
    return analyzer_for(indexed) if indexed else project.analyzer
