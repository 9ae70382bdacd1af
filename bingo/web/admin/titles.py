"""Correcting the titles of pages."""

from fastapi import APIRouter, Response

from bingo.errors import InputError
from bingo.model.urls import normalize
from bingo.store.content import documents
from bingo.tuning.corrections import page_id
from bingo.tuning.titles import correct_title
from bingo.web.admin.context import CurrentAdmin

MAX_LISTED = 500

router = APIRouter(prefix="/admin")


@router.get("/titles")
def show_titles(admin: CurrentAdmin) -> Response:
    with admin.project.store.transaction() as db:
        corrected = documents.corrected_titles(db, MAX_LISTED)
    return admin.page("titles", corrected=corrected)


@router.post("/titles")
def set_title(admin: CurrentAdmin) -> Response:
    address, title = admin.form["url"], admin.form["title"]
    with admin.show_errors_on(show_titles):
        if not address:
            raise InputError("Give the page's URL.")
        correct_title(admin.project, page_id(admin.project, normalize(address) or address), title)
    return admin.done("The title is corrected." if title else "It has its own title again.", "/admin/titles")
