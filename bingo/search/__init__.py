"""Ranked search over the directory, for the command line, the site and the API."""

from bingo.search.engine import Hit, Results, search, topic_counts
from bingo.search.query import Query, QueryError

__all__ = ["Hit", "Query", "QueryError", "Results", "search", "topic_counts"]
