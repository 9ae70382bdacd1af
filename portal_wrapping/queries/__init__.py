"""Query generation: which request to a service is likely to bring the most new records."""

from portal_wrapping.queries.planner import Planner
from portal_wrapping.queries.progress import REFRESH, Outcome, Progress, Query
from portal_wrapping.queries.sources import Source, general_sources, listed
from portal_wrapping.queries.vocabulary import Vocabulary

__all__ = [
    "REFRESH",
    "Outcome",
    "Planner",
    "Progress",
    "Query",
    "Source",
    "Vocabulary",
    "general_sources",
    "listed",
]
