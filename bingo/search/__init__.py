"""Ranked full-text search over the directory."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

from bingo.errors import InputError
from bingo.project import Project
from bingo.search.snippets import snippet
from bingo.store import directory, documents, index, topics
from bingo.store.directory import Listing
from bingo.store.documents import Kind, Stored
from bingo.store.index import Wanted
from classifiers.terms import SHORTEST_PART, Analyzer
from classifiers.tree import within

MOST_TERMS = 32


@dataclass(frozen=True)
class Hit:
    listing: Listing
    snippet: str
    score: float


def search(project: Project, words: str, in_topics: Sequence[str] = (), limit: int = 10) -> list[Hit]:
    """The documents that have all the words, and are in or below all the topics."""
    wanted = _wanted(project.analyzer, words)
    paths = [project.topic(topic) for topic in in_topics]
    with project.store.transaction() as db:
        ids = topics.ids(db)
        groups = [[id_ for topic, id_ in ids.items() if within(topic, path)] for path in paths]
        scores = index.find(db, wanted, groups, 2 * limit)
        listings = _without_twins(directory.listings(db, scores))[:limit]
        texts = documents.load(db, [listing.id for listing in listings])

    @cache
    def wanted_in(word: str) -> str | None:
        terms = project.analyzer.terms(word)
        return next(
            (w.term for w in wanted for t in terms if (w.term in t if w.as_beginning else w.term == t)), None
        )

    return [
        Hit(listing, snippet(_body(texts[listing.id]), wanted_in), scores[listing.id]) for listing in listings
    ]


def _body(document: Stored) -> str:
    return document.text.removeprefix(f"{document.title}\n")


def _wanted(analyzer: Analyzer, words: str) -> list[Wanted]:
    terms = list(dict.fromkeys(analyzer.terms(words)))
    if not terms:
        raise InputError(f'"{words}" has nothing to search for: words as common as "the" are not indexed.')
    if len(terms) > MOST_TERMS:
        raise InputError(f"The search has {len(terms)} different words, and the limit is {MOST_TERMS}.")
    return [Wanted(term, analyzer.has_compounds and len(term) >= SHORTEST_PART) for term in terms]


def _without_twins(listings: Sequence[Listing]) -> list[Listing]:
    """A record gives way to the page that it points to."""
    pages = {listing.url for listing in listings if listing.kind is Kind.PAGE}
    return [listing for listing in listings if listing.kind is Kind.PAGE or listing.url not in pages]
