"""Topics and their labelled documents. A topic keeps its id when it is renamed."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from enum import StrEnum
from typing import Any

from sqlalchemy import Connection, Row, select

from bingo.store.search import changes, index
from bingo.store.site import feedback
from bingo.store.sql.statements import select_in, update_by_id, upsert
from bingo.store.tables.core import documents, examples, filings, topics
from classifiers.tree import lineage, within


class Origin(StrEnum):
    SETTINGS = "settings"
    CORRECTION = "correction"
    CONFIDENCE = "confidence"
    AUTHORITY = "authority"


BY_USER = (Origin.SETTINGS, Origin.CORRECTION)
ARCHETYPES = (Origin.CONFIDENCE, Origin.AUTHORITY)

_EXAMPLES = (
    select(topics.c.path, examples)
    .join_from(examples, topics)
    .where(~topics.c.retired)
    .order_by(topics.c.path, examples.c.document_id, examples.c.origin.desc())
)
_CORRECTIONS = _EXAMPLES.where(examples.c.origin == Origin.CORRECTION)


@dataclass(frozen=True)
class Example:
    topic: str
    document_id: int
    origin: Origin
    positive: bool = True
    value: float | None = None


def ids(db: Connection) -> dict[str, int]:
    return {row.path: row.id for row in db.execute(select(topics).where(~topics.c.retired))}


def keep_only(db: Connection, paths: Collection[str]) -> None:
    """Make these the active topics, and retire all others."""
    present, wanted = ids(db), set(paths)
    missing = [{"path": path, "retired": False} for path in paths if path not in present]
    upsert(db, topics, missing, ["retired"])
    present = ids(db)
    for path in present.keys() - wanted:
        ancestors = (present[above] for above in reversed(lineage(path)) if above in wanted)
        _retire(db, present[path], next(ancestors, None))


def _retire(db: Connection, topic_id: int, ancestor_id: int | None) -> None:
    """Until the next refiling, its documents move to an ancestor, or out of the directory if it has none."""
    own = filings.c.topic_id == topic_id
    filed = list(db.scalars(select(filings.c.document_id).where(own)))
    db.execute(topics.update().where(topics.c.id == topic_id).values(retired=True))
    if ancestor_id:
        db.execute(filings.update().where(own).values(topic_id=ancestor_id))
    else:
        db.execute(filings.delete().where(own))
    update_by_id(db, documents, {id_: {"model_id": 0} for id_ in filed})
    still_filed = {row.document_id for row in select_in(db, select(filings), filings.c.document_id, filed)}
    index.remove(db, set(filed) - still_filed)
    index.log_refiled(db, still_filed)


def move(db: Connection, old: str, new: str) -> None:
    """Give a topic and those below it new paths."""
    for path in sorted((path for path in ids(db) if within(path, old)), key=len):
        rename(db, path, new + path.removeprefix(old))


def rename(db: Connection, old: str, new: str) -> None:
    """The topic keeps its documents, corrections and feedback. An earlier topic at `new` is deleted."""
    if earlier_id := db.scalar(select(topics.c.id).where(topics.c.path == new)):
        _retire(db, earlier_id, None)
        db.execute(examples.delete().where(examples.c.topic_id == earlier_id))
        db.execute(topics.delete().where(topics.c.id == earlier_id))
    db.execute(topics.update().where(topics.c.path == old).values(path=new))
    changes.log_topic_changes(db, list(db.scalars(select(topics.c.id).where(topics.c.path == new))))
    feedback.rename_topic(db, old, new)


def labels(db: Connection, origins: Collection[Origin] = BY_USER) -> list[Example]:
    """The labels of these origins. A correction overrides the settings for the same topic and document."""
    rows = db.execute(_EXAMPLES.where(examples.c.origin.in_(origins)))
    return list({(row.path, row.document_id): _example(row) for row in rows}.values())


def corrections(db: Connection, document_ids: Collection[int]) -> list[Example]:
    return list(map(_example, select_in(db, _CORRECTIONS, examples.c.document_id, document_ids)))


def _example(row: Row[*tuple[Any, ...]]) -> Example:
    return Example(row.path, row.document_id, Origin(row.origin), row.positive, row.value)


def forget(db: Connection, labels: Iterable[Example]) -> None:
    id_of = ids(db)
    for one in labels:
        same = (examples.c.topic_id == id_of[one.topic], examples.c.document_id == one.document_id)
        db.execute(examples.delete().where(*same, examples.c.origin == one.origin))


def save_labels(db: Connection, labels: Iterable[Example], *, in_place_of: Collection[Origin] = ()) -> None:
    db.execute(examples.delete().where(examples.c.origin.in_(in_place_of)))
    id_of = ids(db)
    rows = [
        {
            "topic_id": id_of[example.topic],
            "document_id": example.document_id,
            "origin": example.origin,
            "positive": example.positive,
            "value": example.value,
        }
        for example in labels
    ]
    upsert(db, examples, rows, ["positive", "value"])
