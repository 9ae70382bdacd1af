"""The queue of readers' feedback, and removing a URL or a host."""

from typing import Annotated

from fastapi import APIRouter, Query, Response

from bingo.errors import InputError
from bingo.tuning import queue, removal
from bingo.web.admin.desk import AtDesk

ItemIds = Annotated[list[Annotated[int, Query(gt=0, lt=2**31)]], Query(alias="item")]

router = APIRouter(prefix="/admin")


@router.get("/feedback")
def show(desk: AtDesk) -> Response:
    return desk.page("feedback", cases=queue.oldest(desk.project))


@router.post("/feedback/accept")
def accept(desk: AtDesk, item: Annotated[int, Query(gt=0, lt=2**31)]) -> Response:
    with desk.form_on(show):
        done = queue.accept(desk.project, item, desk.form["topic"])
    return desk.done(done, "/admin/feedback")


@router.post("/feedback/dismiss")
def dismiss(desk: AtDesk, items: ItemIds) -> Response:
    queue.dismiss(desk.project, items)
    return desk.done("Dismissed.", "/admin/feedback")


@router.get("/remove")
def plan_removal(desk: AtDesk) -> Response:
    target, plan, mistake = desk.asked("target"), None, None
    try:
        plan = removal.plan(desk.project, target) if target else None
    except InputError as error:
        mistake = str(error)
    return desk.page("remove", target=target, plan=plan, mistake=mistake)


@router.post("/remove")
def remove(desk: AtDesk) -> Response:
    with desk.form_on(plan_removal):
        removed = removal.remove(desk.project, desk.asked("target"))
    return desk.done(f"Removed {removed}. No crawl fetches it again.", "/admin/remove")
