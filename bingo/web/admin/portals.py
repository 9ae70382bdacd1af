"""The portals: adding and reviewing them, editing their parameters, and trying them out."""

import asyncio
from collections.abc import Sequence
from typing import Literal

from fastapi import APIRouter, HTTPException, Response

from bingo.administration.crawls import check_contact
from bingo.errors import BingoError, InputError
from bingo.fetch.errors import FetchError
from bingo.fetch.reading import read_reply
from bingo.ingest.records import Catch
from bingo.model.urls import normalize
from bingo.portals import registry, reports
from bingo.portals.calls import Caller
from bingo.portals.discovery import invite
from bingo.portals.html import labelling
from bingo.store.portals import portal_wrappers
from bingo.store.portals.portals import Portal, State
from bingo.web.admin.context import AtDesk, Desk, whole_number
from bingo.web.rendering import absolute_url, redirect
from portal_wrapping.service import Values
from portal_wrapping.wsdl import interface, write_wsdl

_A_PAGE = 50
_VERSIONS = 5

router = APIRouter(prefix="/admin")


def portal_of(desk: Desk) -> Portal:
    try:
        return registry.named(desk.project, desk.asked("name"))
    except InputError as error:
        raise HTTPException(404, str(error)) from error


@router.get("/portals")
def listing(desk: AtDesk) -> Response:
    """Candidates come first, in the registry's order."""
    project = desk.project
    ranked = sorted(
        registry.ranked(project), key=lambda each: registry.state(project, each) != State.CANDIDATE
    )
    chosen = [each for each in ranked if desk.asked("state") in ("", registry.state(project, each))]
    number = whole_number(desk.asked("page"), "The page") or 1
    shown = reports.summaries(project, chosen[(number - 1) * _A_PAGE :][:_A_PAGE])
    more = len(chosen) > number * _A_PAGE
    return desk.page("portals", portals=shown, total=len(ranked), states=State, number=number, more=more)


@router.post("/portals/add")
async def add(desk: AtDesk) -> Response:
    web, typed = desk.office.web, desk.form["url"]
    with desk.form_on(listing):
        check_contact(desk.project)
        if not (url := normalize(typed)):
            raise InputError(f'"{typed[:200]}" is not a URL that starts with http:// or https://.')
        try:
            added = await invite(web, await read_reply(await web.fetch(url)))
        except FetchError as error:
            raise BingoError(f"{url} was not fetched: {error}.") from error
    return desk.done(
        f"Registered {', '.join(each.name for each in added)}.", "/admin/portal", name=added[0].name
    )


@router.get("/portal")
def show(desk: AtDesk) -> Response:
    return _page(desk, None)


def _page(desk: Desk, caught: Sequence[Catch] | None) -> Response:
    portal = portal_of(desk)
    with desk.project.store.transaction() as db:
        versions = portal_wrappers.versions(db, portal.id, _VERSIONS)
    return desk.page(
        "portal",
        portal=portal,
        summary=reports.summaries(desk.project, [portal])[0],
        versions=versions,
        wrapper=labelling.present_wrapper(desk.project, portal),
        caught=caught,
    )


@router.post("/portal/review")
def review(desk: AtDesk, decision: Literal["approved", "rejected"]) -> Response:
    portal = portal_of(desk)
    registry.review(desk.project, portal, State(decision))
    notice = f"{portal.name} is {decision}."
    if desk.form["in_list"]:
        return desk.done(notice, "/admin/portals", state=desk.asked("state"))
    return desk.done(notice, "/admin/portal", name=portal.name)


@router.post("/portal/edit")
def edit(desk: AtDesk) -> Response:
    portal, form = portal_of(desk), desk.form
    changes = {key: None if form["reset"] else form[key] or None for key in ("name", "fixed", "concept")}
    with desk.form_on(show):
        registry.edit(desk.project, portal, desk.asked("parameter"), changes)
    return desk.done("The parameter is saved.", "/admin/portal", name=portal.name)


@router.post("/portal/query")
async def query(desk: AtDesk) -> Response:
    with desk.form_on(show):
        portal, values = await arguments(desk)
        caught = await Caller(desk.office.web).call(portal, values)
    return await asyncio.to_thread(_page, desk, caught)


async def arguments(desk: Desk) -> tuple[Portal, Values]:
    """An approved portal, and what was typed into its form."""
    portal = await asyncio.to_thread(registry.callable_named, desk.project, desk.asked("name"))
    typed = ((each.name, desk.form[f"value.{each.name}"]) for each in portal.service.inputs)
    return portal, tuple((name, value) for name, value in typed if value)


@router.post("/portal/harvest")
def harvest(desk: AtDesk) -> Response:
    with desk.form_on(show):
        portal = registry.callable_named(desk.project, desk.asked("name"))
        max_pages = whole_number(desk.form["max_pages"], "The number of requests")
        desk.office.crawls.harvest(desk.project, portal.name, max_pages)
    return redirect(desk.request, "/admin")


@router.get("/portal/wsdl")
def wsdl(desk: AtDesk) -> Response:
    portal = portal_of(desk)
    address = absolute_url(desk.request, f"/services/{portal.name}")
    document = write_wsdl(interface(portal.name, portal.service), address).decode()
    return desk.page("wsdl", portal=portal, document=document, address=address)
