"""Labelling a portal's result pages by clicks, with a preview of the resulting wrapper."""

import asyncio
from collections.abc import Mapping

from fastapi import APIRouter, HTTPException, Response
from pydantic import TypeAdapter, ValidationError

from bingo.errors import BingoError, InputError
from bingo.fetch.errors import FetchError
from bingo.portals.html import labelling
from bingo.store.portals.portal_wrappers import SamplePage
from bingo.web.admin import portals
from bingo.web.admin.context import AdminContext, CurrentAdmin
from bingo.web.admin.portals import portal_of
from bingo.web.admin.sandbox import POLICY, sanitize
from bingo.web.rendering import redirect, url
from bingo.wrappers.files import as_input_error
from portal_wrapping.service import ServiceError
from portal_wrapping.wrappers import Record, Wrapper
from portal_wrapping.wrappers.labels import values

_LABELS = TypeAdapter(dict[str, list[list[tuple[str, str]]]])  # for each page, records of field and value

router = APIRouter(prefix="/admin/portal")


@router.post("/sample")
async def fetch_sample(admin: CurrentAdmin) -> Response:
    with admin.show_errors_on(portals.show):
        portal, query = await portals.arguments(admin)
        try:
            page = await labelling.fetch_sample(admin.project, admin.services.fetcher, portal, query)
        except ServiceError as error:
            raise InputError(str(error)) from error
        except FetchError as error:
            raise BingoError(f"The portal {portal.name} failed: {error}.") from error
    await asyncio.to_thread(labelling.keep_sample, admin.project, portal, page)
    return redirect(admin.request, "/admin/portal/label", name=portal.name)


@router.get("/label")
def show(admin: CurrentAdmin) -> Response:
    portal = portal_of(admin)
    return admin.page("label", portal=portal, pages=labelling.stored_pages(admin.project, portal))


@router.get("/frame")
def frame(admin: CurrentAdmin, page: str) -> Response:
    if not (sample := labelling.stored_pages(admin.project, portal_of(admin)).get(page)):
        raise HTTPException(404, "This result page is no longer stored.")
    with as_input_error():
        markup = sanitize(sample.html, url(admin.request, "/admin/static/frame.css"))
    headers = {"Content-Security-Policy": POLICY, "Cache-Control": "no-store"}
    return Response(markup, headers=headers, media_type="text/html")


@router.post("/preview")
def preview(admin: CurrentAdmin) -> dict[str, object]:
    """The records on each stored page, by a wrapper learned from the labels, or else by the current one."""
    portal, labels = portal_of(admin), _labels(admin)
    pages, remarks = labelling.stored_pages(admin.project, portal), list[str]()
    if any(labels.values()):
        wrapper, remarks = labelling.learn(pages, labels)
        return {"records": _read(wrapper, pages), "remarks": remarks}
    present = labelling.present_wrapper(admin.project, portal)
    return {"records": _read(present, pages) if present else {}, "remarks": remarks}


@router.post("/label")
def save(admin: CurrentAdmin) -> Response:
    portal = portal_of(admin)
    with admin.show_errors_on(show):
        wrapper, _ = labelling.learn(labelling.stored_pages(admin.project, portal), _labels(admin))
        labelling.use_wrapper(admin.project, portal, wrapper)
    notice = "The wrapper is saved. The next harvest or crawl reads the portal's records again with it."
    return admin.done(notice, "/admin/portal", name=portal.name)


def _labels(admin: AdminContext) -> dict[str, list[Record]]:
    try:
        given = _LABELS.validate_json(admin.form["labels"] or "{}")
    except ValidationError as error:
        raise InputError("The labels could not be read. Reload the page.") from error
    return {page: [_record(pairs) for pairs in records if pairs] for page, records in given.items()}


def _record(pairs: list[tuple[str, str]]) -> Record:
    """A field that is labelled twice is a list."""
    lists: dict[str, list[str]] = {}
    for field, value in pairs:
        lists.setdefault(field, []).append(value)
    return {field: each if len(each) > 1 else each[0] for field, each in lists.items()}


def _read(wrapper: Wrapper, pages: Mapping[str, SamplePage]) -> dict[str, list[list[tuple[str, str]]]]:
    with as_input_error():
        return {key: [list(values(each)) for each in wrapper.apply(page.html)] for key, page in pages.items()}
