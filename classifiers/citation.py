"""A link between two pages that are known by their keys."""

from typing import NamedTuple


class Citation(NamedTuple):
    source: int
    target: int
    anchor: str
    context: str
    url: str  # of the target
