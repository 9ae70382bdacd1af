"""Removing a URL or a host for good."""

from fastapi import APIRouter, Response

from bingo.errors import InputError
from bingo.tuning import removal
from bingo.web.admin.context import CurrentAdmin

router = APIRouter(prefix="/admin")


@router.get("/remove")
def plan_removal(admin: CurrentAdmin) -> Response:
    target, plan, problem = admin.param("target"), None, None
    try:
        plan = removal.plan(admin.project, target) if target else None
    except InputError as error:
        problem = str(error)
    return admin.page("remove", target=target, plan=plan, problem=problem)


@router.post("/remove")
def remove(admin: CurrentAdmin) -> Response:
    with admin.show_errors_on(plan_removal):
        removed = removal.remove(admin.project, admin.param("target"))
    return admin.done(f"Removed {removed}. No crawl fetches it again.", "/admin/remove")
