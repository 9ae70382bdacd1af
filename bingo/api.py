"""The Python API. It only reads."""

from os import PathLike
from pathlib import Path
from typing import Self

from bingo.errors import BingoError
from bingo.project import Project
from bingo.project.reloading import Reloader
from bingo.search import Facets, Hit, Query, Results, facets_of, search, suggest, topic_counts
from bingo.search.filtering import listed_document
from bingo.store.search import changes
from bingo.store.search.changes import Change
from bingo.store.search.details import Document

__all__ = ["BingoError", "Change", "Directory", "Document", "Facets", "Hit", "Query", "Results"]


class Directory:
    """The directory of the project in a folder. It may be read during a crawl, and from several threads."""

    def __init__(self, folder: str | PathLike[str] = ".") -> None:
        self._reloader = Reloader(Project.for_reading(Path(folder)))
        self._reloader.project()

    def search(self, query: str | Query, limit: int = 10, offset: int = 0) -> Results:
        query = Query(query) if isinstance(query, str) else query
        return search(self._reloader.project(), query, limit, offset)

    def facets(self, results: Results, /) -> Facets:
        return facets_of(self._reloader.project(), results)

    def suggest(self, text: str, /) -> list[str]:
        """The text with its last word completed."""
        return suggest(self._reloader.project(), text)

    def document(self, id_: int, /) -> Document | None:
        """None if it is not in the directory."""
        with self._reloader.project().store.transaction() as db:
            return listed_document(db, id_)

    def topics(self) -> dict[str, int]:
        """Each topic's path, with the number of documents in and below it."""
        return topic_counts(self._reloader.project(), Query())

    def changes(self, after: int = 0, limit: int = 1000) -> list[Change]:
        """The changes after the one numbered `after`, in order."""
        with self._reloader.project().store.transaction() as db:
            return changes.after(db, after, limit)

    def close(self) -> None:
        self._reloader.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
