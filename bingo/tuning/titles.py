"""Correcting the title under which the directory shows a page. The correction outlasts its revisits."""

from bingo.errors import InputError
from bingo.extract.markup import LONGEST_TITLE, one_line
from bingo.project import Project
from bingo.store import Db
from bingo.store.content import documents
from bingo.store.search import index


def correct_title(project: Project, id_: int, typed: str) -> None:
    """An empty title takes the correction back."""
    title = one_line(typed.encode(errors="replace").decode())
    if len(title) > LONGEST_TITLE:
        raise InputError(f"The title has {len(title)} characters, and the limit is {LONGEST_TITLE}.")

    def correct(db: Db) -> None:
        documents.correct_title(db, id_, title or None)
        project.indexer.add(db, documents.load(db, index.indexed(db, [id_])).values())

    project.store.retry_transaction(correct)
