"""The crawl control API. It takes a token and no cookie, so no other site can make a browser call it."""

from collections.abc import Mapping, Sequence
from datetime import UTC, datetime
from typing import Annotated

from fastapi import APIRouter, Depends, HTTPException, Request
from fastapi.exceptions import RequestValidationError
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer
from pydantic import BaseModel, ConfigDict, Field, ValidationError

from bingo.administration import accounts
from bingo.administration.crawls import CrawlState
from bingo.operations.status import TopicCount, status
from bingo.store.crawl import runs
from bingo.web.admin.context import redact_message, services_of
from bingo.web.errors import described
from bingo.web.guards import limit_body
from bingo.web.request_project import project_of

_LARGEST_BODY = 1000
_BEARER = HTTPBearer(auto_error=False, description="A token from `bingo admin token NAME`.")


class Limits(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True)

    max_pages: int | None = Field(default=None, gt=0, lt=10**9, description="Requests in this run.")
    max_time: str | None = Field(default=None, description="Such as 90s, 45m or 2h.")


class RunRow(BaseModel):
    id: int
    started_at: datetime
    ended_at: datetime | None
    phase: str
    requests: int
    outcome: str | None


class CrawlStatus(BaseModel):
    state: CrawlState
    problem: str | None = Field(description="Why the crawl that this server last started has failed.")
    run: RunRow | None = Field(description="The latest run, or the previous one while a crawl starts.")
    topics: Sequence[TopicCount]
    urls: Mapping[str, int] = Field(description="How many are in each state.")


def _check_token(
    request: Request, bearer: Annotated[HTTPAuthorizationCredentials | None, Depends(_BEARER)]
) -> None:
    if not (bearer and accounts.is_token(project_of(request), bearer.credentials)):
        message = 'Send "Authorization: Bearer TOKEN", with a token from `bingo admin token NAME`.'
        raise HTTPException(401, message, {"WWW-Authenticate": "Bearer"})


async def _limits(request: Request) -> Limits:
    """Parsed by hand, since FastAPI would read a body of any size before it checks the token."""
    if request.query_params:
        raise HTTPException(422, 'Give limits in the body, as in {"max_pages": 500}.')
    try:
        return Limits.model_validate_json(await limit_body(request, _LARGEST_BODY).body() or b"{}")
    except ValidationError as error:
        problems = [{"loc": ("body", *each["loc"]), "msg": each["msg"]} for each in error.errors()]
        raise RequestValidationError(problems) from error


router = APIRouter(
    prefix="/api/crawl",
    tags=["Crawl control"],
    dependencies=[Depends(_check_token)],
    responses=described(401, 503),
)
_BUSY = described(409)
_TAKES_LIMITS = {"requestBody": {"content": {"application/json": {"schema": Limits.model_json_schema()}}}}


@router.get("")
def crawl_status(request: Request) -> CrawlStatus:
    """Whether a crawl runs, however it was started, and how far it has come."""
    project = project_of(request)
    activity, found = services_of(request).crawls.activity(project), status(project)
    return CrawlStatus(
        state=activity.state,
        problem=activity.problem and redact_message(project, activity.problem),
        run=_run_row(request, activity.run) if activity.run else None,
        topics=found.topics,
        urls={state.value: count for state, count in found.urls.items()},
    )


@router.post("/start", status_code=202, responses=described(400, 409, 413, 422), openapi_extra=_TAKES_LIMITS)
def start_crawl(request: Request, limits: Annotated[Limits, Depends(_limits)]) -> CrawlStatus:
    """Start `bingo crawl` in a process of its own, which outlives the server."""
    services_of(request).crawls.start(project_of(request), limits.max_pages, limits.max_time)
    return crawl_status(request)


@router.post("/pause", responses=_BUSY)
def pause_crawl(request: Request) -> CrawlStatus:
    """Pause the crawl. It stops sending requests within seconds."""
    return _send_command(request, runs.RunCommand.PAUSE)


@router.post("/resume", responses=_BUSY)
def resume_crawl(request: Request) -> CrawlStatus:
    """Resume a paused crawl."""
    return _send_command(request, runs.RunCommand.RUN)


@router.post("/stop", responses=_BUSY)
def stop_crawl(request: Request) -> CrawlStatus:
    """End the run with everything saved. The next run continues from there."""
    return _send_command(request, runs.RunCommand.STOP)


def _send_command(request: Request, command: runs.RunCommand) -> CrawlStatus:
    services_of(request).crawls.ask(project_of(request), command)
    return crawl_status(request)


def _run_row(request: Request, run: runs.Run) -> RunRow:
    return RunRow(
        id=run.id,
        started_at=run.started_at.replace(tzinfo=UTC),
        ended_at=run.ended_at and run.ended_at.replace(tzinfo=UTC),
        phase=run.phase,
        requests=run.requests,
        outcome=run.outcome and redact_message(project_of(request), run.outcome),
    )
