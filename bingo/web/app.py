"""The site, the API, the Web Services and the administration, as one application."""

from collections.abc import Collection
from importlib.metadata import version

from fastapi import FastAPI
from fastapi.staticfiles import StaticFiles

from bingo.fetch.rendering import RenderingFetcher
from bingo.project import Project
from bingo.project.reloading import Reloader
from bingo.web import admin, api, errors, feedback, feeds, pages, results, services
from bingo.web.guards import RateLimit
from bingo.web.recent import Recent
from bingo.web.rendering import FOLDER
from bingo.web.searching import PortalGateway
from bingo.web.security import SecurityMiddleware


def create(project: Project, fetcher: RenderingFetcher, names: Collection[str] = ()) -> FastAPI:
    """If `names` is given, only those host names and that of `site.url` are served."""
    app = FastAPI(
        title="bingo", version=version("bingo-crawler"), docs_url=None, redoc_url=None, redirect_slashes=False
    )
    app.mount("/static", StaticFiles(directory=FOLDER / "static"))
    portals = PortalGateway(project, fetcher)
    app.state.gateway, app.state.feedback_limit = portals, RateLimit()
    app.state.recent_feedback = Recent(feedback.MAX_OPEN)
    for module in (pages, results, feeds, feedback, api, services):
        app.include_router(module.router)
    errors.install(app)
    admin.install(app, project, fetcher)
    app.add_middleware(SecurityMiddleware, Reloader(project, fetcher.reconfigure), names)
    return app
