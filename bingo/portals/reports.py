"""What is shown of portals and their records."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import date, datetime
from typing import Any

from bingo.model.field_schema import FieldSchema, TypedField
from bingo.portals import registry
from bingo.project import Project
from bingo.store.content import directory
from bingo.store.portals import portal_records, portal_wrappers, portals
from bingo.store.portals.portals import Portal, PortalState
from classifiers.tree import within
from portal_wrapping import matching
from portal_wrapping.queries.sources import choices
from portal_wrapping.service import Kind, Parameter, Role, Service, Type
from portal_wrapping.wsdl import Interface, interface

MAX_FIELDS = 12


@dataclass(frozen=True)
class Summary:
    name: str
    url: str
    method: str
    state: PortalState
    topics: Sequence[str]
    records: int
    waiting: int  # of them, to be read again with its latest wrapper
    requests: int
    needs_labels: bool
    wrapper: str | None  # how its latest version came about
    note: str | None  # what an administrator should know


@dataclass(frozen=True)
class ExportedRecord:
    portal: str
    url: str | None
    fields: Mapping[str, Any]
    topic: str | None
    topics: Sequence[str]
    confidence: float | None
    id: int
    values: Mapping[str, Any]
    published: date | None
    gone_at: datetime | None


def summaries(project: Project, listed: Sequence[Portal]) -> list[Summary]:
    with project.store.transaction() as db:
        counts = portal_records.counts(db)
        latest = {each.id: portal_wrappers.versions(db, each.id, 1) for each in listed if each.requests}
        waiting = {
            id_: portal_records.count_waiting(db, id_, one.id) for id_, own in latest.items() for one in own
        }
        unreadable = {id_: portal_records.count_unreadable(db, id_) for id_ in latest if id_ in counts}
    return [
        Summary(
            portal.name,
            portal.described.action,
            portal.described.method,
            registry.state(project, portal),
            portal.topics,
            counts.get(portal.id, 0),
            waiting.get(portal.id, 0),
            portal.requests,
            portal.unwrapped is not None,
            next((version.cause for version in latest.get(portal.id, ())), None),
            _note(project, portal, waiting.get(portal.id, 0), unreadable.get(portal.id, 0)),
        )
        for portal in listed
    ]


def _note(project: Project, portal: Portal, waiting: int, unreadable: int) -> str | None:
    if registry.state(project, portal) is PortalState.CANDIDATE:
        rule = f'portals.approve is "{project.settings.portals.approve}"'
        return f"needs review: {rule if portal.searchable else portal.reason}"
    notes = {"suspended": portal.suspended, "failed": portal.problem, "needs labels": portal.unwrapped}
    if portal.described.kind is Kind.BOX and not (portal.problem or portal.suspended):
        notes["untried"] = "its search box is tried with the first query"
    notes["waiting"] = (
        f"{waiting:,} of its records are yet to be read with the new wrapper" if waiting else None
    )
    notes["unreadable"] = (
        f"the own pages of {unreadable:,} records do not fit their wrapper" if unreadable else None
    )
    return "; ".join(f"{kind}: {text}" for kind, text in notes.items() if text) or None


def look_up(project: Project, topic: str | None = None, concept: str | None = None) -> list[Portal]:
    """The portals that serve a topic, and whose stored mapping has a concept or a value."""
    found = registry.ranked(project)
    if topic:
        path = project.topic(topic)
        found = [portal for portal in found if any(within(served, path) for served in portal.topics)]
    return [portal for portal in found if _knows(project, portal, concept)] if concept else found


def _knows(project: Project, portal: Portal, concept: str) -> bool:
    mapping = registry.stored_mapping(project, portal)
    return bool(mapping.parameter(concept) or mapping.value(concept))


def form_fields(project: Project) -> dict[str, list[str]]:
    """The fields that the portals can be asked for, the commonest first, each with any values they offer."""
    alike: dict[str, list[Parameter]] = {}
    for portal in registry.usable(project):
        if filters := portal.service.with_role(Role.FILTER):
            names = _equivalents(registry.stored_mapping(project, portal), alike)
            for each in filters:
                alike.setdefault(names.get(each.name, each.meaning), []).append(each)
    commonest = sorted(alike, key=lambda name: -len(alike[name]))[:MAX_FIELDS]
    return {name: _offered(alike[name]) for name in commonest}


def _equivalents(mapping: matching.Mapping, names: Iterable[str]) -> dict[str, str]:
    """For a portal's parameters, the names that mean the same."""
    found = ((mapping.parameter(name), name) for name in names)
    return {match.parameter: name for match, name in found if match and match.is_equivalent}


def _offered(parameters: Sequence[Parameter]) -> list[str]:
    options = (option for each in parameters if each.type is Type.ENUMERATION for option in choices(each))
    return list(dict.fromkeys(option.label or option.value for option in options))


def typed_fields(portal: Portal) -> list[TypedField]:
    return list(FieldSchema.from_json(portal.field_types).fields.values())


def web_service(portal: Portal, service: Service | None = None) -> Interface:
    """`service` is shown in place of the portal's own."""
    kinds = {each.name: each.type.kind for each in typed_fields(portal)}
    return interface(portal.name, service or portal.service, kinds)


def all_records(
    project: Project, since: datetime | None = None, *, everything: bool = False
) -> Iterator[ExportedRecord]:
    """Private and withheld ones only with `everything`, and those that are gone also with `since`."""
    with project.store.transaction() as db:
        names = {portal.id: portal.name for portal in portals.load(db)}
        for ids in portal_records.batches(db, since, public_only=not everything):
            entries = portal_records.load(db, ids)
            for each in directory.listings(db, ids):
                entry = entries[each.id]
                yield ExportedRecord(
                    names[entry.portal_id],
                    each.url,
                    entry.fields,
                    each.topic,
                    each.topics,
                    each.confidence,
                    each.id,
                    each.values,
                    each.published,
                    each.gone_at,
                )
