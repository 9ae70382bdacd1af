"""Pages, example files and portal records, each with its text, whether it was filed or not."""

from collections.abc import Collection, Mapping, Sequence
from datetime import datetime
from typing import Any, NamedTuple

from sqlalchemy import Connection, func, select

from bingo.model.document import READER_VERSION, DocumentKind, Section, StoredDocument, Withheld
from bingo.model.frontier_entry import Source
from bingo.store.columns import now, packed, unpacked
from bingo.store.sql.statements import select_in, update_by_id, update_in, upsert
from bingo.store.tables.core import documents, texts

_FIRST_DATE = datetime(1990, 1, 1)  # an earlier one comes from a clock that was not set
_LIMITS = ("noarchive", "max_snippet", "unavailable_after")
_RENEWED = ("media_type", "title", "barrier", "withheld", "original_id", "canonical_id", "private_scope")
_READING = ("language", "reader_version")
_LOADED = ("kind", "url", "source", "request", "fetched_at", "values", *_RENEWED, *_LIMITS, *_READING)
_WHOLE = select(documents.c.id, *texts.c["compressed", "sections"], *documents.c[_LOADED]).join_from(
    documents, texts
)


class CorrectedTitle(NamedTuple):
    url: str | None
    own: str
    corrected: str


def save(db: Connection, batch: Sequence[StoredDocument], run_id: int | None) -> None:
    """A document that is stored already keeps its source, `first_seen_at` and `changed_at`."""
    time = now()
    times = dict.fromkeys(["first_seen_at", "fetched_at", "changed_at"], time)
    common = times | {"run_id": run_id, "model_id": 0, "gone_at": None}
    names = ("id", "kind", "url", "source", "request", *_RENEWED, *_LIMITS, *_READING)
    rows = [
        {name: getattr(one, name) for name in names}
        | {**common, **_metadata(one), "modified_at": _modified(one, time)}
        for one in batch
    ]
    renewed = [*_RENEWED, *_LIMITS, *_READING, "published", "values", "fetched_at", "model_id", "gone_at"]
    upsert(db, documents, rows, renewed)
    bodies = [
        {"document_id": d.id, "compressed": packed(d.text), "sections": d.sections or None} for d in batch
    ]
    upsert(db, texts, bodies, ["compressed", "sections"])


def _metadata(document: StoredDocument) -> dict[str, object]:
    return {"published": document.published, "values": document.values or None}


def note_changes(db: Connection, batch: Sequence[StoredDocument]) -> None:
    time = now()
    dates = {one.id: {"changed_at": time, "modified_at": _modified(one, time)} for one in batch}
    update_by_id(db, documents, dates)


def _modified(document: StoredDocument, time: datetime) -> datetime:
    claimed = document.modified_at
    return claimed if claimed and _FIRST_DATE < claimed < time else time


def withhold(db: Connection, id_: int, why: Withheld, original_id: int | None = None) -> None:
    gone_at = func.coalesce(documents.c.gone_at, now()) if why is Withheld.GONE else None
    values = {"withheld": why, "original_id": original_id, "gone_at": gone_at}
    db.execute(documents.update().where(documents.c.id == id_).values(values))


def save_limits(db: Connection, document: StoredDocument) -> None:
    values = {name: getattr(document, name) for name in _LIMITS} | _metadata(document)
    db.execute(documents.update().where(documents.c.id == document.id).values(values))


def save_values(db: Connection, batch: Sequence[StoredDocument]) -> None:
    update_by_id(db, documents, {one.id: _metadata(one) for one in batch})
    dated = (one for one in batch if one.modified_at and _modified(one, now()) == one.modified_at)
    update_by_id(db, documents, {one.id: {"modified_at": one.modified_at} for one in dated})


def save_urls(db: Connection, batch: Sequence[StoredDocument]) -> None:
    """Of records, whose ids outlast their links."""
    update_by_id(db, documents, {one.id: {"url": one.url} for one in batch})


def release(db: Connection, ids: Collection[int]) -> None:
    """Stop withholding documents. The next refiling includes them."""
    update_by_id(db, documents, {id_: {"withheld": None, "model_id": 0} for id_ in ids})


def mark_for_refiling(db: Connection, ids: Collection[int]) -> None:
    """Make the next refiling classify them again, even with the same model."""
    update_by_id(db, documents, {id_: {"model_id": 0} for id_ in ids})


def expired(db: Connection) -> list[int]:
    query = select(documents.c.id).where(documents.c.unavailable_after <= now())
    return list(db.scalars(query.where(documents.c.withheld.is_(None))))


def withheld_urls(db: Connection, why: Withheld) -> dict[int, str]:
    return dict(db.execute(select(documents.c.id, documents.c.url).where(documents.c.withheld == why)).all())


def withholdings(db: Connection, ids: Collection[int]) -> dict[int, Withheld | None]:
    rows = select_in(db, select(documents.c.id, documents.c.withheld), documents.c.id, ids)
    return {id_: Withheld(why) if why else None for id_, why in rows}


def lock_unchanged(db: Connection, batch: Sequence[StoredDocument]) -> set[int]:
    """Lock these documents, and return the ids of those that have not changed since they were loaded."""
    loaded = {document.id: (document.fetched_at, document.withheld) for document in batch}
    update_in(db, documents.c.id, sorted(loaded), request=documents.c.request)  # takes the locks
    rows = select_in(db, select(*documents.c["id", "fetched_at", "withheld"]), documents.c.id, loaded)
    return {id_ for id_, *state in rows if tuple(state) == loaded[id_]}


