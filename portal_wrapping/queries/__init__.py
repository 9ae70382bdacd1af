"""Query generation: which request to a service is likely to bring the most new records."""

from portal_wrapping.queries.planner import Planner
from portal_wrapping.queries.progress import REFRESH, PageYield, PortalQuery, QueryProgress
from portal_wrapping.queries.sources import QuerySource, general_sources, listed
from portal_wrapping.queries.vocabulary import Vocabulary

__all__ = [
    "REFRESH",
    "PageYield",
    "Planner",
    "PortalQuery",
    "QueryProgress",
    "QuerySource",
    "Vocabulary",
    "general_sources",
    "listed",
]
