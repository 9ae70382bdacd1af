"""The administration: pages behind a login, and a crawl control API behind a token."""

from pathlib import Path

from fastapi import APIRouter, Depends, FastAPI, Request, Response
from fastapi.staticfiles import StaticFiles

from bingo.administration.crawls import Crawls
from bingo.administration.jobs import Jobs
from bingo.administration.retrainings import Retrainings
from bingo.fetch.rendering import RenderingFetcher
from bingo.project import Project
from bingo.web.admin import (
    api,
    crawl,
    feedback,
    labelling,
    login,
    portals,
    removal,
    settings,
    titles,
    topics,
    tuning,
)
from bingo.web.admin.context import AdminServices, FormError, admin_context
from bingo.web.guards import RateLimit


def install(app: FastAPI, project: Project, fetcher: RenderingFetcher) -> None:
    crawls = Crawls(Jobs(project.folder))
    app.state.services = AdminServices(fetcher, crawls, Retrainings(crawls), RateLimit())
    protected = APIRouter(dependencies=[Depends(admin_context)])
    for module in (crawl, settings, topics, tuning, titles, feedback, removal, portals, labelling):
        protected.include_router(module.router)
    app.include_router(protected, include_in_schema=False)
    app.include_router(login.router, include_in_schema=False)
    app.include_router(api.router)
    app.mount("/admin/static", StaticFiles(directory=Path(__file__).with_name("static")))

    @app.exception_handler(FormError)
    def show_form_again(request: Request, error: FormError) -> Response:
        return error.view(error.admin)
