"""The cookies that servers set, and those of a cookies.txt."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from http.cookiejar import Cookie, CookieJar, DefaultCookiePolicy, http2time  # type: ignore[attr-defined]
from pathlib import Path
from typing import Any, Self
from urllib.parse import urlsplit
from urllib.request import Request

from tldextract import TLDExtract

from bingo.errors import InputError
from bingo.files import read_text
from bingo.model.http import Reply

_MAX_BYTES = 5 * 2**20
_COLUMNS = 7
# With no URLs it uses its own copy of the public suffix list, and downloads nothing.
split_domain = TLDExtract(suffix_list_urls=(), cache_dir=None, include_psl_private_domains=True)


class SessionCookies:
    """A jar for each domain, since a jar looks through all of its cookies for every request."""

    def __init__(self) -> None:
        self._jars: dict[str, CookieJar] = {}
        self._scopes: dict[str, str] = {}

    def for_url(self, url: str) -> list[str]:
        domains = _domains(url) if self._jars else ()
        return cookies_for(url, (self._jars[domain] for domain in domains if domain in self._jars))

    def private_scope(self, cookies: list[str]) -> str | None:
        """A cookie that a private reply has set may be a login, also to other hosts of the domain."""
        return next(filter(None, map(self._scopes.get, cookies)), None)

    def store(self, url: str, reply: Reply) -> None:
        if "Set-Cookie" not in reply.headers:
            return
        jars = [self._jars.setdefault(domain, CookieJar(_OneDomain(domain))) for domain in _domains(url)]
        for line in (value.decode("ascii", "surrogateescape") for value in reply.headers["Set-Cookie"]):
            if reply.private_scope:
                pair = "".join(map(str.strip, line.partition(";")[0].partition("=")))
                self._scopes[pair] = reply.private_scope
            response: Any = _OneCookie(line)
            for jar in jars:
                jar.extract_cookies(response, Request(url))


@dataclass(frozen=True)
class _OneCookie:
    """A response, as far as a jar reads it."""

    line: str

    def info(self) -> Self:
        return self

    def get_all(self, name: str, default: list[str]) -> list[str]:
        pair, *attributes = self.line.split(";")
        return [";".join([pair, *filter(_is_valid, attributes)])] if name == "Set-Cookie" else default


def _is_valid(attribute: str) -> bool:
    """A browser ignores a malformed lifetime, where the jar would drop the cookie."""
    name, _, value = map(str.strip, attribute.partition("="))
    if name.lower() == "expires":
        try:
            return http2time(value.strip('"')) is not None
        except (ValueError, OverflowError):
            return False
    return name.lower() != "max-age" or bool(re.fullmatch(r"-?\d{1,18}", value))


class _OneDomain(DefaultCookiePolicy):
    def __init__(self, domain: str) -> None:
        super().__init__(strict_ns_domain=DefaultCookiePolicy.DomainStrictNonDomain)
        self._domain = domain

    def set_ok(self, cookie: Cookie, request: Request) -> bool:
        domain = cookie.domain[1:] if cookie.domain_specified else urlsplit(request.full_url).hostname
        return domain == self._domain and super().set_ok(cookie, request)


def _domains(url: str) -> list[str]:
    """The URL's host, and each domain above it that is no public suffix. The widest comes first."""
    host = urlsplit(url).hostname or ""
    labels, parts = host.split("."), split_domain(host)
    above = 0 if parts.ipv4 else max(len(labels) - parts.suffix.count(".") - 2, 0)
    return [".".join(labels[at:]) for at in range(above, -1, -1)]


def cookies_for(url: str, jars: Iterable[CookieJar]) -> list[str]:
    """Each as "name=value"."""
    pairs: list[str] = []
    for jar in jars:
        jar.add_cookie_header(request := Request(url))
        pairs += filter(None, request.get_header("Cookie", "").split("; "))
    return pairs


def overruled(cookies: list[str], by: list[str]) -> list[str]:
    names = {pair.partition("=")[0] for pair in by}
    return [*(pair for pair in cookies if pair.partition("=")[0] not in names), *by]


def read_cookies(path: Path, hostname: str) -> CookieJar:
    """A host's cookies, of all that a browser has exported in Netscape's format.

    `MozillaCookieJar.load` refuses a file that has lost its first line or its tabs, and prints the line.
    """
    jar = CookieJar()
    for number, line in enumerate(read_text(path, _MAX_BYTES).splitlines(), 1):
        line = line.strip().removeprefix("#HttpOnly_")
        if not line or line.startswith("#"):
            continue
        columns = [*line.split("\t" if "\t" in line else None, _COLUMNS - 1), ""][:_COLUMNS]
        if len(columns) < _COLUMNS or not re.fullmatch(r"\d{1,20}(\.\d*)?", columns[4]):
            cure = "Export them in Netscape's format, as cookies.txt."
            raise InputError(f"Line {number} of {path} is not a cookie. {cure}")
        domain, _, folder, secure, expires, name, value = columns
        if f".{hostname}".endswith(f".{domain.lower().lstrip('.')}"):
            any_host, until = (None, False, "", False, False), int(float(expires)) or None
            limits = (folder, True, secure.upper() == "TRUE", until, False)
            jar.set_cookie(Cookie(0, name, value, *any_host, *limits, None, None, {}))
    return jar
