"""Proxies, headers, logins, cookies and the secrets of URLs, which belong to one host.

They are put on a request as it leaves, and taken off before a redirect can carry them further.
What comes of a request that had any but a proxy is private.
"""

import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import unquote, urlsplit

from scrapy import Request
from scrapy.http import Response
from w3lib.http import basic_auth_header

from bingo.errors import InputError
from bingo.fetch.errors import FetchError
from bingo.files import read_text
from bingo.model.frontier_entry import UrlState
from bingo.model.urls import host_of
from bingo.project import Project
from bingo.settings.hosts import ANY_HOST, HostSettings

_MOST_BYTES = 5 * 2**20
_COLUMNS = 7


@dataclass(frozen=True)
class _Cookie:
    name: str
    value: str
    path: str
    is_secure: bool


class Credentials:
    def __init__(self, project: Project, earlier: "Credentials | None" = None) -> None:
        """Scrapy's cookie jar outlives a change of the settings, so the `earlier` cookies stay private."""
        self._secrets = project.settings.url_secrets
        self._private_cookies: dict[bytes, str] = earlier._private_cookies if earlier else {}
        self._hosts = sorted(project.settings.host, key=lambda host: host.name == ANY_HOST)
        self._cookies = {
            host.name: list(_read_cookies(project.path(host.cookies), host))
            for host in self._hosts
            if host.cookies
        }

    def proxy(self, url: str) -> str | None:
        return next((host.proxy for host in self._hosts if host.proxy and host.covers(url)), None)

    def url_to_send(self, request: Request) -> str:
        if url := self._secrets.restore(request.url):
            return url
        raise FetchError(
            "it lacks its secret, which bingo.toml does not have for this host", UrlState.REFUSED
        )

    def put_on(self, request: Request, url: str) -> None:
        if not (self._hosts or self._secrets.hosts or self._private_cookies):
            return
        sent = self.url_to_send(request)
        body = self._secrets.restore_in(request.body.decode("latin-1"), host_of(url)).encode(
            "latin-1", "replace"
        )
        if sent != request.url or body != request.body:
            request.meta["with secrets"] = {"url": sent, "body": body}
        if scope := request.meta.get("private scope") or self._scope(request, url, sent):
            request.meta["private scope"] = scope
        request.meta["plain headers"] = request.headers.copy()
        if proxy := self.proxy(url):
            parts = urlsplit(proxy)
            request.meta["proxy"] = f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}"
            if parts.username:
                request.headers["Proxy-Authorization"] = _basic(
                    unquote(parts.username), unquote(parts.password or "")
                )
        for host in (host for host in self._hosts if host.trusts(url)):
            request.headers.update(host.headers)
            if host.user:
                request.headers["Authorization"] = _basic(host.user, host.password)
            if cookies := self._cookies.get(host.name):
                _add_cookies(request, url, cookies)

    def _scope(self, request: Request, url: str, sent: str) -> str | None:
        has_secret = "with secrets" in request.meta or self._secrets.redact(sent) != sent
        if has_secret or any(host.has_credentials and host.trusts(url) for host in self._hosts):
            return host_of(url)
        cookies = (request.headers.get("Cookie") or b"").split(b"; ")
        return next(filter(None, map(self._private_cookies.get, cookies)), None)

    def note_cookies(self, request: Request, response: Response) -> None:
        """One that a private answer sets may be a login, also to other hosts of the domain."""
        if scope := request.meta.get("private scope"):
            for line in response.headers.getlist("Set-Cookie"):
                name, _, value = line.partition(b";")[0].partition(b"=")
                self._private_cookies[b"%b=%b" % (name.strip(), value.strip())] = scope

    def take_off(self, request: Request) -> None:
        request.meta.pop("with secrets", None)
        request.meta.pop("proxy", None)
        request.headers = request.meta.pop("plain headers", request.headers)


def _basic(user: str, password: str) -> bytes:
    return basic_auth_header(user, password, encoding="utf-8")


def _add_cookies(request: Request, url: str, cookies: list[_Cookie]) -> None:
    """What the server has set since takes the place of the file's."""
    parts = urlsplit(url)
    fitting = (
        c for c in cookies if parts.path.startswith(c.path) and (parts.scheme == "https" or not c.is_secure)
    )
    pairs = {cookie.name: cookie.value for cookie in fitting}
    newer = (request.headers.get("Cookie") or b"").decode(errors="replace").split("; ")
    pairs |= {name: value for name, _, value in (pair.partition("=") for pair in newer if pair)}
    if pairs:
        request.headers["Cookie"] = "; ".join(f"{name}={value}" for name, value in pairs.items())


def _read_cookies(path: Path, host: HostSettings) -> Iterator[_Cookie]:
    """Netscape's format. A browser exports all sites' cookies, of which only the host's are read."""
    name = urlsplit(host.name).hostname
    for number, line in enumerate(read_text(path, _MOST_BYTES).splitlines(), 1):
        line = line.strip().removeprefix("#HttpOnly_")
        if not line or line.startswith("#"):
            continue
        columns = [*line.split("\t" if "\t" in line else None, _COLUMNS - 1), ""][:_COLUMNS]
        if len(columns) < _COLUMNS or not columns[4].replace(".", "", 1).isdecimal():
            raise InputError(
                f"Line {number} of {path} is not a cookie. Export them in Netscape's format, as cookies.txt."
            )
        domain, _, folder, secure, expires, cookie, value = columns
        if f".{name}".endswith(f".{domain.lower().lstrip('.')}") and not 0 < float(expires) < time.time():
            yield _Cookie(cookie, value, folder, secure.upper() == "TRUE")
