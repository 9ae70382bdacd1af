"""The ways to find and score documents. A new one is a module here, and a case in `engine._retriever`."""

from collections.abc import Sequence
from typing import Protocol

from bingo.store import Db


class Retriever(Protocol):
    """Each instance serves one query."""

    def candidates(self, db: Db, count: int) -> list[int]:
        """The ids of the best matches, in a rough order that is cheap to get."""

    def scores(self, db: Db, candidates: Sequence[int], page: slice) -> dict[int, float]:
        """The candidates that belong on one page of hits, in their final order."""
