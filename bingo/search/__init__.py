"""Ranked search over the directory, for the command line, the portal and programs alike."""

from bingo.search.engine import Hit, Results, search, topic_counts
from bingo.search.query import Query, QueryError

__all__ = ["Hit", "Query", "QueryError", "Results", "search", "topic_counts"]
