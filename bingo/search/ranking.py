"""The rankings by name, and weighted mixes of them."""

import math
import re
from collections.abc import Mapping

from bingo.search.query import Query, QueryError

TEXT_SIGNALS = ("relevance", "bm25", "cosine")
SIGNALS = (*TEXT_SIGNALS, "confidence", "authority", "feedback", "modified", "new")
MIX = "bm25=10,confidence=4,authority=3,feedback=2,modified=1"


def default_rank(query: Query) -> str:
    return "relevance" if query.has_words else "confidence"


def weights(query: Query) -> Mapping[str, float]:
    """The weight of each signal, adding up to 1. Text signals are dropped if the query has no words."""
    rank = (query.rank or "").strip().lower() or default_rank(query)
    parts = re.split(r"[\s,;]+", re.sub(r" ?[=:] ?", "=", MIX if rank == "mix" else rank).strip(",; "))
    given = [_weighted(part, rank) for part in parts]
    if len(dict(given)) < len(given) or not any(weight for _, weight in given):
        raise _unknown(rank)
    unusable = () if query.has_words else TEXT_SIGNALS
    used = {name: weight for name, weight in given if weight and name not in unusable}
    return {name: weight / sum(used.values()) for name, weight in used.items()} or {"confidence": 1.0}


def _weighted(part: str, rank: str) -> tuple[str, float]:
    name, has_weight, number = part.partition("=")
    try:
        weight = float(number) if has_weight else 1.0
    except ValueError:
        weight = math.nan
    if name not in SIGNALS or not 0 <= weight <= 1e6:
        raise _unknown(rank)
    return name, weight


def _unknown(rank: str) -> QueryError:
    return QueryError(
        '"{rank}" is no ranking. Choose one of {known}, or give weights as in "bm25=2,authority=0.5".',
        rank=rank[:100],
        known=", ".join([*SIGNALS, "mix"]),
    )
