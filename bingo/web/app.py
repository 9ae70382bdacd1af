"""The portal, the API, the Web Services and the administration, as one application."""

from collections.abc import Collection
from importlib.metadata import version

from fastapi import FastAPI
from fastapi.staticfiles import StaticFiles

from bingo.fetch.http import HttpFetcher
from bingo.project import Project
from bingo.project.reloading import Reloader
from bingo.web import admin, api, errors, feedback, feeds, readers, results, services
from bingo.web.rendering import FOLDER
from bingo.web.searching import PortalGateway
from bingo.web.security import SecurityMiddleware


def create(project: Project, fetcher: HttpFetcher, names: Collection[str] = ()) -> FastAPI:
    """With `names`, it answers to no other host names but that of `site.url`."""
    app = FastAPI(
        title="bingo", version=version("bingo-crawler"), docs_url=None, redoc_url=None, redirect_slashes=False
    )
    app.mount("/static", StaticFiles(directory=FOLDER / "static"))
    portals = PortalGateway(project, fetcher)
    pages = (readers.router, results.router(portals), feeds.router, feedback.router())
    for router in (*pages, api.router(portals), services.router(portals)):
        app.include_router(router)
    errors.install(app)
    admin.install(app, project, fetcher)
    app.add_middleware(SecurityMiddleware, Reloader(project, fetcher.reconfigure), names)
    return app
