"""The registry, which stands in for UDDI: forms become portals, and people review and edit them."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import chain, count
from urllib.parse import urlsplit

from bingo.errors import InputError
from bingo.model.redaction import secrets_in
from bingo.model.urls import host_of, key, normalize, url_key
from bingo.portals.offers import FormOffer
from bingo.project import Project
from bingo.project.publishing import published_scopes
from bingo.settings import suggestion
from bingo.store import Db
from bingo.store.content import privacy
from bingo.store.portals import portal_mappings, portal_queries, portals
from bingo.store.portals.portals import Portal, PortalState
from portal_wrapping import matching
from portal_wrapping.describing import identifier
from portal_wrapping.endpoints.services import box_service
from portal_wrapping.forms import Purpose
from portal_wrapping.service import Edit, Kind, Service, ServiceError
from portal_wrapping.submission import filled

_NAME = re.compile(r"[a-z][a-z0-9]*(?:-[a-z0-9]+)*")
_MAX_NAME = 100
# As in "2,819 rows" or "Inbox (12)", but not in "Films of 1985".
_COUNTS = re.compile(r"\(\d[\d.,]*\)|\b(?:\d{1,3}(?:[., ]\d{3})+|(?!(?:19|20)\d\d\b)\d+)\+?(?: [^\W\d]+|$)")


def register(project: Project, found: Sequence[FormOffer], *, invited: bool = False) -> list[Portal]:
    """Register the forms that may be searches, and return their portals. Forms that write stay out.

    A known portal keeps its description, unless a person has `invited` it to be read again.
    """
    richest = sorted(found, key=lambda offer: (offer.verdict.searchable, len(offer.service.inputs)))
    wanted = {key(offer.service.identity): offer for offer in richest if _may_search(project, offer)}
    if not wanted:
        return []

    def write(db: Db) -> list[Portal]:
        known = {portal.id: portal for portal in portals.load(db, wanted)}
        for id_, offer in wanted.items():
            if id_ not in known or invited:
                _describe(db, id_, offer, known.get(id_), invited)
        return portals.load(db, wanted)

    return project.store.retry_transaction(write)


def _describe(db: Db, id_: int, offer: FormOffer, before: Portal | None, invited: bool) -> None:
    name, verdict = before.name if before else next(_free_names(db, offer)), offer.verdict
    if before and before.described.kind in (Kind.JSON, Kind.DRIVEN) and offer.service.kind is Kind.FORM:
        box = box_service(offer.service.identity, offer.page, before.described.parameters[0].name)
        offer = replace(offer, service=box)
    portals.add(
        db, Portal(id_, name, offer.service, verdict.searchable, verdict.reason, url_key(offer.page), invited)
    )
    if before:
        portals.change(db, id_, suspended=None, problem=None)
        if before.described.inputs != offer.service.inputs:
            portal_queries.forget(db, id_)


def redescribe(project: Project, portal: Portal, service: Service) -> Portal:
    """With what a browser has found out about its search."""

    def write(db: Db) -> Portal:
        portals.describe(db, portal.id, service)
        if (portal.described.kind, portal.described.inputs) != (service.kind, service.inputs):
            portal_queries.forget(db, portal.id)
        return portals.load(db, [portal.id])[0]

    return project.store.retry_transaction(write)


def _may_search(project: Project, offer: FormOffer) -> bool:
    action = normalize(offer.service.action)
    searches = offer.verdict.purpose in (Purpose.SEARCH, Purpose.UNSURE)
    return bool(searches and offer.service.inputs and action and not project.settings.crawl.refusal(action))


def _free_names(db: Db, offer: FormOffer) -> Iterator[str]:
    """Such as "example-org-search", or the page's title where the host is a bare address."""
    target = urlsplit(offer.service.action)
    host, step = (target.hostname or "").removeprefix("www."), target.path.rstrip("/").rpartition("/")[2]
    is_address = ":" in host or host.replace(".", "").isdigit()
    words = identifier(
        _COUNTS.sub(" ", offer.title[:300]) if is_address else f"{host} {step.partition('.')[0]}"
    )
    stem = words.replace("_", "-") or "portal"
    names = chain([stem], (f"{stem}-{number}" for number in count(2)))
    return (name for name in names if portals.id_of(db, name) is None)


def state(project: Project, portal: Portal) -> PortalState:
    return portal.state(project.settings.portals.approve)


