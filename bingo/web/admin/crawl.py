"""The first page: the first steps, and the crawl with its controls and charts."""

from fastapi import APIRouter, Response

from bingo.administration.crawls import CRAWL
from bingo.administration.jobs import tail
from bingo.operations.status import status
from bingo.store.crawl import host_reports
from bingo.store.crawl.runs import RunCommand
from bingo.web.admin.charts import harvest_chart
from bingo.web.admin.context import AtDesk, whole_number
from bingo.web.rendering import redirect

_HOSTS = 15
_FAILURES = 10
_LOG_LINES = 30

router = APIRouter(prefix="/admin")


@router.get("")
def overview(admin: AtDesk) -> Response:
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
        log=admin.discreet("\n".join(tail(crawls.jobs.log(CRAWL))[-_LOG_LINES:])),
    )


@router.get("/")
def overview_with_slash(admin: AtDesk) -> Response:
    return redirect(admin.request, "/admin")


@router.post("/crawl/start")
def start(admin: AtDesk) -> Response:
    with admin.form_on(overview):
        max_pages = whole_number(admin.form["max_pages"], "The number of requests")
        admin.services.crawls.start(admin.project, max_pages, admin.form["max_time"])
    return redirect(admin.request, "/admin")


@router.post("/crawl/ask")
def ask(admin: AtDesk, wish: RunCommand) -> Response:
    with admin.form_on(overview):
        admin.services.crawls.ask(admin.project, wish)
    return redirect(admin.request, "/admin")
