"""Logging in and out."""

import asyncio
import re

from fastapi import APIRouter, HTTPException, Request, Response

from bingo.administration import accounts
from bingo.web.admin.access import LOGIN_COOKIE, csrf_token, read_form, set_cookie
from bingo.web.admin.context import CurrentAdmin, services_of
from bingo.web.guards import is_cross_site
from bingo.web.rendering import redirect, render
from bingo.web.request_project import project_of

ATTEMPTS_PER_MINUTE = 10

_LARGEST_FORM = 2**15
_OWN_PAGE = re.compile(r"/admin(/[\w%-]+)*(\?[!-~]*)?", re.ASCII)

router = APIRouter(prefix="/admin")


@router.get("/login")
def show(request: Request) -> Response:
    return _page(request)


@router.post("/login")
async def log_in(request: Request) -> Response:
    try:
        form = await read_form(request, _LARGEST_FORM)
    except HTTPException as error:
        if error.status_code != 403 or is_cross_site(request):
            raise
        return await asyncio.to_thread(_page, request, 403, "", "This form was out of date. Try again.")
    try:
        services_of(request).attempts.check(request, ATTEMPTS_PER_MINUTE)
    except HTTPException as error:
        response = await asyncio.to_thread(_page, request, 429, form["name"], error.detail)
        response.headers.update(error.headers or {})
        return response
    password = next(iter(form.all("password")), "")
    secret = await asyncio.to_thread(accounts.log_in, project_of(request), form["name"], password)
    if secret is None:
        problem = "The name or the password is wrong."
        return await asyncio.to_thread(_page, request, 401, form["name"], problem)
    wanted = request.query_params.get("next", "")
    response = redirect(request, wanted if _OWN_PAGE.fullmatch(wanted) else "/admin")
    set_cookie(request, response, LOGIN_COOKIE, secret)
    return response


@router.post("/logout")
def log_out(admin: CurrentAdmin) -> Response:
    accounts.log_out(admin.project, admin.request.cookies[LOGIN_COOKIE])
    response = redirect(admin.request, "/admin/login")
    set_cookie(admin.request, response, LOGIN_COOKIE, "")
    return response


def _page(request: Request, status: int = 200, name: str = "", problem: str = "") -> Response:
    """Before login, the cookie only serves the CSRF check. Logging in replaces it."""
    secret = request.cookies.get(LOGIN_COOKIE) or accounts.new_secret()
    has_password = any(each.kind == "password" for each in accounts.listed(project_of(request)))
    context = {"csrf": csrf_token(secret), "name": name, "problem": problem, "has_password": has_password}
    response = render(request, "admin/login.html", status, **context)
    response.headers["Cache-Control"] = "no-store"
    set_cookie(request, response, LOGIN_COOKIE, secret)
    return response
