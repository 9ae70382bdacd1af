"""Removing a URL or a host for good."""

from fastapi import APIRouter, Response

from bingo.errors import InputError
from bingo.tuning import removal
from bingo.web.admin.context import AtDesk

router = APIRouter(prefix="/admin")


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
