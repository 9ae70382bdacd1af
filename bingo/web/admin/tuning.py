"""Making topics better: marking the pages that are worth it, adopting clusters, and retraining."""

from typing import Annotated

from fastapi import APIRouter, Query, Response

from bingo.errors import InputError
from bingo.store.content import documents
from bingo.tuning import clusters, corrections
from bingo.tuning.report import latest_report
from bingo.web.admin import topics
from bingo.web.admin.context import AtDesk, Desk, whole_number
from bingo.web.rendering import redirect

PageId = Annotated[int, Query(ge=-(2**63), lt=2**63)]

router = APIRouter(prefix="/admin")


@router.get("/topic/review")
def review(desk: AtDesk) -> Response:
    report = latest_report(desk.project, desk.topic)
    with desk.project.store.transaction() as db:
        pages = documents.load(db, [each.id for each in report.worth_labelling] if report else [])
    return desk.page("review", topic=desk.topic, report=report, pages=pages)


@router.post("/topic/mark")
def mark(desk: AtDesk, page: PageId, right: bool) -> Response:
    with desk.form_on(review):
        (corrections.move_page if right else corrections.reject_page)(desk.project, page, desk.topic)
    if desk.form["quietly"]:  # the page's script stays where it is
        return Response(status_code=204)
    return redirect(desk.request, "/admin/topic/review", topic=desk.topic)


@router.post("/topic/withdraw")
def withdraw(desk: AtDesk, page: PageId) -> Response:
    with desk.form_on(topics.show):
        corrections.withdraw(desk.project, page, desk.topic)
    return desk.done("Taken back. A retraining files the page anew.", "/admin/topic", topic=desk.topic)


@router.get("/topic/clusters")
def groups(desk: AtDesk) -> Response:
    try:
        return desk.page("clusters", topic=desk.topic, groups=_groups(desk), reason=None)
    except InputError as error:
        return desk.page("clusters", topic=desk.topic, groups=[], reason=str(error))


@router.post("/topic/adopt")
def adopt(desk: AtDesk, group: int) -> Response:
    with desk.form_on(groups):
        found = _groups(desk)
        if 0 < group <= len(found) and " ".join(found[group - 1].words) != desk.form["words"]:
            raise InputError("The topic's pages have changed, and so have its groups. Choose again.")
        subtopic = clusters.adopt(desk.project, desk.topic, found, group, desk.form["name"])
    return desk.done(f"Added {subtopic.path}. A retraining fills it.", "/admin/topic", topic=subtopic.path)


def _groups(desk: Desk) -> list[clusters.Group]:
    return clusters.groups(
        desk.project, desk.topic, whole_number(desk.asked("count"), "The number of groups")
    )


@router.get("/retrain")
def retraining(desk: AtDesk) -> Response:
    return desk.page("retrain", attempt=desk.office.retrainings.latest(desk.project))


@router.post("/retrain/try")
def try_retraining(desk: AtDesk) -> Response:
    with desk.form_on(retraining):
        desk.office.retrainings.start(desk.project)
    return redirect(desk.request, "/admin/retrain")


@router.post("/retrain/accept")
def accept_retraining(desk: AtDesk) -> Response:
    with desk.form_on(retraining):
        desk.office.retrainings.accept(desk.project)
    return redirect(desk.request, "/admin/retrain")
