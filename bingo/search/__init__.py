"""Ranked search over the directory, for the command line, the site and the API."""

from bingo.search.engine import Results, search
from bingo.search.facets import Facets, facets_of, topic_counts
from bingo.search.hits import Hit
from bingo.search.query import Query, QueryError
from bingo.search.suggestions import suggest

__all__ = [
    "Facets",
    "Hit",
    "Query",
    "QueryError",
    "Results",
    "facets_of",
    "search",
    "suggest",
    "topic_counts",
]
