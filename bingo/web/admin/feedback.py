"""The queue of readers' feedback."""

from typing import Annotated

from fastapi import APIRouter, Query, Response

from bingo.tuning import feedback
from bingo.web.admin.context import CurrentAdmin

ItemIds = Annotated[list[Annotated[int, Query(gt=0, lt=2**31)]], Query(alias="item")]

router = APIRouter(prefix="/admin")


@router.get("/feedback")
def show(admin: CurrentAdmin) -> Response:
    return admin.page("feedback", cases=feedback.oldest(admin.project))


@router.post("/feedback/accept")
def accept(admin: CurrentAdmin, item: Annotated[int, Query(gt=0, lt=2**31)]) -> Response:
    with admin.show_errors_on(show):
        done = feedback.accept(admin.project, item, admin.form["topic"])
    return admin.done(done, "/admin/feedback")


@router.post("/feedback/dismiss")
def dismiss(admin: CurrentAdmin, items: ItemIds) -> Response:
    feedback.dismiss(admin.project, items)
    return admin.done("Dismissed.", "/admin/feedback")
