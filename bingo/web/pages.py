"""The site's public pages, except for the search results."""

import re

from fastapi import APIRouter, HTTPException, Request, Response
from fastapi.responses import FileResponse, PlainTextResponse

from bingo.portals.reports import form_fields
from bingo.project import Project
from bingo.search import Query, ranking, search, topic_counts
from bingo.search.fields import known
from bingo.search.filtering import listed_document
from bingo.store.search.details import Document
from bingo.web.parameters import PageParameters
from bingo.web.rendering import redirect, render, url
from bingo.web.request_project import CurrentProject

_NEWEST = 5
_PAGE_FIELDS = ("author", "published")
_DOCUMENT_ID = re.compile(r"(-?[0-9]{1,20})\W*")

router = APIRouter(include_in_schema=False)


@router.get("/")
def home(request: Request, project: CurrentProject) -> Response:
    counts, newest = topic_counts(project, Query()), search(project, Query(rank="new"), _NEWEST)
    return render(request, "home.html", params=PageParameters(), counts=counts, newest=newest)


@router.get("/advanced")
def advanced(request: Request, project: CurrentProject) -> Response:
    params, tree = PageParameters.valid_part(request.query_params), project.tree
    hierarchies: dict[str, list[str]] = {}
    for topic in tree.topics:
        hierarchies.setdefault(tree.hierarchy(topic), []).append(topic)
    mix = params.rank if params.rank and "=" in params.rank else ranking.MIX
    weights = dict.fromkeys(ranking.SIGNALS, "0") | dict(part.partition("=")[::2] for part in mix.split(","))
    filled = {name: value for name, value in params.query.fields if not name.startswith("-")}
    repeated = [f"{name}={value}" for name, value in params.query.fields if filled.get(name) != value]
    choices = {
        "hierarchies": hierarchies,
        "weights": weights,
        "fields": {name: [] for name in filled} | _offered_fields(project),
        "filled": filled,
        "repeated": repeated,
    }
    return render(request, "advanced.html", 200, params=params, **choices)


def _offered_fields(project: Project) -> dict[str, list[str]]:
    """With the values that the portals offer. One that no document has only serves a live search."""
    of_portals = form_fields(project)
    with project.store.transaction() as db:
        found = {
            name: of_portals.get(name, [])
            for name in (*of_portals, *_PAGE_FIELDS)
            if known(project, db, name)
        }
    return of_portals | found if project.settings.site.live_search else found


@router.get("/documents/{id}")
def show_document(request: Request, project: CurrentProject, id: str) -> Response:
    """A link that was copied from a sentence may end in its punctuation."""
    if not (found := _DOCUMENT_ID.fullmatch(id)):
        raise HTTPException(404, "This document is not in the directory.")
    if found[1] != id:
        return redirect(request, f"/documents/{found[1]}")
    return render(request, "document.html", document=document_or_404(project, int(id)), sent={}, message=None)


def document_or_404(project: Project, id_: int) -> Document:
    with project.store.transaction() as db:
        if document := listed_document(db, id_):
            return document
    raise HTTPException(404, "This document is not in the directory.")


@router.get("/suggest")
def suggest(request: Request) -> Response:
    return render(request, "suggest.html", sent={}, message=None)


@router.get("/imprint")
def imprint(request: Request, project: CurrentProject) -> Response:
    if not project.settings.site.imprint:
        raise HTTPException(404)
    return render(request, "imprint.html")


@router.get("/logo")
def logo(project: CurrentProject) -> Response:
    file = project.settings.site.logo
    if not (file and project.path(file).is_file()):
        raise HTTPException(404, "The file that site.logo names does not exist.")
    # An SVG may style itself, but runs no script even when it is opened alone.
    policy = "default-src 'none'; style-src 'unsafe-inline'; sandbox"
    return FileResponse(project.path(file), headers={"Content-Security-Policy": policy})


@router.get("/robots.txt")
def robots(request: Request) -> Response:
    """Keeps other crawlers out of the search, whose URLs are endless."""
    rules = (f"Disallow: {url(request, path)}\n" for path in ("/search", "/advanced", "/api/", "/admin"))
    return PlainTextResponse("".join(["User-agent: *\n", *rules]))
