"""Checking a query's filters, and translating them for the store."""

import re
from typing import get_args

from bingo.extract import READERS
from bingo.model.document import DocumentKind
from bingo.model.urls import host_of, is_web, normalize
from bingo.project import Project
from bingo.search import field_syntax, fields
from bingo.search.query import TYPES, MatchName, Query, QueryError, SourceName, wrong_value
from bingo.store import Db
from bingo.store.content import topics
from bingo.store.search import details, index
from bingo.store.search.details import Document
from bingo.store.search.filters import Filters
from classifiers.tree import within

MAX_TOPICS = 10
MAX_FIELDS = 20


def filters_of(project: Project, db: Db, query: Query) -> Filters:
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
        changed=(query.new_since, query.new_until),
        language=query.language and query.language.lower(),
        year=query.year,
        fields=tuple(fields.filter_of(project, db, name, value) for name, value in query.fields),
        linking_to=None if query.linking_to is None else known_document(db, query.linking_to).id,
        linked_from=None if query.linked_from is None else known_document(db, query.linked_from).id,
        other_than=query.similar_to,
    )


def listed_document(db: Db, id_: int) -> Document | None:
    """The document, or None if it is not in the directory."""
    return next(iter(details.load(db, index.indexed(db, [id_]))), None) if -(2**63) <= id_ < 2**63 else None


def known_document(db: Db, id_: int) -> Document:
    if document := listed_document(db, id_):
        return document
    raise QueryError("The document that this search starts from is not in the directory.")


def _check(query: Query) -> None:
    if len(query.topics) > MAX_TOPICS:
        raise QueryError("A search combines {limit} topics at most.", limit=MAX_TOPICS)
    if sum(len(value.split(field_syntax.OR)) for _, value in query.fields) > MAX_FIELDS:
        raise QueryError("A search combines {limit} fields at most.", limit=MAX_FIELDS)
    for since, until in ((query.since, query.until), (query.new_since, query.new_until)):
        if since and until and since > until:
            raise QueryError("The period ends before it begins.")
    choices = ((query.type, TYPES), (query.source, get_args(SourceName)), (query.match, get_args(MatchName)))
    for value, known in choices:
        if value and value not in known:
            raise QueryError('"{value}" is none of {known}.', value=value, known=", ".join(known))
    if query.language and not re.fullmatch("[a-zA-Z]{2}", query.language):
        raise QueryError('"{value}" is not a language code such as "en".', value=query.language[:100])
    if query.year is not None and not 0 <= query.year <= 9999:
        raise wrong_value("year", query.year)


def _host(typed: str) -> str:
    """Accepts a whole URL too."""
    text = typed.strip()
    url = normalize(text if is_web(text) else f"http://{text}")
    if not url or re.search(r"\s", text):
        raise QueryError('"{host}" is not a host such as "example.org".', host=typed[:100])
    return host_of(url)
