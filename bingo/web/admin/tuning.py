"""Tuning topics: labelling the most informative pages, adopting clusters, and retraining."""

from typing import Annotated

from fastapi import APIRouter, Query, Response

from bingo.errors import InputError
from bingo.store.content import documents
from bingo.tuning import clusters, corrections
from bingo.tuning.report import latest_report
from bingo.web.admin import topics
from bingo.web.admin.context import AdminContext, CurrentAdmin, positive_int
from bingo.web.rendering import redirect

PageId = Annotated[int, Query(ge=-(2**63), lt=2**63)]

router = APIRouter(prefix="/admin")


@router.get("/topic/review")
def review(admin: CurrentAdmin) -> Response:
    report = latest_report(admin.project, admin.topic)
    with admin.project.store.transaction() as db:
        pages = documents.load(db, [each.id for each in report.worth_labelling] if report else [])
    return admin.page("review", topic=admin.topic, report=report, pages=pages)


@router.post("/topic/mark")
def mark(admin: CurrentAdmin, page: PageId, right: bool) -> Response:
    with admin.show_errors_on(review):
        (corrections.move_page if right else corrections.reject_page)(admin.project, page, admin.topic)
    if admin.form["quietly"]:  # sent by the page's script, which needs no redirect
        return Response(status_code=204)
    return redirect(admin.request, "/admin/topic/review", topic=admin.topic)


@router.post("/topic/withdraw")
def withdraw(admin: CurrentAdmin, page: PageId) -> Response:
    with admin.show_errors_on(topics.show):
        corrections.withdraw(admin.project, page, admin.topic)
    return admin.done("Taken back. A retraining files the page anew.", "/admin/topic", topic=admin.topic)


@router.get("/topic/clusters")
def groups(admin: CurrentAdmin) -> Response:
    try:
        return admin.page("clusters", topic=admin.topic, groups=_groups(admin), reason=None)
    except InputError as error:
        return admin.page("clusters", topic=admin.topic, groups=[], reason=str(error))


@router.post("/topic/adopt")
def adopt(admin: CurrentAdmin, group: int) -> Response:
    with admin.show_errors_on(groups):
        found = _groups(admin)
        if 0 < group <= len(found) and " ".join(found[group - 1].words) != admin.form["words"]:
            raise InputError("The topic's pages have changed, and so have its groups. Choose again.")
        subtopic = clusters.adopt(admin.project, admin.topic, found, group, admin.form["name"])
    return admin.done(f"Added {subtopic.path}. A retraining fills it.", "/admin/topic", topic=subtopic.path)


def _groups(admin: AdminContext) -> list[clusters.Group]:
    topic, count = admin.topic, positive_int(admin.param("count"), "The number of groups")
    return clusters.groups(admin.project, topic, count)


@router.get("/retrain")
def retraining(admin: CurrentAdmin) -> Response:
    return admin.page("retrain", attempt=admin.services.retrainings.latest(admin.project))


@router.post("/retrain/try")
def try_retraining(admin: CurrentAdmin) -> Response:
    with admin.show_errors_on(retraining):
        admin.services.retrainings.start(admin.project)
    return redirect(admin.request, "/admin/retrain")


@router.post("/retrain/accept")
def accept_retraining(admin: CurrentAdmin) -> Response:
    with admin.show_errors_on(retraining):
        admin.services.retrainings.accept(admin.project)
    return redirect(admin.request, "/admin/retrain")