def named(project: Project, name: str) -> Portal:
    with project.store.transaction() as db:
        if (id_ := portals.id_of(db, name)) is not None:
            return portals.load(db, [id_])[0]
        hint = suggestion(name, [portal.name for portal in portals.load(db)])
    raise InputError(f'There is no portal "{name}".{hint}', tip="`bingo portal list` shows them all.")


def callable_named(project: Project, name: str) -> Portal:
    """A portal that may be submitted to."""
    portal = named(project, name)
    if (now := state(project, portal)) in (PortalState.CANDIDATE, PortalState.REJECTED):
        raise InputError(
            f'The portal "{name}" is not approved ({now}).', tip="See `bingo portal show` and `approve`."
        )
    return portal


def ranked(project: Project) -> list[Portal]:
    """All portals, by their page's confidence and authority. That is also the queue for review."""
    with project.store.transaction() as db:
        everything = portals.load(db)
        standing = portals.page_scores(db, {portal.page_id for portal in everything})
    return sorted(everything, key=lambda portal: (not portal.searchable, -standing.get(portal.page_id, 0.0)))


def usable(project: Project) -> list[Portal]:
    """The portals that a live search may ask. Those that are known to serve a topic come first."""
    found = sorted(ranked(project), key=lambda portal: not portal.topics)
    return public(project, [portal for portal in found if is_usable(project, portal)])


def public(project: Project, listed: Sequence[Portal]) -> list[Portal]:
    """Those that a stranger may see and ask: neither their form nor their search takes credentials."""
    closed = [host for host in project.settings.host if host.has_credentials and not host.publish]
    pages = {portal.page_id for portal in listed}
    hidden = project.store.retry_transaction(lambda db: privacy.hidden(db, pages))

    def takes_secret(url: str) -> bool:
        is_signed = secrets_in(url) and host_of(url) not in published_scopes(project.settings)
        return bool(is_signed) or any(host.trusts(normalize(url) or url) for host in closed)

    return [
        portal
        for portal in listed
        if not (
            portal.page_id in hidden
            or takes_secret(portal.service.page)
            or takes_secret(portal.service.action.partition("?")[0])
        )
    ]


def is_usable(project: Project, portal: Portal) -> bool:
    """Whether harvests and live searches ask it by themselves."""
    return state(project, portal) is PortalState.APPROVED and not portal.suspended


def stored_mapping(project: Project, portal: Portal) -> matching.Mapping:
    found = project.store.retry_transaction(lambda db: portal_mappings.matches(db, portal.id))
    return matching.Mapping(portal.service, found, project.settings.language)


def mark(project: Project, portal: Portal, **marks: object) -> None:
    """`marks` are fields of a `Portal`."""
    project.store.retry_transaction(lambda db: portals.change(db, portal.id, **marks))


def review(project: Project, portal: Portal, decision: PortalState) -> None:
    mark(project, portal, decision=decision, invited=True, off_topic_for=None, suspended=None)


def rename(project: Project, portal: Portal, name: str) -> None:
    if not _NAME.fullmatch(name) or len(name) > _MAX_NAME:
        rule = f'use up to {_MAX_NAME} small letters, digits and "-", as in "city-library"'
        raise InputError(f'"{name[:200]}" is no name for a portal: {rule}.')
    with project.store.transaction() as db:
        if portals.id_of(db, name) not in (None, portal.id):
            raise InputError(f'Another portal is called "{name}".')
        portals.change(db, portal.id, name=name)


def edit(project: Project, portal: Portal, parameter: str, changes: Mapping[str, str | None]) -> None:
    """`changes` has the fields of an `Edit`. None takes an earlier change back."""
    try:
        target = portal.service.parameter(parameter)
        if (value := changes.get("fixed")) is not None:
            filled(target, value)
    except ServiceError as error:
        raise InputError(str(error)) from error
    field = target.fields[0]
    edits = {**portal.edits, field: replace(portal.edits.get(field, Edit()), **changes)}
    names = [each.name for each in portal.described.edited(edits).parameters]
    if (name := changes.get("name")) is not None and not (name and identifier(name) == name):
        raise InputError(
            f'"{name}" is no name for a parameter: use small letters and "_", as in "release_year".'
        )
    if len(set(names)) < len(names):
        raise InputError(f'Two parameters of "{portal.name}" would have the same name.')
    with project.store.transaction() as db:
        portals.change(db, portal.id, edits=edits, off_topic_for=None)
        if edits[field].name != portal.edits.get(field, Edit()).name or edits[field].fixed != target.fixed:
            portal_queries.forget(db, portal.id)  # they were for the service as it was before the edit
