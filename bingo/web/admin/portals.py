"""The portals: adding and reviewing them, editing their parameters, and trying them out."""

import asyncio
from collections.abc import Sequence
from functools import partial
from typing import Literal

from fastapi import APIRouter, HTTPException, Response

from bingo.administration.crawls import check_contact
from bingo.errors import InputError
from bingo.ingest.records import SavedRecord
from bingo.model.urls import normalize
from bingo.portals import registry, reports
from bingo.portals.caller import PortalCaller
from bingo.portals.discovery import add_portals
from bingo.portals.html import labelling
from bingo.portals.records.removal import remove_records
from bingo.store.portals import portal_wrappers
from bingo.store.portals.portals import Portal, PortalState
from bingo.web.admin.context import AdminContext, CurrentAdmin, positive_int
from bingo.web.rendering import absolute_url, redirect
from portal_wrapping.service import Values
from portal_wrapping.wsdl import write_wsdl

_PAGE_SIZE = 50
_VERSIONS = 5

router = APIRouter(prefix="/admin")


def portal_of(admin: AdminContext) -> Portal:
    try:
        return registry.named(admin.project, admin.param("name"))
    except InputError as error:
        raise HTTPException(404, str(error)) from error


@router.get("/portals")
def show_list(admin: CurrentAdmin) -> Response:
    """Candidates come first, in the registry's order."""
    project, state = admin.project, partial(registry.state, admin.project)
    ranked = sorted(registry.ranked(project), key=lambda each: state(each) != PortalState.CANDIDATE)
    chosen = [each for each in ranked if admin.param("state") in ("", state(each))]
    number = positive_int(admin.param("page"), "The page") or 1
    shown = reports.summaries(project, chosen[(number - 1) * _PAGE_SIZE :][:_PAGE_SIZE])
    more = len(chosen) > number * _PAGE_SIZE
    return admin.page(
        "portals", portals=shown, total=len(ranked), states=PortalState, number=number, more=more
    )


@router.post("/portals/add")
async def add(admin: CurrentAdmin) -> Response:
    fetcher, typed = admin.services.fetcher, admin.form["url"]
    with admin.show_errors_on(show_list):
        check_contact(admin.project)
        if not (url := normalize(typed)):
            raise InputError(f'"{typed[:200]}" is not a URL that starts with http:// or https://.')
        added = await add_portals(admin.project, fetcher, url)
    names = [each.name for each in added]
    return admin.done(f"Registered {', '.join(names)}.", "/admin/portal", name=names[0])


@router.get("/portal")
def show(admin: CurrentAdmin) -> Response:
    return _page(admin, None)


def _page(admin: AdminContext, records: Sequence[SavedRecord] | None) -> Response:
    portal = portal_of(admin)
    with admin.project.store.transaction() as db:
        versions = portal_wrappers.versions(db, portal.id, _VERSIONS)
    return admin.page(
        "portal",
        portal=portal,
        summary=reports.summaries(admin.project, [portal])[0],
        versions=versions,
        wrapper=labelling.present_wrapper(admin.project, portal),
        records=records,
        values=reports.typed_fields(portal),
    )


@router.post("/portal/review")
def review(admin: CurrentAdmin, decision: Literal["approved", "rejected"]) -> Response:
    portal = portal_of(admin)
    registry.review(admin.project, portal, PortalState(decision))
    notice = f"{portal.name} is {decision}."
    has_records = decision == "rejected" and reports.summaries(admin.project, [portal])[0].records
    if admin.form["in_list"] and not has_records:  # its own page offers to remove them
        return admin.done(notice, "/admin/portals", state=admin.param("state"))
    return admin.done(notice, "/admin/portal", name=portal.name)


@router.post("/portal/records/remove")
def remove(admin: CurrentAdmin) -> Response:
    portal = portal_of(admin)
    with admin.show_errors_on(show):
        count = remove_records(admin.project, portal)
    return admin.done(f"Its records are removed ({count:,}).", "/admin/portal", name=portal.name)


@router.post("/portal/rename")
def rename(admin: CurrentAdmin) -> Response:
    portal, name = portal_of(admin), admin.form["new_name"]
    with admin.show_errors_on(show):
        registry.rename(admin.project, portal, name)
    return admin.done(f"{portal.name} is now called {name}.", "/admin/portal", name=name)


@router.post("/portal/edit")
def edit(admin: CurrentAdmin) -> Response:
    portal, form = portal_of(admin), admin.form
    changes = {key: None if form["reset"] else form[key] or None for key in ("name", "fixed", "concept")}
    with admin.show_errors_on(show):
        registry.edit(admin.project, portal, admin.param("parameter"), changes)
    return admin.done("The parameter is saved.", "/admin/portal", name=portal.name)


@router.post("/portal/query")
async def query(admin: CurrentAdmin) -> Response:
    with admin.show_errors_on(show):
        portal, values = await arguments(admin)
        records = await PortalCaller(admin.project, admin.services.fetcher).call(portal, values)
    return await asyncio.to_thread(_page, admin, records)


async def arguments(admin: AdminContext) -> tuple[Portal, Values]:
    """The approved portal that the request names, and the values typed into its form."""
    portal = await asyncio.to_thread(registry.callable_named, admin.project, admin.param("name"))
    typed = ((each.name, admin.form[f"value.{each.name}"]) for each in portal.service.inputs)
    return portal, tuple((name, value) for name, value in typed if value)


@router.post("/portal/harvest")
def harvest(admin: CurrentAdmin) -> Response:
    with admin.show_errors_on(show):
        portal = registry.callable_named(admin.project, admin.param("name"))
        max_pages = positive_int(admin.form["max_pages"], "The number of requests")
        options = [f"--{name}" for name in ("details", "refresh") if admin.form[name]]
        admin.services.crawls.harvest(admin.project, portal.name, max_pages, options)
    return redirect(admin.request, "/admin")


@router.get("/portal/wsdl")
def wsdl(admin: CurrentAdmin) -> Response:
    portal = portal_of(admin)
    address = absolute_url(admin.request, f"/services/{portal.name}")
    document = write_wsdl(reports.web_service(portal), address).decode()
    return admin.page("wsdl", portal=portal, document=document, address=address)
