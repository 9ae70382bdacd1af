"""Topics, which keep their ids, and the documents that teach them."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from enum import StrEnum
from typing import Any

from sqlalchemy import Connection, Row, select

from bingo.store import changes
from bingo.store.statements import select_in, upsert
from bingo.store.tables import examples, filings, topics
from classifiers.tree import within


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
    """Make these the topics. The others retire, and their documents wait to be filed again."""
    present = ids(db)
    upsert(
        db, topics, [{"path": path, "retired": False} for path in paths if path not in present], ["retired"]
    )
    db.execute(topics.update().where(topics.c.path.not_in(paths)).values(retired=True))
    changes.note_topics(db, [id_ for path, id_ in present.items() if path not in paths])
    db.execute(filings.delete().where(filings.c.topic_id.in_(select(topics.c.id).where(topics.c.retired))))


def move(db: Connection, old: str, new: str) -> None:
    """Give a topic and those below it new paths. Retired topics of those paths are forgotten."""
    for path, id_ in ids(db).items():
        if within(path, old):
            moved = new + path.removeprefix(old)
            namesake = select(topics.c.id).where(topics.c.path == moved)
            db.execute(examples.delete().where(examples.c.topic_id.in_(namesake)))
            db.execute(topics.delete().where(topics.c.path == moved))
            db.execute(topics.update().where(topics.c.id == id_).values(path=moved))
            changes.note_topics(db, [id_])


def taught(db: Connection, origins: Collection[Origin] = BY_USER) -> list[Example]:
    """A correction overrules what the settings say of the same topic and document."""
    rows = db.execute(_EXAMPLES.where(examples.c.origin.in_(origins)))
    return list({(row.path, row.document_id): _example(row) for row in rows}.values())


def corrections(db: Connection, document_ids: Collection[int]) -> list[Example]:
    return list(map(_example, select_in(db, _CORRECTIONS, examples.c.document_id, document_ids)))


def _example(row: Row[*tuple[Any, ...]]) -> Example:
    return Example(row.path, row.document_id, Origin(row.origin), row.positive, row.value)


def forget(db: Connection, lessons: Iterable[Example]) -> None:
    id_of = ids(db)
    for one in lessons:
        same = (examples.c.topic_id == id_of[one.topic], examples.c.document_id == one.document_id)
        db.execute(examples.delete().where(*same, examples.c.origin == one.origin))


def teach(db: Connection, lessons: Iterable[Example], *, in_place_of: Collection[Origin] = ()) -> None:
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
        for example in lessons
    ]
    upsert(db, examples, rows, ["positive", "value"])
