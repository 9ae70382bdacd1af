"""A request, and the reply to it."""

import re
from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum

from bingo.model.directives import Directives, directives
from bingo.model.urls import normalize

REDIRECTS = (301, 302, 303, 307, 308)

_VALIDATOR = re.compile(r"[ -~]{1,200}")


class RequestKind(StrEnum):
    """Whose share of the budget a request uses. robots.txt skips the budget and the robots check."""

    LINKS = "links"
    PORTALS = "portals"
    ROBOTS = "robots"


@dataclass(frozen=True)
class Request:
    url: str
    kind: RequestKind = RequestKind.LINKS
    method: str = "GET"
    body: bytes = b""
    headers: Mapping[str, str] = field(default_factory=dict)
    secrets: Mapping[str, str] = field(default_factory=dict)  # each with what the archive has in its place
    refresh_host: bool = True  # first read what other processes have stored of the host's delay
    # Either hook may raise `FetchError`, which ends the request.
    before_send: Callable[[], Awaitable[None]] | None = None
    on_redirect: Callable[[int, str], None] | None = None  # given the status and the target
    may_render: bool = True  # if the reply is a page that is empty without JavaScript
    page_host: str | None = None  # of the page whose script asks. Other hosts get no credentials or cookies.


@dataclass(frozen=True)
class Reply:
    url: str  # after redirects
    status: int
    headers: Mapping[str, Sequence[bytes]] = field(default_factory=dict)  # names in Title-Case
    body: bytes = b""
    number: int = 0  # of its request, in the run
    private_scope: str | None = None  # the host whose credentials it took
    is_cut_off: bool = False  # its body lacks its end
    packed_part: int = 0  # bytes that came of a packed body that is cut off

    def header(self, name: str) -> list[str]:
        return [value.decode("latin-1") for value in self.headers.get(name.title(), ())]

    @property
    def normalized_url(self) -> str:
        return normalize(self.url) or self.url

    @property
    def content_type(self) -> str | None:
        return next(reversed(self.header("Content-Type")), None) or None

    @property
    def directives(self) -> Directives:
        return directives(self.header("X-Robots-Tag"))

    def validator(self, name: str) -> str | None:
        """ETag or Last-Modified, if it is fit to be sent back."""
        return next(filter(_VALIDATOR.fullmatch, self.header(name)), None)