def is_gone(db: Connection, id_: int) -> bool:
    return db.scalar(select(documents.c.gone_at).where(documents.c.id == id_)) is not None


def inherit_dates(db: Connection, originals: Mapping[int, int]) -> None:
    """Give copies the dates of their originals, so that known text at a new URL does not count as new."""
    names = ("first_seen_at", "changed_at", "modified_at")
    rows = select_in(db, select(documents.c.id, *documents.c[names]), documents.c.id, set(originals.values()))
    dates = {id_: dict(zip(names, times, strict=True)) for id_, *times in rows}
    update_by_id(db, documents, {id_: dates[other] for id_, other in originals.items() if other in dates})


def copies_of(db: Connection, ids: Collection[int]) -> list[int]:
    return [id_ for (id_,) in select_in(db, select(documents.c.id), documents.c.original_id, ids)]


def load(db: Connection, ids: Collection[int]) -> dict[int, StoredDocument]:
    """Those that exist, in the order asked for."""
    found = {row[0]: _document(*row) for row in select_in(db, _WHOLE, documents.c.id, ids)}
    return {id_: found[id_] for id_ in ids if id_ in found}


def _document(id_: int, compressed: bytes, sections: list[Any] | None, *values: Any) -> StoredDocument:
    named = dict(zip(_LOADED, values, strict=True))
    named["source"], named["kind"] = Source(named["source"]), DocumentKind(named["kind"])
    named["withheld"] = named["withheld"] and Withheld(named["withheld"])
    named["noarchive"], named["values"] = bool(named["noarchive"]), named["values"] or {}
    places = tuple(map(Section._make, sections or ()))
    return StoredDocument(id_, text=unpacked(compressed), sections=places, **named)


def without_language(db: Connection, after: int | None, limit: int) -> list[int]:
    """In the order of their ids."""
    query = select(documents.c.id).where(documents.c.language.is_(None)).order_by(documents.c.id).limit(limit)
    return list(db.scalars(query if after is None else query.where(documents.c.id > after)))


def count_without_language(db: Connection) -> int:
    return db.execute(select(func.count()).where(documents.c.language.is_(None))).scalar_one()


def note_languages(db: Connection, languages: Mapping[int, str]) -> None:
    update_by_id(db, documents, {id_: {"language": code} for id_, code in languages.items()})


def of_older_readers(db: Connection, ids: Collection[int]) -> set[int]:
    query = select(documents.c.id).where(documents.c.reader_version < READER_VERSION)
    return {id_ for (id_,) in select_in(db, query, documents.c.id, ids)}


def titles(db: Connection, ids: Collection[int]) -> dict[int, str]:
    """As the directory shows them."""
    query = select(documents.c.id, func.coalesce(documents.c.corrected_title, documents.c.title))
    return {row[0]: row[1] for row in select_in(db, query, documents.c.id, ids)}


def corrected_titles(db: Connection, limit: int) -> list[CorrectedTitle]:
    query = select(*documents.c["url", "title", "corrected_title"]).where(
        documents.c.corrected_title.is_not(None)
    )
    return [CorrectedTitle(*row) for row in db.execute(query.order_by(documents.c.id).limit(limit))]


def correct_title(db: Connection, id_: int, title: str | None) -> None:
    db.execute(documents.update().where(documents.c.id == id_).values(corrected_title=title))


def count(db: Connection, kind: DocumentKind = DocumentKind.PAGE) -> int:
    return db.execute(select(func.count()).where(documents.c.kind == kind)).scalar_one()


def page_ids(db: Connection) -> list[int]:
    return list(db.scalars(select(documents.c.id).where(documents.c.kind == DocumentKind.PAGE)))


def recent(db: Connection, limit: int, kind: DocumentKind = DocumentKind.PAGE) -> list[int]:
    query = select(documents.c.id).where(documents.c.kind == kind)
    query = query.order_by(documents.c.fetched_at.desc(), documents.c.request.desc())
    return list(db.scalars(query.limit(limit)))


def classified_before(
    db: Connection,
    model_id: int,
    limit: int,
    run_id: int | None = None,
    kind: DocumentKind = DocumentKind.PAGE,
) -> list[int]:
    """Documents that were classified by an older model, or not at all: of one run, or of all."""
    query = select(documents.c.id).where(documents.c.kind == kind, documents.c.model_id < model_id)
    return list(db.scalars((query.where(documents.c.run_id == run_id) if run_id else query).limit(limit)))


def note_relevance(db: Connection, relevance: Mapping[int, Mapping[int, float]], filed_by: int = 0) -> None:
    model = {"model_id": filed_by} if filed_by else {}
    update_by_id(db, documents, {id_: {"relevance": values, **model} for id_, values in relevance.items()})


def relevance(db: Connection, ids: Collection[int]) -> dict[int, dict[int, float]]:
    """Each document's confidences by topic id."""
    rows = select_in(db, select(documents.c.id, documents.c.relevance), documents.c.id, ids)
    return {id_: {int(topic): value for topic, value in (values or {}).items()} for id_, values in rows}
