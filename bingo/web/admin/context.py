"""The request context of the administration pages. Creating one requires a login."""

import asyncio
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Annotated
from urllib.parse import quote, unquote, urlsplit

from fastapi import Depends, HTTPException, Request, Response

from bingo import settings
from bingo.administration import accounts
from bingo.administration.crawls import Crawls
from bingo.administration.retrainings import Retrainings
from bingo.errors import BingoError, BusyError, InputError
from bingo.fetch.rendering import RenderingFetcher
from bingo.project import Project
from bingo.tuning import feedback
from bingo.web.admin.access import LOGIN_COOKIE, PostedForm, csrf_token, read_form, set_cookie
from bingo.web.errors import wants_page
from bingo.web.guards import RateLimit
from bingo.web.rendering import redirect, render, url
from bingo.web.request_project import project_of

_NOTICE_COOKIE = "bingo_notice"
_LONGEST_NOTICE = 3000  # escaped; browsers drop a cookie of more than 4 KB


@dataclass(frozen=True)
class AdminServices:
    """The objects that live as long as the server."""

    fetcher: RenderingFetcher
    crawls: Crawls
    retrainings: Retrainings
    attempts: RateLimit


@dataclass(frozen=True)
class AdminContext:
    request: Request
    services: AdminServices
    project: Project
    name: str
    form: PostedForm
    problem: str = ""
    status: int = 200

    def param(self, name: str) -> str:
        return self.request.query_params.get(name, "").strip()

    @property
    def topic(self) -> str:
        try:
            return self.project.topic(self.param("topic"))
        except InputError as error:
            raise HTTPException(404, str(error)) from error

    def page(self, template: str, /, **context: object) -> Response:
        notice = unquote(self.request.cookies.get(_NOTICE_COOKIE, ""))
        response = render(
            self.request,
            f"admin/{template}.html",
            self.status,
            admin=self,
            csrf=csrf_token(self.request.cookies[LOGIN_COOKIE]),
            notice=notice,
            waiting=feedback.waiting(self.project),
            **context,
        )
        response.headers["Cache-Control"] = "no-store"
        if notice:
            set_cookie(self.request, response, _NOTICE_COOKIE, "")
        return response

    def done(self, notice: str, path: str, /, **query: object) -> Response:
        """Redirect to a page, and show the notice there."""
        response = redirect(self.request, path, **query)
        escaped = quote(notice, safe="")
        short = escaped if len(escaped) <= _LONGEST_NOTICE else quote(f"{notice[:240]}…", safe="")
        set_cookie(self.request, response, _NOTICE_COOKIE, short)
        return response

    @contextmanager
    def show_errors_on(self, view: "View") -> Iterator[None]:
        """On a `BingoError`, render `view` again, with the error and the form's input."""
        try:
            yield
        except BingoError as error:
            status = 409 if isinstance(error, BusyError) else 400 if isinstance(error, InputError) else 502
            problem = redact_message(self.project, str(error))
            raise FormError(view, replace(self, problem=problem, status=status)) from error

    def redact(self, message: str) -> str:
        return redact_message(self.project, message)


View = Callable[[AdminContext], Response]


class FormError(Exception):
    def __init__(self, view: View, admin: AdminContext) -> None:
        self.view, self.admin = view, admin


def redact_message(project: Project, message: str) -> str:
    """Remove server details, such as paths and the database, from a message meant for the terminal."""
    file = f"{project.folder / 'bingo.toml'}: "
    if file in message and _is_broken(project):  # it may quote a line with a password
        return "bingo.toml has a mistake. On the server, `bingo status` names it."
    for private, public in {f" {project.store.name}": "", file: "", f"{project.folder}/": ""}.items():
        message = message.replace(private, public)
    return message.replace(str(project.folder), "this project")


def _is_broken(project: Project) -> bool:
    try:
        settings.load(project.folder)
    except InputError:
        return True
    return False


def services_of(request: Request) -> AdminServices:
    services: AdminServices = request.app.state.services
    return services


async def admin_context(request: Request) -> AdminContext:
    """Checks the login before it reads any of the form."""
    project, is_post = project_of(request), request.method == "POST"
    name = await asyncio.to_thread(accounts.logged_in, project, request.cookies.get(LOGIN_COOKIE, ""))
    if name is None and is_post and wants_page(request):
        came_from = urlsplit(request.headers.get("Referer", ""))
        back = came_from.path.removeprefix(url(request, "")) + (
            f"?{came_from.query}" if came_from.query else ""
        )
        raise HTTPException(
            303, "Log in first.", {"Location": url(request, "/admin/login", next=back, unsent=1)}
        )
    if name is None and is_post:
        raise HTTPException(401, "Nothing was changed, since you are not logged in, or no longer.")
    if name is None:
        here = request.scope["path"].removeprefix(url(request, ""))
        back = quote(here) + (f"?{request.url.query}" if request.url.query else "")
        raise HTTPException(303, "Log in first.", {"Location": url(request, "/admin/login", next=back)})
    form = await read_form(request) if is_post else PostedForm()
    return AdminContext(request, services_of(request), project, name, form)


CurrentAdmin = Annotated[AdminContext, Depends(admin_context)]


def positive_int(text: str, what: str) -> int | None:
    """None for an empty field."""
    if text and not (text.isdecimal() and len(text) < 10 and int(text)):
        raise InputError(f'{what} is "{text[:50]}": write a whole number above 0, in digits only.')
    return int(text) if text else None
