"""The first page: the first steps, and the crawl with its controls and charts."""

from fastapi import APIRouter, Response

from bingo.administration.crawls import CRAWL
from bingo.administration.jobs import tail
from bingo.operations.status import status
from bingo.store.crawl import host_reports
from bingo.store.crawl.runs import Wish
from bingo.web.admin.charts import harvest_chart
from bingo.web.admin.context import AtDesk, whole_number
from bingo.web.rendering import redirect

_HOSTS = 15
_FAILURES = 10
_LOG_LINES = 30

router = APIRouter(prefix="/admin")


@router.get("")
def overview(desk: AtDesk) -> Response:
    crawls = desk.office.crawls
    activity, found = crawls.activity(desk.project), status(desk.project)
    with desk.project.store.transaction() as db:
        hosts, failures = host_reports.busiest(db, _HOSTS), host_reports.latest_failures(db, _FAILURES)
    return desk.page(
        "crawl",
        activity=activity,
        found=found,
        chart=harvest_chart(found),
        hosts=hosts,
        failures=failures,
        log=desk.discreet("\n".join(tail(crawls.jobs.log(CRAWL))[-_LOG_LINES:])),
    )


@router.get("/")
def overview_with_slash(desk: AtDesk) -> Response:
    return redirect(desk.request, "/admin")


@router.post("/crawl/start")
def start(desk: AtDesk) -> Response:
    with desk.form_on(overview):
        max_pages = whole_number(desk.form["max_pages"], "The number of requests")
        desk.office.crawls.start(desk.project, max_pages, desk.form["max_time"])
    return redirect(desk.request, "/admin")


@router.post("/crawl/ask")
def ask(desk: AtDesk, wish: Wish) -> Response:
    with desk.form_on(overview):
        desk.office.crawls.ask(desk.project, wish)
    return redirect(desk.request, "/admin")
