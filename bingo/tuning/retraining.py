"""Retraining on what is stored, in earnest or as a dry run, and telling what moves."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain

from bingo.crawl.seeds import sow
from bingo.crawl.web import Web
from bingo.filing import Filer, Verdict
from bingo.learning import learner
from bingo.portals.judging import Judge
from bingo.project import Project
from bingo.store import directory, documents, models, now, portal_records
from bingo.store.documents import Kind, Stored
from bingo.store.models import Phase
from bingo.store.statements import chunks

_BATCH = 200
_NAMED = 10

Filed = Mapping[int, Sequence[str]]  # the topics of each filed document
Judged = Iterator[tuple[list[Stored], list[Verdict]]]


@dataclass(frozen=True)
class Move:
    """The documents that go from one topic to another. None is outside the directory."""

    old: str | None
    new: str | None
    pages: int
    records: int
    some: Sequence[Mapping[str, str | None]]  # the title and URL of a few


async def retrain(web: Web) -> list[Move]:
    """Make the whole directory agree with a model that has seen the stored pages."""
    project = web.project
    with project.lock():
        before = _filed(project)
        filer = (await sow(web)).filer
        if _has_unseen_pages(filer):
            filer = learner.learn(project, filer.version.phase)
        learner.refile(filer, filer.version.id)
        for batch, verdicts in _judged_records(filer):
            with project.store.transaction() as db:
                filer.file(db, batch, verdicts)
        learner.rank_authorities(project)
        return _moves(project, before, _filed(project))


async def dry_run(web: Web) -> list[Move]:
    """What `retrain` would move. New examples are fetched and kept, but the model is not."""
    project = web.project
    with project.lock():
        before = _filed(project)
        filer = (await sow(web, filer_of=_dry_run_filer)).filer
        after = {
            document.id: [filing.topic for filing in verdict.filings]
            for batch, verdicts in chain(_judged_pages(filer), _judged_records(filer))
            for document, verdict in zip(batch, verdicts, strict=True)
            if verdict.filings
        }
        return _moves(project, before, after)


def _dry_run_filer(project: Project) -> Filer:
    stored = learner.stored_filer(project)
    if stored and not _has_unseen_pages(stored):
        return stored
    return Filer(project, models.Version(0, now(), "", Phase.LEARNING, 0, 0), learner.train(project).model)


def _has_unseen_pages(filer: Filer) -> bool:
    with filer.project.store.transaction() as db:
        return documents.count(db) > filer.version.pages


def _judged_pages(filer: Filer) -> Judged:
    with filer.project.store.transaction() as db:
        for ids in chunks([page.id for page in directory.all_pages(db, filed_only=False)], _BATCH):
            batch = list(documents.load(db, ids).values())
            yield batch, filer.judge(batch)


def _judged_records(filer: Filer) -> Judged:
    store, judge = filer.project.store, Judge(filer)
    with store.transaction() as db:
        batches = list(portal_records.batches(db))
    for ids in batches:
        with store.transaction() as db:
            batch, entries = list(documents.load(db, ids).values()), portal_records.load(db, ids)
        yield batch, judge.verdicts(batch, [entries[record.id].listed_under for record in batch])


def _filed(project: Project) -> Filed:
    with project.store.transaction() as db:
        records = (record for ids in portal_records.batches(db) for record in directory.listings(db, ids))
        listed = chain(directory.all_pages(db, filed_only=True), records)
        return {each.id: each.topics for each in listed if each.topics}


def _moves(project: Project, before: Filed, after: Filed) -> list[Move]:
    """The largest first. A document moves in each hierarchy by itself."""
    moved = defaultdict(list)
    for id_ in sorted(before.keys() | after.keys()):
        old, new = set(before.get(id_, ())), set(after.get(id_, ()))
        left, came = ({project.tree.hierarchy(t): t for t in topics} for topics in (old - new, new - old))
        for hierarchy in sorted(left | came):
            moved[left.get(hierarchy), came.get(hierarchy)].append(id_)
    with project.store.transaction() as db:
        largest = sorted(moved, key=lambda way: -len(moved[way]))
        return [_move(old, new, directory.listings(db, moved[old, new])) for old, new in largest]


def _move(old: str | None, new: str | None, moved: Sequence[directory.Listing]) -> Move:
    pages = sum(each.kind is Kind.PAGE for each in moved)
    some = [{"title": each.title, "url": each.url} for each in moved[:_NAMED]]
    return Move(old, new, pages, len(moved) - pages, some)
