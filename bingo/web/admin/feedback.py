"""The queue of readers' feedback."""

from typing import Annotated

from fastapi import APIRouter, Query, Response

from bingo.tuning import feedback
from bingo.web.admin.context import AtDesk

ItemIds = Annotated[list[Annotated[int, Query(gt=0, lt=2**31)]], Query(alias="item")]

router = APIRouter(prefix="/admin")


@router.get("/feedback")
def show(desk: AtDesk) -> Response:
    return desk.page("feedback", cases=feedback.oldest(desk.project))


@router.post("/feedback/accept")
def accept(desk: AtDesk, item: Annotated[int, Query(gt=0, lt=2**31)]) -> Response:
    with desk.form_on(show):
        done = feedback.accept(desk.project, item, desk.form["topic"])
    return desk.done(done, "/admin/feedback")


@router.post("/feedback/dismiss")
def dismiss(desk: AtDesk, items: ItemIds) -> Response:
    feedback.dismiss(desk.project, items)
    return desk.done("Dismissed.", "/admin/feedback")
