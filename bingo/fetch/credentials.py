"""Proxies, headers, logins, cookies and the secrets of URLs, which each belong to one host.

They are added to each hop by itself, so no redirect carries them further.
"""

from urllib.parse import unquote, urlsplit

from w3lib.http import basic_auth_header

from bingo.fetch.cookies import cookies_for, overruled, read_cookies
from bingo.fetch.errors import FetchError
from bingo.model.frontier_entry import UrlState
from bingo.model.urls import host_of
from bingo.project import Project
from bingo.settings.hosts import ANY_HOST


class Credentials:
    def __init__(self, project: Project) -> None:
        self._secrets = project.settings.url_secrets
        self._hosts = sorted(project.settings.host, key=lambda host: host.name == ANY_HOST)
        self._jars = {
            host.name: read_cookies(project.path(host.cookies), urlsplit(host.name).hostname or "")
            for host in self._hosts
            if host.cookies
        }

    def proxy(self, url: str) -> str | None:
        """With its login, if it has one."""
        return next((host.proxy for host in self._hosts if host.proxy and host.covers(url)), None)

    def url_to_send(self, url: str) -> str:
        if restored := self._secrets.restore(url):
            return restored
        reason = "it lacks its secret, which bingo.toml does not have for this host"
        raise FetchError(reason, UrlState.REFUSED)

    def body_to_send(self, url: str, body: bytes) -> bytes:
        return self._secrets.restore_in(body.decode("latin-1"), host_of(url)).encode("latin-1", "replace")

    def proxy_login(self, url: str) -> dict[str, str]:
        if not (proxy := urlsplit(self.proxy(url) or "")).username:
            return {}
        return {"Proxy-Authorization": _basic(unquote(proxy.username), unquote(proxy.password or ""))}

    def headers(self, url: str, cookies: list[str]) -> dict[str, str]:
        """The `cookies` that the server has set overrule those of the file."""
        headers: dict[str, str] = {}
        for host in (host for host in self._hosts if host.trusts(url)):
            headers |= {name.title(): value for name, value in host.headers.items()}
            if host.user:
                headers["Authorization"] = _basic(host.user, host.password)
            if host.cookies:
                cookies = overruled(cookies_for(url, [self._jars[host.name]]), by=cookies)
        if written := headers.get("Cookie"):
            cookies = overruled(cookies, by=written.split("; "))
        return headers | ({"Cookie": "; ".join(cookies)} if cookies else {})

    def are_used(self, url: str, sent_url: str) -> bool:
        """Whether the reply is private. A proxy alone does not make it so."""
        is_trusted = any(host.has_credentials and host.trusts(url) for host in self._hosts)
        return is_trusted or self._secrets.redact(sent_url) != sent_url


def _basic(user: str, password: str) -> str:
    return basic_auth_header(user, password, encoding="utf-8").decode()
