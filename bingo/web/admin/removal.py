"""Removing a URL or a host for good."""

from fastapi import APIRouter, Response

from bingo.errors import InputError
from bingo.tuning import removal
from bingo.web.admin.context import AtDesk

router = APIRouter(prefix="/admin")


@router.get("/remove")
def plan_removal(admin: AtDesk) -> Response:
    target, plan, mistake = admin.asked("target"), None, None
    try:
        plan = removal.plan(admin.project, target) if target else None
    except InputError as error:
        mistake = str(error)
    return admin.page("remove", target=target, plan=plan, mistake=mistake)


@router.post("/remove")
def remove(admin: AtDesk) -> Response:
    with admin.form_on(plan_removal):
        removed = removal.remove(admin.project, admin.asked("target"))
    return admin.done(f"Removed {removed}. No crawl fetches it again.", "/admin/remove")
