"""The read-only JSON API."""

from datetime import datetime
from typing import Annotated

import fastapi
from fastapi import APIRouter, Request
from fastapi.concurrency import run_in_threadpool
from pydantic import BaseModel, ConfigDict, Field

from bingo.portals.reports import form_fields
from bingo.search import Facets, Query, facets_of, suggest, topic_counts
from bingo.search.json_rows import DocumentRow, HitRow
from bingo.store.search import changes
from bingo.web.errors import described
from bingo.web.pages import document_or_404
from bingo.web.parameters import Parameters
from bingo.web.request_project import CurrentProject
from bingo.web.searching import check_topics, gateway_of, search_index

router = APIRouter(prefix="/api", tags=["reading"], responses=described(503))


class PagedParameters(Parameters):
    model_config = ConfigDict(extra="forbid")

    limit: int = Field(default=10, ge=1, le=100)
    offset: int = Field(default=0, ge=0)
    facets: bool = Field(default=True, description="False saves the time for counting them.")


class SearchResponse(BaseModel):
    hits: list[HitRow]
    total: int
    more: bool = Field(description="Counting has stopped at `total`, and there are more.")
    corrected: str | None = Field(description="The words that were searched, if `q` had slips.")
    unknown_fields: list[str] = Field(description="Those of the search that no document has.")
    facets: Facets | None = Field(description="Of all hits, or if there are `more` of the first `counted`.")
    live_hits: list[HitRow] = Field(default=[], description="Hits from the portals that are not in `hits`.")
    asked_portals: list[str] = []
    failed_portals: dict[str, str] = Field(default={}, description="The error message for each portal.")
    unfinished_portals: dict[str, int | None] = Field(
        default={}, description="Those that have more hits, each with the total that it claims."
    )


class Topic(BaseModel):
    path: str
    hierarchy: str | None = Field(description="Its top topic, unless it is in the main hierarchy.")
    documents: int = Field(description="The number in this topic and below it.")


class ChangeRow(BaseModel):
    number: int
    document_id: str
    noted_at: datetime
    removed: bool = Field(description="The document is not in the directory now.")


@router.get("/search", responses=described(400, 403, 422, 429))
async def search(
    request: Request, project: CurrentProject, params: Annotated[PagedParameters, fastapi.Query()]
) -> SearchResponse:
    """Search the directory, or list a part of it."""
    results = await run_in_threadpool(search_index, project, params, params.limit, params.offset)
    live = await gateway_of(request).ask(request, params.query, params.live_pages) if params.live else None
    return SearchResponse(
        hits=list(map(HitRow.of, results.hits)),
        total=results.total,
        more=results.more,
        corrected=results.corrected,
        unknown_fields=list(results.unknown_fields),
        facets=await run_in_threadpool(facets_of, project, results) if params.facets else None,
        live_hits=list(map(HitRow.of, live.excluding(results.hits))) if live else [],
        asked_portals=list(live.asked) if live else [],
        failed_portals=live.failures if live else {},
        unfinished_portals={name: part.total for name, part in live.unfinished.items()} if live else {},
    )


@router.get("/suggest", responses=described(400, 422))
def suggestions(project: CurrentProject, q: str = "") -> list[str]:
    """What has been typed, with its last word completed or corrected."""
    return suggest(project, q)


@router.get("/documents/{id}", responses=described(404, 422))
def document(project: CurrentProject, id: int) -> DocumentRow:
    """A document of the directory, with its text."""
    return DocumentRow.of(document_or_404(project, id))


@router.get("/topics", responses=described(400, 422))
def topics(project: CurrentProject, topic: Annotated[tuple[str, ...], fastapi.Query()] = ()) -> list[Topic]:
    """The topic tree. With `topic`, only the documents in those topics are counted."""
    check_topics(project, topic)
    counts = topic_counts(project, Query(topics=topic)).items()
    return [Topic(path=p, hierarchy=project.tree.hierarchy(p) or None, documents=n) for p, n in counts]


@router.get("/fields")
def fields(project: CurrentProject) -> dict[str, list[str]]:
    """The fields that the approved portals take, each with any values that they offer."""
    return form_fields(project)


@router.get("/changes", responses=described(422))
def follow_changes(
    project: CurrentProject,
    after: Annotated[int, fastapi.Query(ge=0, lt=2**63, description="The last `number` seen.")] = 0,
    limit: Annotated[int, fastapi.Query(ge=1, le=10_000)] = 1000,
) -> list[ChangeRow]:
    """Documents that have entered the directory, left it, or got another text or topic."""
    with project.store.transaction() as db:
        found = changes.after(db, after, limit)
    return [ChangeRow.model_validate(vars(each) | {"document_id": str(each.document_id)}) for each in found]
