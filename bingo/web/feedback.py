"""Readers' feedback. Only these routes write without a login, and they only add to a queue."""

import re
from typing import Any, Self
from urllib.parse import parse_qsl, urlencode

from fastapi import APIRouter, HTTPException, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import RedirectResponse
from pydantic import BaseModel, ConfigDict, Field, ValidationError

from bingo.model.urls import LONGEST_URL, normalize
from bingo.project import Project
from bingo.search import QueryError
from bingo.search.query import wrong_value
from bingo.settings import topic_path
from bingo.store.site import feedback
from bingo.store.site.feedback import FeedbackKind, StoredFeedback
from bingo.web.errors import described, translated
from bingo.web.guards import client_of, limit_body, refuse_cross_site
from bingo.web.languages import language_of
from bingo.web.pages import document_or_404
from bingo.web.rendering import redirect, render, url
from bingo.web.request_project import CurrentProject, project_of
from bingo.web.searching import check_topics

MAX_OPEN = 10_000
_LARGEST_BODY = 2**15
_LARGEST_FORM = 2**18  # so that a comment that is too long can be shown again
_SECONDS_REMEMBERED = 600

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
    def of_json(cls, sent: bytes) -> Self:
        try:
            return cls.model_validate_json(sent)
        except ValidationError as error:
            detail = error.errors()[0]
            raise HTTPException(422, f"{next(iter(detail['loc']), 'body')}: {detail['msg']}.") from error

    @classmethod
    def of_form(cls, sent: dict[str, str]) -> Self:
        """Its errors can be translated."""
        try:
            return cls.model_validate(sent)
        except ValidationError as error:
            detail = error.errors()[0]
            name = str(detail["loc"][0])
            if detail["type"] == "string_too_long":
                raise QueryError(
                    "The text has {count} characters, and the limit is {limit}.",
                    count=len(sent[name]),
                    limit=detail["ctx"]["max_length"],
                ) from error
            raise wrong_value(name, sent.get(name, "")) from error


class FeedbackResponse(BaseModel):
    id: int


def _body_schema() -> dict[str, Any]:
    """Declared by hand: with a body parameter, FastAPI would read any size before our limits apply."""
    schema = Feedback.model_json_schema()
    schema["properties"]["kind"] = schema.pop("$defs")[FeedbackKind.__name__]
    return {"requestBody": {"required": True, "content": {"application/json": {"schema": schema}}}}


@router.get("/feedback", include_in_schema=False)
def show_form(request: Request) -> Response:
    """This is the address of a page that has refused a form."""
    return redirect(request, "/suggest", lang=request.query_params.get("lang"))


@router.post("/feedback", include_in_schema=False)
async def submit_form(request: Request, project: CurrentProject) -> Response:
    refuse_cross_site(request)
    try:
        body = await limit_body(request, _LARGEST_FORM).body()
    except HTTPException as error:
        raise HTTPException(413, "That is too much text.") from error
    # A browser counts a line break as one character, and sends two.
    sent = {name: value.replace("\r\n", "\n") for name, value in parse_qsl(body.decode(errors="replace"))}
    try:
        _check_rate(request)
        item = Feedback.of_form(sent)
        await run_in_threadpool(_enqueue, request, item)
    except (QueryError, HTTPException) as error:
        return await run_in_threadpool(_form_again, request, project, sent, error)
    return _redirect_back(request, item, sent.get("search"))


@router.post(
    "/api/feedback",
    status_code=201,
    tags=["feedback"],
    openapi_extra=_body_schema(),
    responses=described(400, 403, 404, 413, 422, 429, 503),
)
async def give_feedback(request: Request) -> FeedbackResponse:
    """Add to the administrator's queue. It needs no token, and is rate-limited. A repeat adds nothing."""
    refuse_cross_site(request)
    _check_rate(request)
    item = Feedback.of_json(await limit_body(request, _LARGEST_BODY).body())
    return FeedbackResponse(id=await run_in_threadpool(_enqueue, request, item))


def _check_rate(request: Request) -> None:
    request.app.state.feedback_limit.check(request, project_of(request).settings.site.feedback_per_minute)


def _form_again(
    request: Request, project: Project, sent: dict[str, str], error: QueryError | HTTPException
) -> Response:
    """The form's page, with the cause and with what was typed."""
    if isinstance(error, QueryError):
        status, message, headers = 400, translated(request, error), None
    else:
        status, message, headers = (
            error.status_code,
            language_of(request).gettext(error.detail),
            error.headers,
        )
    if re.fullmatch("-?[0-9]{1,20}", id_ := sent.get("document", "")):
        document = document_or_404(project, int(id_))
        page = render(request, "document.html", status, document=document, sent=sent, message=message)
    else:
        page = render(request, "suggest.html", status, sent=sent, message=message)
    page.headers.update(headers or {})
    return page


def _redirect_back(request: Request, item: Feedback, search: str | None) -> Response:
    """Redirect to the page that had the form, with a thank-you notice."""
    if item.document is None:
        return redirect(request, "/suggest", thanks=1)
    if search is None:
        return redirect(request, f"/documents/{item.document}", thanks=1)
    query = urlencode([*parse_qsl(search), ("thanks", item.document)])
    return RedirectResponse(f"{url(request, '/search')}?{query}#hit{item.document}", 303)


def _enqueue(request: Request, item: Feedback) -> int:
    """What the same client has just sent, as by a double click, is not queued again."""
    project = project_of(request)
    remark, recent = _remark(project, item), request.app.state.recent_feedback
    key = hash((client_of(request), remark))
    with recent.lock:
        if (id_ := recent.get(key)) is None:
            with project.store.transaction() as db:
                if feedback.count_open(db) >= MAX_OPEN:
                    raise HTTPException(
                        503, "Too much feedback is waiting to be read. Please try again later."
                    )
                id_ = feedback.add(db, remark)
            recent.put(key, id_, _SECONDS_REMEMBERED)
    return int(id_)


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
