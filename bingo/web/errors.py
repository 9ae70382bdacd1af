"""Error handlers: an HTML page for browsers, and `{"detail": ...}` for programs."""

import logging
from collections.abc import Mapping
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from pydantic import BaseModel
from starlette.exceptions import HTTPException

from bingo.errors import BingoError, BusyError, InputError
from bingo.search import QueryError
from bingo.search.query import wrong_value
from bingo.web.languages import language_of
from bingo.web.rendering import render, url

log = logging.getLogger(__name__)

_MEANINGS = {
    400: "The request is well-formed, but cannot be carried out.",
    401: "The token is missing or wrong.",
    403: "The site's settings do not allow this, or it came from another site.",
    404: "There is no such document, portal or topic.",
    409: "Not in the crawl's present state.",
    413: "The request is too large.",
    422: "A parameter or the body has a wrong form.",
    429: "Too many requests. `Retry-After` has the seconds to wait.",
    503: "The database has failed, or the queue is full.",
}


class ErrorResponse(BaseModel):
    detail: str


def described(*statuses: int) -> dict[int | str, dict[str, Any]]:
    """A route's errors for its OpenAPI description."""
    return {status: {"model": ErrorResponse, "description": _MEANINGS[status]} for status in statuses}


def soap_faults(*statuses: int) -> dict[int | str, dict[str, Any]]:
    return {status: {"description": "A SOAP fault.", "content": {"text/xml": {}}} for status in statuses}


def install(app: FastAPI) -> None:
    @app.exception_handler(HTTPException)
    def http_error(request: Request, error: HTTPException) -> Response:
        if error.status_code == 405 and wants_page(request):
            return _error_response(request, 405, "This address cannot be opened like that.", error.headers)
        return _error_response(request, error.status_code, error.detail, error.headers)

    @app.exception_handler(RequestValidationError)
    def validation_error(request: Request, error: RequestValidationError) -> Response:
        if wants_page(request):
            detail = error.errors()[0]
            return _error_response(
                request, 422, translated(request, wrong_value(detail["loc"][-1], detail.get("input") or ""))
            )
        problems = (f"{'.'.join(map(str, e['loc'][1:])) or e['loc'][0]}: {e['msg']}." for e in error.errors())
        message = " ".join(problems)
        return _error_response(request, 422, message)

    @app.exception_handler(BingoError)
    def bingo_error(request: Request, error: BingoError) -> Response:
        if isinstance(error, QueryError) and wants_page(request):
            return _error_response(request, 400, translated(request, error))
        if isinstance(error, InputError | BusyError):
            return _error_response(request, 409 if isinstance(error, BusyError) else 400, str(error))
        log.error("%s", error)  # not shown to readers, since it may name the database
        return _error_response(request, 503, "This cannot be answered just now. Please try again later.")


def translated(request: Request, error: QueryError) -> str:
    return language_of(request).gettext(error.template, **error.values)


def wants_page(request: Request) -> bool:
    is_call = request.scope["path"].startswith(url(request, "/api/"))
    return not is_call and "text/html" in request.headers.get("Accept", "")


def _error_response(
    request: Request, status: int, message: str, headers: Mapping[str, str] | None = None
) -> Response:
    if not wants_page(request):
        return JSONResponse({"detail": message}, status, headers)
    page = render(request, "error.html", status, code=status, message=message)
    page.headers.update(headers or {})
    return page
