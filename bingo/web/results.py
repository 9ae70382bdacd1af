"""The search results page. It also serves as a topic's page and as the "What's new" list."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from fastapi import APIRouter, HTTPException, Request, Response
from fastapi.concurrency import run_in_threadpool

from bingo.project import Project
from bingo.search import QueryError, facets_of, ranking
from bingo.search.engine import DEPTH
from bingo.store.content import documents
from bingo.web.languages import language_of
from bingo.web.parameters import Parameters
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
    params = Parameters(q=request.query_params.get("q", ""))
    try:
        params = Parameters.of_form(request.query_params)
        context = await run_in_threadpool(_context, project, params, _page_number(request))
    except QueryError as error:
        message = language_of(request).gettext(error.template, **error.values)
        return render(request, "query_error.html", 400, params=params, message=message)
    live, live_error = None, None
    try:
        if params.live:
            live = await gateway_of(request).ask(request, params.query)
    except HTTPException as error:  # the hits from the index are still shown
        live_error = error
    live_hits = live.excluding(context["results"].hits) if live else []
    status = live_error.status_code if live_error else 200
    context |= {"live": live, "live_hits": live_hits, "live_error": live_error}
    return await run_in_threadpool(render, request, "results.html", status, **context)


def _page_number(request: Request) -> int:
    typed = request.query_params.get("page") or "1"
    if not (typed.isdecimal() and len(typed) < 8 and int(typed)):
        raise QueryError('"{value}" is no value for "{name}".', value=typed[:100], name="page")
    return int(typed)


def _context(project: Project, params: Parameters, page: int) -> dict[str, Any]:
    query, offset = params.query, (page - 1) * PAGE_SIZE
    results = search_index(project, params, PAGE_SIZE, offset)
    related = {params.similar_to, params.linking_to, params.linked_from}
    with project.store.transaction() as db:
        titles = documents.titles(db, [id_ for id_ in related if id_ is not None])
    return {
        "params": params,
        "has_words": query.has_words,
        "rank": params.rank or ranking.default_rank(query),
        "results": results,
        "offset": offset,
        "page": page,
        "pages": math.ceil((min(results.total, DEPTH) if query.has_words else results.total) / PAGE_SIZE),
        "titles": titles,
        "branches": list(branches(project, params.topic, facets_of(project, results).topic)),
    }


def branches(project: Project, chosen: list[str], counts: Mapping[str, int]) -> Iterator[Branch]:
    """The top two levels, and each chosen topic with its ancestors and children, without empty topics.

    A click replaces the choice in the topic's own hierarchy, and keeps those in the others.
    """
    tree, opened = project.tree, {above for topic in chosen for above in lineage(topic)}
    for path in tree.topics:
        parent = path.rpartition("/")[0]
        is_near = "/" not in parent or parent in opened
        is_rival = any(tree.are_competitors(topic, path) for topic in chosen)
        if path in opened or (is_near and not is_rival and path in counts):
            others = [topic for topic in chosen if tree.hierarchy(topic) != tree.hierarchy(path)]
            is_above = path in opened and path not in chosen  # no count: it would widen the search
            yield Branch(path, None if is_above else counts.get(path), path in chosen, [*others, path])
