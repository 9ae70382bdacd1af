"""Error handlers: an HTML page for browsers, and `{"detail": ...}` for programs."""

import logging
from collections.abc import Mapping

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from starlette.exceptions import HTTPException

from bingo.errors import BingoError, BusyError, InputError
from bingo.search import QueryError
from bingo.web.languages import language_of
from bingo.web.rendering import render, url

log = logging.getLogger(__name__)


def install(app: FastAPI) -> None:
    @app.exception_handler(HTTPException)
    def http_error(request: Request, error: HTTPException) -> Response:
        return _error_response(request, error.status_code, error.detail, error.headers)

    @app.exception_handler(RequestValidationError)
    def validation_error(request: Request, error: RequestValidationError) -> Response:
        problems = (f"{'.'.join(map(str, e['loc'][1:])) or e['loc'][0]}: {e['msg']}." for e in error.errors())
        message = " ".join(problems)
        return _error_response(request, 422, message)

    @app.exception_handler(BingoError)
    def bingo_error(request: Request, error: BingoError) -> Response:
        if isinstance(error, QueryError) and _wants_page(request):
            return _error_response(request, 400, language_of(request).gettext(error.template, **error.values))
        if isinstance(error, InputError | BusyError):
            return _error_response(request, 409 if isinstance(error, BusyError) else 400, str(error))
        log.error("%s", error)  # not shown to readers, since it may name the database
        return _error_response(request, 503, "This cannot be answered just now. Please try again later.")


def _wants_page(request: Request) -> bool:
    is_call = request.scope["path"].startswith(url(request, "/api/"))
    return not is_call and "text/html" in request.headers.get("Accept", "")


def _error_response(
    request: Request, status: int, message: str, headers: Mapping[str, str] | None = None
) -> Response:
    if not _wants_page(request):
        return JSONResponse({"detail": message}, status, headers)
    page = render(request, "error.html", status, code=status, message=message)
    page.headers.update(headers or {})
    return page
