"""Readers' feedback. Only these routes write without a login, and they only add to a queue."""

from typing import Any, Self
from urllib.parse import parse_qsl, urlencode

from fastapi import APIRouter, HTTPException, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import RedirectResponse
from pydantic import BaseModel, ConfigDict, Field, ValidationError

from bingo.model.urls import LONGEST_URL, normalize
from bingo.project import Project
from bingo.search import QueryError
from bingo.settings import topic_path
from bingo.store.site import feedback
from bingo.store.site.feedback import FeedbackKind, StoredFeedback
from bingo.web.guards import limit_body, refuse_cross_site
from bingo.web.languages import language_of
from bingo.web.pages import document_or_404
from bingo.web.rendering import redirect, render, url
from bingo.web.request_project import CurrentProject, project_of
from bingo.web.searching import check_topics

MAX_OPEN = 10_000
_LARGEST_BODY = 2**15

router = APIRouter()


class Feedback(BaseModel):
    model_config = ConfigDict(str_strip_whitespace=True)

    kind: FeedbackKind
    document: int | None = Field(default=None, description="The id of what is rated or reported.")
    url: str = Field(default="", max_length=LONGEST_URL, description="The suggested source.")
    topic: str = Field(default="", description="The wrong topic, the source's topic, or the suggested topic.")
    better_topic: str = Field(default="", description="The topic to use instead of the wrong one.")
    comment: str = Field(default="", max_length=2000)

    @classmethod
    def of(cls, sent: bytes | dict[str, str]) -> Self:
        try:
            return cls.model_validate_json(sent) if isinstance(sent, bytes) else cls.model_validate(sent)
        except ValidationError as error:
            detail = error.errors()[0]
            raise HTTPException(422, f"{next(iter(detail['loc']), 'body')}: {detail['msg']}.") from error


class FeedbackResponse(BaseModel):
    id: int


def _body_schema() -> dict[str, Any]:
    """Declared by hand: with a body parameter, FastAPI would read any size before our limits apply."""
    schema = Feedback.model_json_schema()
    schema["properties"]["kind"] = schema.pop("$defs")[FeedbackKind.__name__]
    return {"requestBody": {"required": True, "content": {"application/json": {"schema": schema}}}}


@router.post("/feedback", include_in_schema=False)
async def submit_form(request: Request, project: CurrentProject) -> Response:
    sent = dict(parse_qsl((await _read_body(request)).decode(errors="replace")))
    item = Feedback.of(sent)
    try:
        await run_in_threadpool(_enqueue, project, item)
    except QueryError as error:
        if item.document is not None:
            raise
        message = language_of(request).gettext(error.template, **error.values)
        return render(request, "suggest.html", 400, sent=sent, message=message)
    return _redirect_back(request, item, sent.get("search"))


@router.post("/api/feedback", status_code=201, tags=["feedback"], openapi_extra=_body_schema())
async def give_feedback(request: Request, project: CurrentProject) -> FeedbackResponse:
    """Add to the administrator's queue. It needs no token, and is rate-limited."""
    item = Feedback.of(await _read_body(request))
    return FeedbackResponse(id=await run_in_threadpool(_enqueue, project, item))


async def _read_body(request: Request) -> bytes:
    """The body, once the request has passed the origin check and the rate limit."""
    refuse_cross_site(request)
    request.app.state.feedback_limit.check(request, project_of(request).settings.site.feedback_per_minute)
    return await limit_body(request, _LARGEST_BODY).body()


def _redirect_back(request: Request, item: Feedback, search: str | None) -> Response:
    """Redirect to the page that had the form, with a thank-you notice."""
    if item.document is None:
        return redirect(request, "/suggest", thanks=1)
    if search is None:
        return redirect(request, f"/documents/{item.document}", thanks=1)
    query = urlencode([*parse_qsl(search), ("thanks", item.document)])
    return RedirectResponse(f"{url(request, '/search')}?{query}#hit{item.document}", 303)


def _enqueue(project: Project, item: Feedback) -> int:
    remark = _remark(project, item)
    with project.store.transaction() as db:
        if feedback.count_open(db) >= MAX_OPEN:
            raise HTTPException(503, "Too much feedback is waiting to be read. Please try again later.")
        return feedback.add(db, remark)


def _remark(project: Project, item: Feedback) -> StoredFeedback:
    kind, comment = item.kind, item.comment
    if kind is FeedbackKind.TOPIC:
        return StoredFeedback(kind, topic=_new_topic(item.topic), comment=comment)
    if kind is FeedbackKind.SOURCE:
        return StoredFeedback(
            kind, url=_source(item.url), topic=_known_topic(project, item.topic), comment=comment
        )
    if item.document is None:
        raise QueryError("Say which document you mean.")
    document = document_or_404(project, item.document)
    if kind is not FeedbackKind.WRONG_TOPIC:
        return StoredFeedback(kind, document.id, document.url, comment=comment)
    if (wrong := item.topic or document.topic) not in document.topics:
        raise QueryError("The document is not filed under this topic.")
    return StoredFeedback(
        kind, document.id, document.url, wrong, _known_topic(project, item.better_topic), comment
    )


def _known_topic(project: Project, topic: str) -> str | None:
    check_topics(project, [topic] if topic else [])
    return topic or None


def _new_topic(typed: str) -> str:
    try:
        return topic_path(typed)
    except ValueError as error:
        raise QueryError('Give the topic a short name, such as "Science/Birds".') from error


def _source(typed: str) -> str:
    if address := normalize(typed):
        return address
    raise QueryError("Give a whole address that starts with http:// or https://.")
