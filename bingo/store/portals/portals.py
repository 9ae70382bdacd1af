"""The registry of portals, and the topics that each serves."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import asdict, dataclass, field, fields
from enum import StrEnum
from functools import cached_property
from typing import Any

from sqlalchemy import Connection, case, func, select

from bingo.model.frontier_entry import Source, UrlState
from bingo.model.urls import host_of, key
from bingo.store.columns import now
from bingo.store.sql.statements import select_in, upsert
from bingo.store.tables.core import filings, topics, urls
from bingo.store.tables.portals import portal_topics, portals
from portal_wrapping.service import Edit, Service


class PortalState(StrEnum):
    CANDIDATE = "candidate"
    APPROVED = "approved"
    REJECTED = "rejected"
    OFF_TOPIC = "off-topic"


@dataclass(frozen=True)
class Portal:
    id: int
    name: str
    described: Service  # as read from its form, before edits
    searchable: bool  # if not, only a person can approve it
    reason: str
    page_id: int
    invited: bool = False  # a person added or approved it, so it is not taken for a mere site search
    decision: str | None = None  # a person's
    edits: Mapping[str, Edit] = field(default_factory=dict)
    renames: Mapping[str, str] = field(default_factory=dict)  # of its wrapper's fields
    echoes: Sequence[str] = ()  # the parameters that repeat the query in its records' URLs
    mapped: str | None = None  # a digest of what its stored mapping was made from
    off_topic_for: int | None = None  # ModelVersion.first_id of the labels under which no topic fitted
    suspended: str | None = None
    problem: str | None = None  # why its last harvest broke off
    unwrapped: str | None = None  # why it needs labelled pages
    requests: int = 0
    field_types: Mapping[str, Any] | None = None  # a `FieldSchema` as JSON
    varying: Sequence[str] | None = None  # the fields that differ with the query, such as a score
    topics: Sequence[str] = ()

    @cached_property
    def service(self) -> Service:
        return self.described.edited(self.edits)

    @property
    def host(self) -> str:
        return host_of(self.described.action)

    def state(self, rule: str) -> PortalState:
        """`rule` is the setting portals.approve."""
        by_rule = self.searchable and rule in ("search", self.described.method.lower())
        if self.decision == PortalState.REJECTED:
            return PortalState.REJECTED
        if not (by_rule or self.decision == PortalState.APPROVED):
            return PortalState.CANDIDATE
        return PortalState.APPROVED if self.off_topic_for is None else PortalState.OFF_TOPIC

    def setback(self, records: int) -> str | None:
        """What an operator must hear of. A crawl meets many forms that never work, and those do not count."""
        if self.problem and (records or self.invited):
            return f"The portal {self.name} failed: {self.problem}."
        if self.unwrapped and records:
            return f"The portal {self.name} needs labels: {self.unwrapped}."
        return None


@dataclass(frozen=True)
class HostCount:
    fetched: int = 0
    filed: int = 0
    queued: int = 0


_PLAIN = [each.name for each in fields(Portal) if each.name in portals.c and each.name != "edits"]


def add(db: Connection, portal: Portal) -> None:
    """For a known portal, only the description is updated."""
    row = {name: getattr(portal, name) for name in _PLAIN}
    row |= {"found_at": now(), "service": portal.described.to_json(), "edits": {}}
    upsert(db, portals, [row], ["service", "searchable", "reason", "page_id", "invited"])


def change(db: Connection, portal_id: int, **values: Any) -> None:
    if "edits" in values:
        values["edits"] = {name: asdict(edit) for name, edit in values["edits"].items()}
    db.execute(portals.update().where(portals.c.id == portal_id).values(values))


def describe(db: Connection, portal_id: int, service: Service) -> None:
    change(db, portal_id, service=service.to_json())


def count_requests(db: Connection, portal_id: int, number: int) -> None:
    change(db, portal_id, requests=portals.c.requests + number)


def load(db: Connection, ids: Collection[int] | None = None) -> list[Portal]:
    """All of them, or those of these ids."""
    served = select(portal_topics.c.portal_id, topics.c.path).join(topics).where(~topics.c.retired)
    query = select(portals)
    if ids is not None:
        served, query = served.where(portal_topics.c.portal_id.in_(ids)), query.where(portals.c.id.in_(ids))
    paths = defaultdict(list)
    for portal_id, path in db.execute(served.order_by(topics.c.path)):
        paths[portal_id].append(path)
    # MySQL 8 sorts whole rows, and fails where one is larger than its buffer.
    rows = sorted(db.execute(query), key=lambda row: (row.found_at, row.name))
    return [
        Portal(
            described=Service.from_json(row.service),
            edits={name: Edit(**edit) for name, edit in row.edits.items()},
            topics=paths[row.id],
            **{name: getattr(row, name) for name in _PLAIN},
        )
        for row in rows
    ]


def field_types(db: Connection, portal_id: int) -> Mapping[str, Any]:
    return dict(db.scalar(select(portals.c.field_types).where(portals.c.id == portal_id)) or {})


def id_of(db: Connection, name: str) -> int | None:
    return next(map(int, db.scalars(select(portals.c.id).where(portals.c.name == name))), None)


def ids_by_host(db: Connection) -> dict[int, set[int]]:
    """By the id of the host on whose pages they were found."""
    query = select(urls.c.host_id, portals.c.id).join_from(portals, urls, urls.c.id == portals.c.page_id)
    found = defaultdict(set)
    for host_id, portal_id in db.execute(query):
        found[host_id].add(portal_id)
    return dict(found)


def serve(db: Connection, portal_id: int, topic_id: int) -> None:
    upsert(db, portal_topics, [{"portal_id": portal_id, "topic_id": topic_id}])


def clear_off_topic(db: Connection, first_model_id: int) -> None:
    """Clear the off-topic mark of portals that got it under other labels."""
    db.execute(portals.update().where(portals.c.off_topic_for != first_model_id).values(off_topic_for=None))


def page_scores(db: Connection, page_ids: Collection[int]) -> dict[int, float]:
    """Confidence plus authority, of those pages that are filed."""
    best = func.max(filings.c.confidence + filings.c.authority)
    query = select(filings.c.document_id, best).group_by(filings.c.document_id)
    return {row[0]: row[1] for row in select_in(db, query, filings.c.document_id, page_ids)}


def host_counts(db: Connection, hosts: Collection[str]) -> dict[str, HostCount]:
    """Counts the pages that were reached by links, not through records."""
    states = (UrlState.FETCHED, UrlState.QUEUED)
    fetched, queued = (func.count(case((urls.c.state == state, urls.c.id)).distinct()) for state in states)
    query = (
        select(urls.c.host_id, fetched, func.count(filings.c.document_id.distinct()), queued)
        .outerjoin(filings, filings.c.document_id == urls.c.id)
        .where(urls.c.source != Source.PORTAL)
        .group_by(urls.c.host_id)
    )
    rows = select_in(db, query, urls.c.host_id, set(map(key, hosts)))
    found = {host_id: HostCount(*counts) for host_id, *counts in rows}
    return {host: found.get(key(host), HostCount()) for host in hosts}
