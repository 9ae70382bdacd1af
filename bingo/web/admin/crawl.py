"""The overview page: steps to get started, and the crawl's controls and charts."""

from fastapi import APIRouter, Response

from bingo.administration.crawls import CRAWL
from bingo.administration.jobs import tail
from bingo.operations.status import status
from bingo.store.crawl import host_reports
from bingo.store.crawl.runs import RunCommand
from bingo.web.admin.charts import harvest_chart
from bingo.web.admin.context import CurrentAdmin, positive_int
from bingo.web.rendering import redirect

_HOSTS = 15
_FAILURES = 10
_LOG_LINES = 30

router = APIRouter(prefix="/admin")


@router.get("")
def overview(admin: CurrentAdmin) -> Response:
    crawls = admin.services.crawls
    activity, found = crawls.activity(admin.project), status(admin.project)
    with admin.project.store.transaction() as db:
        hosts, failures = host_reports.busiest(db, _HOSTS), host_reports.latest_failures(db, _FAILURES)
    return admin.page(
        "crawl",
        activity=activity,
        found=found,
        chart=harvest_chart(found),
        hosts=hosts,
        failures=failures,
        log=admin.redact("\n".join(tail(crawls.jobs.log(CRAWL))[-_LOG_LINES:])),
    )


@router.get("/")
def overview_with_slash(admin: CurrentAdmin) -> Response:
    return redirect(admin.request, "/admin")


@router.post("/crawl/start")
def start(admin: CurrentAdmin) -> Response:
    with admin.show_errors_on(overview):
        max_pages = positive_int(admin.form["max_pages"], "The number of requests")
        admin.services.crawls.start(admin.project, max_pages, admin.form["max_time"])
    return redirect(admin.request, "/admin")


@router.post("/crawl/command")
def send_command(admin: CurrentAdmin, command: RunCommand) -> Response:
    with admin.show_errors_on(overview):
        admin.services.crawls.ask(admin.project, command)
    return redirect(admin.request, "/admin")
