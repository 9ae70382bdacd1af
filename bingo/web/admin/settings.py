"""The crawl's parameters."""

from fastapi import APIRouter, Response

from bingo.administration import parameters
from bingo.web.admin.context import AtDesk

router = APIRouter(prefix="/admin/settings")


@router.get("")
def show(desk: AtDesk) -> Response:
    return desk.page("settings", groups=parameters.GROUPS)


@router.post("")
def save(desk: AtDesk) -> Response:
    typed = {key: desk.form[key] for key in parameters.PARAMETERS if desk.form.all(key)}
    before = {key: desk.form[f"was.{key}"] for key in typed if desk.form.all(f"was.{key}")}
    with desk.form_on(show):
        parameters.save(desk.project, typed, before)
    return desk.done("Saved. The next crawl uses these settings.", "/admin")
