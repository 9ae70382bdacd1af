"""Freeing space: deleting old log lines and changes, and texts and links of pages outside the directory."""

from datetime import timedelta

from bingo.project import Project
from bingo.store import now
from bingo.store.content import pruning
from bingo.store.sql.statements import chunks


def prune(project: Project, age: timedelta, *, rejected: bool = False) -> dict[str, int]:
    """Returns the counts by kind. Once pruned, `rejected` pages cannot be refiled under new topics."""
    before = now() - age
    kinds = {"gone pages": pruning.gone_pages(before), "copies": pruning.copies(before)}
    kinds |= {"rejected pages": pruning.rejected_pages(before)} if rejected else {}
    with project.lock():
        with project.store.transaction() as db:
            counts = {"log lines": pruning.old_log(db, before), "changes": pruning.old_changes(db, before)}
            chosen = {kind: pruning.prunable(db, which) for kind, which in kinds.items()}
        for ids in chosen.values():
            for chunk in chunks(ids):
                with project.store.transaction() as db:
                    pruning.drop_texts(db, chunk)
        project.store.compact()
    return counts | {kind: len(ids) for kind, ids in chosen.items()}
