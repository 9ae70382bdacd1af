"""Validating a query, and translating it for the store."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import get_args

from bingo.extract import READERS
from bingo.model.document import DocumentKind
from bingo.model.urls import host_of, is_web, normalize
from bingo.project import Project
from bingo.search import fields, ranking, syntax
from bingo.search.query import TYPES, Query, QueryError, SourceName
from bingo.search.relevance import term_statistics
from bingo.store import Db
from bingo.store.content import topics
from bingo.store.search import details, index
from bingo.store.search.details import Document
from bingo.store.search.filters import Filters
from bingo.store.search.fulltext import Phrase, Words
from bingo.store.search.signals import SignalMix
from classifiers.terms import Analyzer, analyzer_for
from classifiers.tree import within

MAX_TOPICS = 10
_COMPARED_CHARACTERS = 60_000


@dataclass(frozen=True)
class SearchPlan:
    readings: Sequence[Words]  # one for each language in which the query has words
    term_weights: Mapping[str, float]  # of the optional terms, of which a hit needs one
    filters: Filters
    text_weights: Mapping[str, float]
    signals: SignalMix


def make(project: Project, db: Db, query: Query) -> SearchPlan:
    if query.similar_to is None:
        languages, term_weights = ["", *index.languages(db)] if query.has_words else [""], _years(query)
    else:
        model = _known(db, query.similar_to)
        languages, term_weights = [indexed_language(project, model)], _key_terms(project, db, model)
    readings, filters = _readings(project, query, languages, term_weights), _filters(project, db, query)
    weights = ranking.weights(query)
    text = {name: weight for name, weight in weights.items() if name in ranking.TEXT_SIGNALS}
    others = {name: weight for name, weight in weights.items() if name not in text}
    signals = SignalMix(others, {id_ for ids in filters.topics for id_ in ids})
    return SearchPlan(readings, term_weights, filters, text, signals)


def indexed_language(project: Project, document: Document) -> str:
    """As the index writes it."""
    return document.language if document.language and document.language != project.analyzer.language else ""


def analyzer_of(project: Project, indexed: str) -> Analyzer:
    return analyzer_for(indexed) if indexed else project.analyzer


def listed_document(db: Db, id_: int) -> Document | None:
    """The document, or None if it is not in the directory."""
    return next(iter(details.load(db, index.indexed(db, [id_]))), None) if -(2**63) <= id_ < 2**63 else None


def _known(db: Db, id_: int) -> Document:
    if document := listed_document(db, id_):
        return document
    raise QueryError("The document that this search starts from is not in the directory.")


def _key_terms(project: Project, db: Db, document: Document) -> dict[str, float]:
    language = indexed_language(project, document)
    terms = analyzer_of(project, language).terms(f"{document.title}\n{document.text[:_COMPARED_CHARACTERS]}")
    if not terms:
        raise QueryError("That document has no words by which to find others.")
    return term_statistics(project.store, db).key_terms(terms, language)


def _years(query: Query) -> dict[str, float]:
    """The years of a range as terms, of which a hit needs one. Together they weigh as much as one word."""
    years = next(filter(None, (fields.years(value) for _, value in query.fields)), ())
    return {str(year): 1 / len(years) for year in years}


def _readings(
    project: Project, query: Query, languages: Sequence[str], term_weights: Mapping[str, float]
) -> list[Words]:
    optional = [Phrase((term,)) for term in term_weights]
    read = syntax.readings(query.texts, {language: analyzer_of(project, language) for language in languages})
    readings = [words for each in read if (words := replace(each, any_of=optional))]
    if not readings and any(words.none_of for words in read):
        raise QueryError("A search needs a word to look for, beside those to leave out.")
    if query.has_words and not (readings or query.fields):  # a portal may still know what to do with fields
        raise QueryError(
            '"{words}" has nothing to search for: words as common as "the" are not indexed.', words=query.text
        )
    return readings


def _filters(project: Project, db: Db, query: Query) -> Filters:
    _check(query)
    ids, paths = topics.ids(db) if query.topics else {}, map(project.topic, query.topics)
    return Filters(
        topics=tuple(tuple(id_ for topic, id_ in ids.items() if within(topic, path)) for path in paths),
        host=_host(query.host) if query.host else None,
        kind=(DocumentKind.RECORD if query.type == "record" else DocumentKind.PAGE) if query.type else None,
        media_types=READERS[query.type].media_types if query.type in READERS else (),
        source=query.source,
        since=query.since,
        until=query.until,
        linking_to=None if query.linking_to is None else _known(db, query.linking_to).id,
        linked_from=None if query.linked_from is None else _known(db, query.linked_from).id,
        other_than=query.similar_to,
    )


def _check(query: Query) -> None:
    if len(query.topics) > MAX_TOPICS:
        raise QueryError("A search combines {limit} topics at most.", limit=MAX_TOPICS)
    if query.since and query.until and query.since > query.until:
        raise QueryError("The period ends before it begins.")
    for value, known in ((query.type, TYPES), (query.source, get_args(SourceName))):
        if value and value not in known:
            raise QueryError('"{value}" is none of {known}.', value=value, known=", ".join(known))


def _host(typed: str) -> str:
    """Accepts a whole URL too."""
    text = typed.strip()
    url = normalize(text if is_web(text) else f"http://{text}")
    if not url or re.search(r"\s", text):
        raise QueryError('"{host}" is not a host such as "example.org".', host=typed[:100])
    return host_of(url)
