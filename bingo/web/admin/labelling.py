"""Labelling a portal's stored pages by clicks, with a preview of the resulting wrapper."""

import asyncio
from collections import Counter
from collections.abc import Collection, Sequence

from fastapi import APIRouter, HTTPException, Response
from pydantic import TypeAdapter, ValidationError

from bingo.errors import BingoError, InputError
from bingo.fetch.errors import FetchError
from bingo.portals.html import labelling
from bingo.portals.html.teaching import Labels, Teaching
from bingo.store.portals.portal_wrappers import PageKind
from bingo.web.admin import portals
from bingo.web.admin.context import AdminContext, CurrentAdmin, positive_int
from bingo.web.admin.portals import portal_of
from bingo.web.admin.sandbox import POLICY, sanitize
from bingo.web.rendering import redirect, url
from bingo.wrappers.files import as_input_error
from portal_wrapping.service import ServiceError
from portal_wrapping.wrappers import Record

_LABELS = TypeAdapter(dict[str, list[list[tuple[str, str]]]])  # for each page, records of field and value
_NEXT = {
    PageKind.RESULTS: "The next harvest or crawl reads the portal's records again with it.",
    PageKind.DETAILS: "The next harvest that reads each record's own page reads them all again with it.",
}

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
    portal, kind = portal_of(admin), _kind(admin)
    teaching = Teaching(admin.project, portal, kind)
    return admin.page(
        "label",
        portal=portal,
        kind=kind,
        pages=teaching.pages,
        fields=teaching.present.fields if teaching.present else (),
        versions=labelling.history(admin.project, portal, kind),
    )


@router.get("/frame")
def frame(admin: CurrentAdmin, page: str) -> Response:
    if not (sample := Teaching(admin.project, portal_of(admin), _kind(admin)).pages.get(page)):
        raise HTTPException(404, "This page is no longer stored.")
    with as_input_error():
        markup = sanitize(sample.html, url(admin.request, "/admin/static/frame.css"))
    headers = {"Content-Security-Policy": POLICY, "Cache-Control": "no-store"}
    return Response(markup, headers=headers, media_type="text/html")


@router.post("/preview")
def preview(admin: CurrentAdmin) -> dict[str, object]:
    """The records on each stored page, by a wrapper learned from the labels, or else by the current one."""
    teaching, labels = Teaching(admin.project, portal_of(admin), _kind(admin)), _labels(admin)
    wrapper = teaching.learn(labels) if labels else teaching.present
    return {
        "records": teaching.preview(wrapper, labels) if wrapper else {},
        "remarks": teaching.remarks(wrapper, labels) if wrapper and labels else [],
    }


@router.post("/label")
def save(admin: CurrentAdmin) -> Response:
    portal, kind = portal_of(admin), _kind(admin)
    with admin.show_errors_on(show):
        teaching, labels = Teaching(admin.project, portal, kind), _labels(admin)
        wrapper = teaching.learn(labels)
        labelling.use_wrapper(admin.project, portal, wrapper, kind)
    notice = " ".join(["The wrapper is saved.", _NEXT[kind], *teaching.unlearned(wrapper, labels)])
    return admin.done(notice, "/admin/portal", name=portal.name)


@router.post("/restore")
def restore(admin: CurrentAdmin) -> Response:
    portal, kind = portal_of(admin), _kind(admin)
    with admin.show_errors_on(show):
        number = positive_int(admin.form["version"], "The version") or 0
        labelling.restore(admin.project, portal, number, kind)
    return admin.done(f"Version {number} is restored. {_NEXT[kind]}", "/admin/portal", name=portal.name)


def _kind(admin: AdminContext) -> PageKind:
    return PageKind.DETAILS if admin.param("kind") == PageKind.DETAILS else PageKind.RESULTS


def _labels(admin: AdminContext) -> Labels:
    try:
        given = _LABELS.validate_json(admin.form["labels"] or "{}")
    except ValidationError as error:
        raise InputError("The labels could not be read. Reload the page.") from error
    dropped = admin.form.all("drop")
    given = {
        page: [[p for p in pairs if p[0] not in dropped] for pairs in each] for page, each in given.items()
    }
    lists = {field for records in given.values() for pairs in records for field in _repeated(pairs)}
    records = {page: [_record(pairs, lists) for pairs in each if pairs] for page, each in given.items()}
    return Labels(records, admin.form["sparse"].split(), dropped)


def _repeated(pairs: Sequence[tuple[str, str]]) -> set[str]:
    return {field for field, count in Counter(field for field, _ in pairs).items() if count > 1}


def _record(pairs: Sequence[tuple[str, str]], lists: Collection[str]) -> Record:
    record: Record = {}
    for field, value in pairs:
        record[field] = [*record.get(field, ()), value] if field in lists else value
    return record
