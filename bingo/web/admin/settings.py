"""The crawl's parameters."""

from fastapi import APIRouter, Response

from bingo.administration import parameters
from bingo.web.admin.context import CurrentAdmin

router = APIRouter(prefix="/admin/settings")


@router.get("")
def show(admin: CurrentAdmin) -> Response:
    return admin.page("settings", groups=parameters.GROUPS)


@router.post("")
def save(admin: CurrentAdmin) -> Response:
    typed = {key: admin.form[key] for key in parameters.PARAMETERS if admin.form.all(key)}
    before = {key: admin.form[f"was.{key}"] for key in typed if admin.form.all(f"was.{key}")}
    with admin.show_errors_on(show):
        parameters.save(admin.project, typed, before)
    return admin.done("Saved. The next crawl uses these settings.", "/admin")
