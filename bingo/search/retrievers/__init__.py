"""The ways to find and score documents. A new one is a module here, and a case in `ranker`."""

from collections.abc import Collection
from typing import Protocol

from bingo.store import Db


class Retriever(Protocol):
    """Each instance serves one query."""

    def candidates(self, db: Db, count: int) -> list[int]:
        """The ids of about so many matches, among which are its best."""

    def scores(self, db: Db, ids: Collection[int]) -> dict[int, float]:
        """For the candidates of all retrievers. None is over 1."""
