"""Rendering pages. Template output is escaped, and URLs include the proxy's prefix."""

from functools import partial
from pathlib import Path
from urllib.parse import urlencode

from fastapi import Request
from fastapi.responses import HTMLResponse, RedirectResponse
from jinja2 import Environment, FileSystemLoader, StrictUndefined

from bingo.extract import FORMATS, READERS
from bingo.web.filters import FILTERS
from bingo.web.languages import COOKIE, LANGUAGES, language_of
from bingo.web.parameters import MAX_LIVE_PAGES
from bingo.web.request_project import project_of

FOLDER = Path(__file__).parent
_COOKIE_SECONDS = 365 * 86400

environment = Environment(
    loader=FileSystemLoader([FOLDER / "templates", FOLDER / "admin" / "templates"]),
    autoescape=True,
    extensions=["jinja2.ext.do"],
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
environment.filters.update(FILTERS)
environment.globals.update(readers=READERS, formats=FORMATS, max_live_pages=MAX_LIVE_PAGES)


def url(request: Request, path: str, /, **query: object) -> str:
    """The address of one of our paths. A list repeats its parameter; None and "" are left out."""
    encoded = urlencode({key: value for key, value in query.items() if value not in (None, "")}, doseq=True)
    return f"{project_of(request).settings.site.prefix}{path}{'?' * bool(encoded)}{encoded}"


def absolute_url(request: Request, path: str, /, **query: object) -> str:
    site = project_of(request).settings.site
    origin = site.url.removesuffix(site.prefix) if site.url else str(request.base_url).rstrip("/")
    return origin + url(request, path, **query)


def redirect(request: Request, path: str, /, **query: object) -> RedirectResponse:
    """A 303 to one of our paths, as the response to a form."""
    return RedirectResponse(url(request, path, **query), 303)


def render(request: Request, template: str, /, status: int = 200, **context: object) -> HTMLResponse:
    """Every template gets the `common` variables below, in addition to `context`."""
    project, language = project_of(request), language_of(request)
    common = {
        "request": request,
        "site": project.settings.site,
        "known_topics": project.tree.topics,  # the store may still have topics removed from bingo.toml
        "url": partial(url, request),
        "language": language,
        "languages": LANGUAGES.values(),
        "_": language.gettext,
        "ngettext": language.ngettext,
    }
    response = HTMLResponse(environment.get_template(template).render(common | context), status)
    response.headers["Vary"] = "Accept-Language, Cookie"
    if request.query_params.get("lang") == language.code:
        response.set_cookie(COOKIE, language.code, _COOKIE_SECONDS, path=url(request, "/"), httponly=True)
    return response
