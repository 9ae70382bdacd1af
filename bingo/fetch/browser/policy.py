"""Which of a page's requests go on to the gates, and what of their replies the page may see."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass

from bingo.fetch.browser.cache import ReplyCache, Send
from bingo.model.http import Reply, Request, RequestKind
from portal_wrapping.endpoints import graphql
from portal_wrapping.endpoints.calls import Call
from portal_wrapping.endpoints.purpose import may_write

MARK = "data-bingo"  # the attribute that numbers the controls of a page
DATA = ("fetch", "xhr")
FETCHED = ("document", "script", *DATA)  # of Playwright's resource types

_NOT_SENT = re.compile(
    r"user-agent|cookie|host|connection|content-length|accept-(?:encoding|language)|if-.*|sec-.*|proxy-.*"
    r"|upgrade.*|.*method.*"  # such as X-HTTP-Method-Override
)
_PASSED = re.compile(r"content-(?:type|range)|set-cookie|access-control-.*|link|x-(?!frame).*")
_ALLOWED_ORIGIN = "access-control-allow-origin"


@dataclass(frozen=True)
class TabRules:
    send: Send  # through the gates
    kind: RequestKind = RequestKind.LINKS
    may_post: Callable[[Request], bool] = lambda _: False  # the search of an approved portal
    cache: ReplyCache | None = None  # in place of the one that all pages share


def resource_kind(resource_type: str, url: str) -> str:
    """Chromium does not say what a worker imports."""
    is_imported = resource_type == "other" and url.partition("?")[0].endswith((".js", ".mjs"))
    return "script" if is_imported else resource_type


def only_reads(request: Request) -> bool:
    if request.method == "GET":
        return not graphql.mutates(request.url, b"")
    is_json = "json" in request.headers.get("Content-Type", "")
    is_query = request.method == "POST" and is_json and graphql.is_query(request.url, request.body)
    return is_query and not may_write(Call("POST", request.url))


def call_of(request: Request) -> Call:
    headers = tuple(sorted(request.headers.items()))
    return Call(request.method, request.url, request.body.decode(errors="replace"), headers)


def sent_headers(headers: Mapping[str, str]) -> dict[str, str]:
    return {name.title(): value for name, value in headers.items() if not _NOT_SENT.fullmatch(name.lower())}


def passed_headers(reply: Reply) -> dict[str, str]:
    """Where the server allows no other origin, Playwright would allow all."""
    names = (name for name in reply.headers if _PASSED.fullmatch(name.lower()))
    return {_ALLOWED_ORIGIN: "none"} | {
        name.lower(): ("\n" if name == "Set-Cookie" else ", ").join(reply.header(name)) for name in names
    }


def is_readable(request: Request, reply: Reply, page: str) -> bool:
    """The browser does not see redirects, so it cannot tell that data has come from another origin."""
    if origin(reply.url) in (origin(request.url), origin(page)):
        return True
    return not {"*", origin(page)}.isdisjoint(reply.header(_ALLOWED_ORIGIN))


def origin(url: str) -> str:
    return "/".join(url.split("/", 3)[:3])
