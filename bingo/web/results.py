"""The search results page. It also serves as a topic's page and as the "What's new" list."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from fastapi import APIRouter, HTTPException, Request, Response
from fastapi.concurrency import run_in_threadpool

from bingo.project import Project
from bingo.search import QueryError, Results, facets_of, ranking
from bingo.search.fields import taken_from_words
from bingo.search.filtering import listed_document
from bingo.search.query import wrong_value
from bingo.web.errors import translated
from bingo.web.guards import is_cross_site
from bingo.web.parameters import PageParameters
from bingo.web.rendering import render
from bingo.web.request_project import CurrentProject
from bingo.web.searching import gateway_of, search_index
from classifiers.tree import lineage

PAGE_SIZE = 10

router = APIRouter(include_in_schema=False)


@dataclass(frozen=True)
class Branch:
    """A line of the topic tree beside the results."""

    path: str
    count: int | None
    is_chosen: bool
    selection: list[str]  # the topics that are chosen after a click on it


@router.get("/search")
async def show_results(request: Request, project: CurrentProject) -> Response:
    try:
        params = PageParameters.of_form(request.query_params)
        context = await run_in_threadpool(_context, project, params, _page_number(request))
    except QueryError as error:
        return await run_in_threadpool(_refusal, request, project, error)
    context |= await _from_the_portals(request, project, params, context["results"])
    status = context["live_error"].status_code if context["live_error"] else 200
    return await run_in_threadpool(render, request, "results.html", status, **context)


async def _from_the_portals(
    request: Request, project: Project, params: PageParameters, results: Results
) -> dict[str, Any]:
    """Whatever comes of it, the hits from the index are still shown."""
    unasked: dict[str, Any] = {"live": None, "live_hits": [], "live_error": None, "is_unconfirmed": False}
    if not params.live:
        return unasked
    # Another site's link must not make bingo send requests, so the reader has to confirm it.
    if project.settings.site.live_search and is_cross_site(request):
        return unasked | {"is_unconfirmed": True, "params": params.model_copy(update={"live": False})}
    try:
        live = await gateway_of(request).ask_once(request, params.query, params.live_pages)
    except HTTPException as error:
        return unasked | {"live_error": error}
    return unasked | {"live": live, "live_hits": live.excluding(results.hits)}


def _refusal(request: Request, project: Project, error: QueryError) -> Response:
    """The same controls with all that can be kept, so that the reader can correct the search."""
    context = _controls(project, PageParameters.valid_part(request.query_params))
    return render(request, "query_error.html", 400, **context, message=translated(request, error))


def _page_number(request: Request) -> int:
    typed = request.query_params.get("page") or "1"
    if not (typed.isdecimal() and len(typed) < 8 and int(typed)):
        raise wrong_value("page", typed)
    return int(typed)


def _controls(project: Project, params: PageParameters) -> dict[str, Any]:
    related = {params.similar_to, params.linking_to, params.linked_from}
    with project.store.transaction() as db:
        found = [listed_document(db, id_) for id_ in related if id_ is not None]
    return {
        "params": params,
        "has_words": params.query.has_words,
        "default_rank": ranking.default_rank(params.query),
        "titles": {document.id: document.title for document in found if document},
        "results": None,
        "counts": None,
        "branches": [],
    }


def _context(project: Project, params: PageParameters, page: int) -> dict[str, Any]:
    offset = (page - 1) * PAGE_SIZE
    results = search_index(project, params, PAGE_SIZE, offset)
    counts = facets_of(project, results)
    with project.store.transaction() as db:
        query = taken_from_words(project, db, params.query)
    return _controls(project, params) | {
        "has_words": query.has_words,
        "has_fields": bool(query.fields),
        "default_rank": ranking.default_rank(query),
        "results": results,
        "counts": counts,
        "offset": offset,
        "page": page,
        "pages": math.ceil(results.total / PAGE_SIZE),
        "branches": list(branches(project, params.topic, counts.topic, is_complete=not results.more)),
    }


def branches(
    project: Project, chosen: list[str], counts: Mapping[str, int], *, is_complete: bool = True
) -> Iterator[Branch]:
    """The top two levels, and each chosen topic with its ancestors and children, without empty topics.

    A click replaces the choice in the topic's own hierarchy, and keeps those in the others.
    Unless the counts are of all hits, a topic without one may still have some.
    """
    tree, opened = project.tree, {above for topic in chosen for above in lineage(topic)}
    for path in tree.topics:
        parent = path.rpartition("/")[0]
        is_near = "/" not in parent or parent in opened
        is_rival = any(tree.are_competitors(topic, path) for topic in chosen)
        if path in opened or (is_near and not is_rival and (path in counts or not is_complete)):
            others = [topic for topic in chosen if tree.hierarchy(topic) != tree.hierarchy(path)]
            is_above = path in opened and path not in chosen  # no count: it would widen the search
            yield Branch(
                path,
                None if is_above else counts.get(path, 0 if is_complete else None),
                path in chosen,
                [*others, path],
            )
