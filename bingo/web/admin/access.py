"""The login cookie, and reading forms with a CSRF check."""

import hashlib
import hmac
from dataclasses import dataclass, field

from fastapi import HTTPException, Request, Response
from starlette.datastructures import FormData, UploadFile

from bingo.files import MAX_BYTES
from bingo.tuning.uploads import Upload
from bingo.web.guards import is_cross_site, limit_body
from bingo.web.rendering import absolute_url, url

LOGIN_COOKIE = "bingo_login"
MAX_FILES = 100
LARGEST_FIELD = 2 * 2**20
LARGEST_FORM = MAX_BYTES + LARGEST_FIELD
_TOO_LARGE = f"This is too much at once. Files may have {MAX_BYTES >> 20} MB together."


@dataclass(frozen=True)
class PostedForm:
    fields: FormData = field(default_factory=FormData)
    uploads: tuple[Upload, ...] = ()

    def all(self, name: str) -> list[str]:
        return [value for value in self.fields.getlist(name) if isinstance(value, str)]

    def __getitem__(self, name: str) -> str:
        return next(iter(self.all(name)), "").strip()


def csrf_token(secret: str) -> str:
    """An HMAC of the login cookie: it is tied to that login, and does not reveal the cookie."""
    return hmac.new(secret.encode(), b"form", hashlib.sha256).hexdigest()


def set_cookie(request: Request, response: Response, name: str, value: str) -> None:
    """Set a session cookie for /admin. An empty value deletes it."""
    response.set_cookie(
        name,
        value,
        max_age=None if value else 0,
        path=url(request, "/admin"),
        secure=absolute_url(request, "/").startswith("https:"),
        httponly=True,
    )


async def read_form(request: Request, limit: int = LARGEST_FORM) -> PostedForm:
    forged = HTTPException(403, "This form is out of date, or came from another site. Reload its page.")
    secret = request.cookies.get(LOGIN_COOKIE)
    if not secret or is_cross_site(request):
        raise forged
    if int(request.headers.get("Content-Length", 0)) > limit:
        raise HTTPException(413, _TOO_LARGE)
    limited = limit_body(request, limit, _TOO_LARGE)
    async with limited.form(max_files=MAX_FILES, max_part_size=LARGEST_FIELD) as fields:
        if not hmac.compare_digest(PostedForm(fields)["csrf"].encode(), csrf_token(secret).encode()):
            raise forged
        files = (file for file in fields.getlist("files") if isinstance(file, UploadFile))
        uploads = [Upload(file.filename, await file.read()) for file in files if file.filename]
        return PostedForm(fields, tuple(uploads))
